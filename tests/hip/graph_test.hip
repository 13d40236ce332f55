// Running graphs, captured or built by hand.
#include <hip/hip_runtime.h>

#include <array>
#include <fstream>
#include <iterator>
#include <random>

#include "graph_fixture.hpp"

namespace {

__global__ void add_to(int* cell, const int* amount) { *cell += *amount; }
__global__ void take_turn(int* clock, int* turn) { *turn = atomicAdd(clock, 1); }

using Graphs = GraphTest;

TEST_F(Graphs, ForkedCaptureRunsOnlyWhenLaunched) {
  int seen = 0;
  begin();
  OK(hipMemsetD32Async(cells + 1, 2, 1, stream));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  append(other, cells + 1, 5);
  append(stream, cells, 0);
  OK(hipEventRecord(event, other));
  OK(hipStreamWaitEvent(stream, event));
  add_to<<<1, 1, 0, stream>>>(cells, cells + 1);
  OK(hipMemcpyAsync(&seen, cells, sizeof(seen), hipMemcpyDeviceToHost, stream));
  OK(hipLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) *= -1; }, &seen));
  OK(hipStreamEndCapture(stream, &graph));
  std::size_t edges = 0;
  OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT_EQ(edges, 6U);
  EXPECT_EQ(read(1), Ints{0});

  instantiate();
  OK(hipGraphLaunch(executable, stream));
  OK(hipGraphLaunch(executable, other));  // Runs never overlap, whatever their streams.
  OK(hipStreamSynchronize(other));
  EXPECT_EQ(seen, -275);
}

TEST_F(Graphs, ChangesHoldOnlyForLaterLaunches) {
  OK(hipGraphCreate(&graph, 0));
  hipGraphNode_t first = add_append(graph, 1);
  hipGraphNode_t second = add_append(graph, 2, first);
  instantiate();
  close_gate(stream);
  OK(hipGraphLaunch(executable, stream));
  hipKernelNodeParams parameters = appending(3);
  OK(hipGraphExecKernelNodeSetParams(executable, first, &parameters));
  OK(hipGraphLaunch(executable, stream));
  OK(hipGraphNodeSetEnabled(executable, first, 0));
  parameters = appending(4);
  OK(hipGraphKernelNodeSetParams(second, &parameters));
  OK(hipGraphLaunch(executable, stream));

  hipGraphNode_t blamed = nullptr;
  hipGraphExecUpdateResult result{};
  OK(hipGraphExecUpdate(executable, graph, &blamed, &result));
  OK(hipGraphLaunch(executable, stream));
  OK(hipGraphRemoveDependencies(graph, &first, &second, 1));
  FAILS(GraphExecUpdateFailure, hipGraphExecUpdate(executable, graph, &blamed, &result));
  EXPECT_EQ(result, hipGraphExecUpdateErrorTopologyChanged);
  EXPECT_EQ(blamed, second);
  open_gate();
  EXPECT_EQ(read(1), Ints{123224});
}

TEST_F(Graphs, ChildrenAndClonesAreCopies) {
  hipGraph_t original = nullptr;
  hipGraph_t child = nullptr;
  hipGraphNode_t nested = nullptr;
  OK(hipGraphCreate(&original, 0));
  OK(hipGraphCreate(&child, 0));
  add_append(child, 3, add_append(child, 2));
  hipGraphNode_t first = add_append(original, 1);
  OK(hipGraphAddChildGraphNode(&nested, original, &first, 1, child));
  add_append(original, 4, nested);
  OK(hipGraphDestroy(child));
  OK(hipGraphChildGraphNodeGetGraph(nested, &child));
  FAILS(InvalidValue, hipGraphDestroy(child));
  OK(hipGraphClone(&graph, original));
  OK(hipGraphAddDependencies(original, &nested, &first, 1));
  FAILS(InvalidValue, hipGraphInstantiate(&executable, original));  // It has a cycle.
  OK(hipGraphDestroy(original));
  FAILS(InvalidValue, hipGraphDestroyNode(first));
  instantiate();
  OK(hipGraphLaunch(executable, nullptr));
  EXPECT_EQ(read(1), Ints{1234});

  const std::string path = testing::TempDir() + "children.dot";
  OK(hipGraphDebugDotPrint(graph, path.c_str(), 0));
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  EXPECT_NE(text.find("node_1_0 -> node_1_1;"), std::string::npos) << text;
  std::remove(path.c_str());
}

TEST_F(Graphs, AllocationLastsUntilFreedEvenWithoutItsGraph) {
  int* scratch = nullptr;
  begin();
  OK(hipMallocAsync(&scratch, sizeof(int), stream));
  OK(hipMemsetD32Async(scratch, 9, 1, stream));
  OK(hipStreamEndCapture(stream, &graph));
  FAILS(InvalidValue, hipFree(scratch));
  instantiate();
  hipGraphExec_t second = nullptr;
  FAILS(NotSupported, hipGraphInstantiate(&second, graph));
  OK(hipGraphLaunch(executable, stream));
  FAILS(InvalidValue, hipGraphLaunch(executable, stream));
  OK(hipGraphExecDestroy(std::exchange(executable, nullptr)));
  OK(hipGraphDestroy(std::exchange(graph, nullptr)));
  add_to<<<1, 1, 0, stream>>>(cells, scratch);
  OK(hipFreeAsync(scratch, stream));
  EXPECT_EQ(read(1), Ints{9});
}

TEST_F(Graphs, EventNodesOrderWorkOutsideTheGraph) {
  hipGraphNode_t recorded = nullptr;
  OK(hipGraphCreate(&graph, 0));
  hipGraphNode_t first = add_append(graph, 1);
  OK(hipGraphAddEventRecordNode(&recorded, graph, &first, 1, event));
  instantiate();
  close_gate(stream);
  OK(hipGraphLaunch(executable, stream));
  FAILS(NotReady, hipEventQuery(event));
  OK(hipStreamWaitEvent(other, event));
  append(other, cells, 2);
  open_gate();
  EXPECT_EQ(read(1), Ints{12});
}

TEST_F(Graphs, RandomGraphsOfKernelsAndHostNodesKeepEveryEdge) {
  constexpr int size = 60;
  int* turns = nullptr;
  OK(hipHostMalloc(&turns, size * sizeof(int)));
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    std::vector<hipGraphNode_t> nodes(size);
    std::vector<Ints> kernels_before(size);  // Through host nodes too.
    std::vector<bool> is_kernel(size);
    OK(hipGraphCreate(&graph, 0));
    for (int index = 0; index < size; ++index) {
      std::vector<hipGraphNode_t> after;
      for (int earlier = 0; earlier < index; ++earlier) {
        if (random() % index >= 2) continue;
        after.push_back(nodes[earlier]);
        const Ints inherited = is_kernel[earlier] ? Ints{earlier} : kernels_before[earlier];
        kernels_before[index].insert(kernels_before[index].end(), inherited.begin(), inherited.end());
      }
      int* turn = turns + index;
      std::array<void*, 2> arguments{&cells, &turn};
      const hipKernelNodeParams kernel{1, nullptr, reinterpret_cast<void*>(take_turn), 1, arguments.data(), 0};
      const hipHostNodeParams host{[](void*) {}, nullptr};
      is_kernel[index] = random() % 4 != 0;
      OK(is_kernel[index] ? hipGraphAddKernelNode(&nodes[index], graph, after.data(), after.size(), &kernel)
                          : hipGraphAddHostNode(&nodes[index], graph, after.data(), after.size(), &host));
    }
    instantiate();
    OK(hipGraphLaunch(executable, stream));
    OK(hipGraphExecDestroy(std::exchange(executable, nullptr)));
    OK(hipGraphDestroy(std::exchange(graph, nullptr)));
    OK(hipStreamSynchronize(stream));
    for (int index = 0; index < size; ++index) {
      for (const int earlier : kernels_before[index])
        EXPECT_TRUE(!is_kernel[index] || turns[earlier] < turns[index]) << seed;
    }
  }
  OK(hipHostFree(turns));
}

}  // namespace
