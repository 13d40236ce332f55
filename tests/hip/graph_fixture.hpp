// What the tests of HIP's graphs share.
#pragma once

#include <array>

#include "api_fixture.hpp"

using Nodes = std::vector<hipGraphNode_t>;

// Destroys the graph and the executable graph that a test leaves.
class GraphTest : public ApiTest {
 protected:
  void TearDown() override {
    if (executable != nullptr) OK(hipGraphExecDestroy(executable));
    if (graph != nullptr) OK(hipGraphDestroy(graph));
    ApiTest::TearDown();
  }

  void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) { OK(hipStreamBeginCapture(stream, mode)); }

  void instantiate() { OK(hipGraphInstantiate(&executable, graph)); }

  // Launches the executable graph, and reads the first cells.
  Ints run(std::size_t count) {
    EXPECT_EQ(hipGraphLaunch(executable, stream), hipSuccess);
    return read(count);
  }

  // The parameters of a node that appends a digit to the first cell. They last until the next call.
  hipKernelNodeParams appending(int digit) {
    digit_ = digit;
    return {1, nullptr, append_kernel(), 1, arguments_.data(), 0};
  }

  hipGraphNode_t add_append(hipGraph_t to, int digit, hipGraphNode_t after = nullptr) {
    const hipKernelNodeParams parameters = appending(digit);
    return RESULT(hipGraphNode_t, hipGraphAddKernelNode(out, to, &after, after != nullptr ? 1 : 0, &parameters));
  }

  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;

 private:
  int digit_ = 0;
  std::array<void*, 2> arguments_{&cells, &digit_};
};

// Starts each test with an empty graph.
class EmptyGraphTest : public GraphTest {
 protected:
  void SetUp() override {
    GraphTest::SetUp();
    OK(hipGraphCreate(&graph, 0));
  }
};
