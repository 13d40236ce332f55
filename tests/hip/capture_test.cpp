// Capturing streams into graphs: its states, its modes, and the calls that spoil it.
#include "graph_fixture.hpp"

namespace {

using Capture = GraphTest;

TEST_F(Capture, IllegalCallsInvalidateTheCapture) {
  int value = 0;
  void* memory = nullptr;
  const auto expect = [&](hipError_t wanted, auto call) {
    begin();
    EXPECT_EQ(call(), wanted);
    FAILS(StreamCaptureInvalidated, hipStreamEndCapture(stream, &graph));
    EXPECT_EQ(graph, nullptr);
  };
  expect(hipErrorStreamCaptureUnsupported, [&] { return hipStreamQuery(stream); });
  expect(hipErrorStreamCaptureUnsupported, [&] { return hipDeviceSynchronize(); });
  expect(hipErrorStreamCaptureUnsupported, [&] { return hipMalloc(&memory, 4); });
  expect(hipErrorStreamCaptureImplicit, [&] { return hipMemcpy(&value, cells, 4, hipMemcpyDefault); });
  expect(hipErrorStreamCaptureUnsupported, [&] { return hipStreamSynchronize(other); });
  OK(hipEventRecord(event, other));
  expect(hipErrorStreamCaptureIsolation, [&] { return hipStreamWaitEvent(stream, event); });
  expect(hipErrorCapturedEvent, [&] { return hipEventRecord(event, stream), hipEventQuery(event); });
  expect(hipErrorStreamCaptureUnmatched, [&] {
    hipEventRecord(event, stream);
    hipStreamWaitEvent(other, event);
    return hipStreamEndCapture(other, &graph);
  });
}

TEST_F(Capture, UnjoinedForkFailsAndFreesBothStreams) {
  begin();
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  append(other, cells, 1);
  FAILS(StreamCaptureUnjoined, hipStreamEndCapture(stream, &graph));
  append(other, cells, 2);
  EXPECT_EQ(read(1), Ints{2});
}

TEST_F(Capture, JoinedForkStaysJoinedWhenDependenciesAreReplaced) {
  std::size_t roots = 0;
  begin();
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  append(other, cells, 1);
  OK(hipEventRecord(event, other));
  OK(hipStreamWaitEvent(stream, event));
  OK(hipStreamUpdateCaptureDependencies(stream, nullptr, 0, hipStreamSetCaptureDependencies));
  append(stream, cells + 1, 2);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphGetRootNodes(graph, nullptr, &roots));
  EXPECT_EQ(roots, 2U);
}

TEST_F(Capture, ModesSayWhichThreadsMayAllocate) {
  const auto allocate = [] {
    void* memory = nullptr;
    const hipError_t result = hipMalloc(&memory, 4);
    hipFreeAsync(memory, hipStreamPerThread);
    return result == hipSuccess;
  };
  const auto allowed = [&](hipStreamCaptureMode mode) {
    Ints answers(2);
    begin(mode);
    std::thread([&] { answers[0] = allocate(); }).join();
    answers[1] = allocate();
    hipGraph_t ended = nullptr;
    if (hipStreamEndCapture(stream, &ended) == hipSuccess) hipGraphDestroy(ended);
    return answers;
  };
  EXPECT_EQ(allowed(hipStreamCaptureModeGlobal), (Ints{0, 0}));
  EXPECT_EQ(allowed(hipStreamCaptureModeThreadLocal), (Ints{1, 0}));
  EXPECT_EQ(allowed(hipStreamCaptureModeRelaxed), (Ints{1, 1}));
}

TEST_F(Capture, ARelaxedThreadMayAllocateDuringAGlobalOne) {
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  begin();
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_EQ(mode, hipStreamCaptureModeGlobal);
  void* memory = RESULT(void*, hipMalloc(out, 4));
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_EQ(mode, hipStreamCaptureModeRelaxed);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipFree(memory));

  mode = static_cast<hipStreamCaptureMode>(9);
  FAILS(InvalidValue, hipThreadExchangeStreamCaptureMode(&mode));
  FAILS(InvalidValue, hipThreadExchangeStreamCaptureMode(nullptr));
}

TEST_F(Capture, StreamsReportTheirStateAndShareAnId) {
  const auto status_of = [](hipStream_t asked) {
    return RESULT(hipStreamCaptureStatus, hipStreamIsCapturing(asked, out));
  };
  hipStreamCaptureStatus status{};
  const auto id_of = [&](hipStream_t asked) {
    return RESULT(unsigned long long, hipStreamGetCaptureInfo(asked, &status, out));
  };
  begin();
  EXPECT_EQ(status_of(stream), hipStreamCaptureStatusActive);
  EXPECT_EQ(status_of(other), hipStreamCaptureStatusNone);
  FAILS(StreamCaptureImplicit, hipStreamIsCapturing(nullptr, &status));
  FAILS(InvalidValue, hipStreamGetCaptureInfo(stream, nullptr));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  EXPECT_NE(id_of(stream), 0U);
  EXPECT_EQ(id_of(other), id_of(stream));

  FAILS(StreamCaptureUnsupported, hipStreamSynchronize(stream));
  EXPECT_EQ(status_of(other), hipStreamCaptureStatusInvalidated);
  FAILS(StreamCaptureInvalidated, hipStreamEndCapture(stream, &graph));
  EXPECT_EQ(status_of(other), hipStreamCaptureStatusNone);
}

TEST_F(Capture, GoesOnFromTheNodesOfAGivenGraph) {
  OK(hipGraphCreate(&graph, 0));
  hipGraphNode_t first = add_append(graph, 1);
  FAILS(InvalidValue, hipStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 1, hipStreamCaptureModeGlobal));
  OK(hipStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, hipStreamCaptureModeGlobal));
  append(stream, cells, 2);

  hipStreamCaptureStatus status{};
  hipGraph_t growing = nullptr;
  const hipGraphNode_t* tail = nullptr;
  std::size_t count = 0;
  OK(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &growing, &tail, &count));
  EXPECT_EQ(growing, graph);
  ASSERT_EQ(count, 1U);
  hipGraphNode_t by_hand = add_append(graph, 3, *tail);
  OK(hipStreamUpdateCaptureDependencies(stream, &by_hand, 1, hipStreamAddCaptureDependencies));
  append(stream, cells, 4);
  FAILS(IllegalState, hipGraphDestroy(graph));
  EXPECT_EQ(RESULT(hipGraph_t, hipStreamEndCapture(stream, out)), graph);
  instantiate();
  EXPECT_EQ(run(1), Ints{1234});
}

}  // namespace
