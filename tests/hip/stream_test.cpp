// Streams, events, and host code in a stream's order.
#include <cstdint>

#include "api_fixture.hpp"

namespace {

using Streams = ApiTest;

TEST_F(Streams, LegacyStreamAndBlockingStreamsWaitForEachOther) {
  hipStream_t gone = nullptr;
  OK(hipStreamCreate(&gone));
  close_gate(gone);
  append(gone, cells, 1);
  OK(hipStreamDestroy(gone));
  append(nullptr, cells, 2);
  append(stream, cells, 3);
  append(nullptr, cells, 4);
  append(hipStreamPerThread, cells, 5);
  append(other, cells + 1, 6);
  OK(hipStreamSynchronize(other));
  FAILS(NotReady, hipStreamQuery(stream));
  open_gate();
  EXPECT_EQ(read(2), (Ints{12345, 6}));
}

TEST_F(Streams, KnowTheirFlagsDevicesAndIds) {
  using Id = unsigned long long;
  EXPECT_EQ(RESULT(unsigned, hipStreamGetFlags(stream, out)), unsigned{hipStreamDefault});
  EXPECT_EQ(RESULT(unsigned, hipStreamGetFlags(other, out)), unsigned{hipStreamNonBlocking});
  EXPECT_EQ(RESULT(int, hipStreamGetDevice(stream, out)), 0);
  EXPECT_NE(RESULT(Id, hipStreamGetId(stream, out)), RESULT(Id, hipStreamGetId(other, out)));
  EXPECT_EQ(RESULT(Id, hipStreamGetId(nullptr, out)), RESULT(Id, hipStreamGetId(hipStreamLegacy, out)));

  hipStream_t gone = RESULT(hipStream_t, hipStreamCreate(out));
  OK(hipStreamDestroy(gone));
  unsigned flags = 0;
  int number = 0;
  Id id = 0;
  FAILS(InvalidHandle, hipStreamGetFlags(gone, &flags));
  FAILS(InvalidHandle, hipStreamGetDevice(gone, &number));
  FAILS(InvalidHandle, hipStreamGetPriority(gone, &number));
  FAILS(InvalidHandle, hipStreamGetId(gone, &id));
  FAILS(InvalidValue, hipStreamCreateWithFlags(&gone, 99));
}

TEST_F(Streams, PrioritiesAreClampedToTheDevicesRange) {
  int least = 1;
  int greatest = 1;
  OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_LE(greatest, least);
  for (const auto& [asked, given] : {std::pair(-1000, greatest), {greatest, greatest}, {1000, least}}) {
    hipStream_t made = nullptr;
    OK(hipStreamCreateWithPriority(&made, hipStreamDefault, asked));
    EXPECT_EQ(RESULT(int, hipStreamGetPriority(made, out)), given);
    append(made, cells, 1);
    OK(hipStreamSynchronize(made));
    OK(hipStreamDestroy(made));
  }
  EXPECT_EQ(read(1), Ints{111});
  FAILS(InvalidValue, hipStreamCreateWithPriority(nullptr, hipStreamDefault, 0));
}

TEST_F(Streams, EventsOrderStreamsAndTimeThem) {
  hipEvent_t start = nullptr;
  float milliseconds = 0;
  OK(hipEventCreate(&start));
  FAILS(InvalidHandle, hipEventElapsedTime(&milliseconds, start, event));
  OK(hipEventRecord(start, stream));
  OK(hipEventSynchronize(start));
  close_gate(stream);
  append(stream, cells, 1);
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  append(other, cells, 2);
  FAILS(NotReady, hipEventElapsedTime(&milliseconds, start, event));
  open_gate();
  EXPECT_EQ(read(1), Ints{12});
  OK(hipEventElapsedTime(&milliseconds, start, event));
  EXPECT_GT(milliseconds, 0);
  OK(hipEventDestroy(start));
}

TEST_F(Streams, AnEventWithoutTimingOnlyOrders) {
  hipEvent_t untimed = RESULT(hipEvent_t, hipEventCreateWithFlags(out, hipEventDisableTiming | hipEventBlockingSync));
  close_gate(stream);
  OK(hipEventRecord(event, stream));
  OK(hipEventRecord(untimed, stream));
  FAILS(NotReady, hipEventQuery(untimed));
  open_gate();
  OK(hipEventSynchronize(untimed));
  OK(hipEventQuery(event));
  float milliseconds = 0;
  FAILS(InvalidHandle, hipEventElapsedTime(&milliseconds, event, untimed));
  OK(hipEventDestroy(untimed));

  FAILS(InvalidValue, hipEventCreateWithFlags(&untimed, hipEventInterprocess));
  FAILS(InvalidValue, hipEventCreateWithFlags(&untimed, hipEventReleaseToDevice | hipEventReleaseToSystem));
}

TEST_F(Streams, ACallbackRunsBetweenItsNeighbours) {
  struct Call {
    int* cell;
    hipStream_t stream = nullptr;
    hipError_t status = hipErrorUnknown;
  };
  const hipStreamCallback_t callback = [](hipStream_t from, hipError_t status, void* data) {
    Call& call = *static_cast<Call*>(data);
    call.stream = from;
    call.status = status;
    *call.cell = *call.cell * 10 + 2;
  };
  Call call{RESULT(int*, hipHostMalloc(out, sizeof(int)))};
  *call.cell = 0;
  append(other, call.cell, 1);
  OK(hipStreamAddCallback(other, callback, &call, 0));
  append(other, call.cell, 3);
  OK(hipStreamSynchronize(other));
  EXPECT_EQ(*call.cell, 123);
  EXPECT_EQ(call.stream, other);
  EXPECT_EQ(call.status, hipSuccess);
  OK(hipHostFree(call.cell));

  FAILS(InvalidValue, hipStreamAddCallback(other, callback, &call, 1));
  FAILS(InvalidValue, hipStreamAddCallback(other, nullptr, &call, 0));
  FAILS(InvalidValue, hipLaunchHostFunc(other, nullptr, &call));
}

TEST_F(Streams, StreamWaitsForAValueThatAnotherWrites) {
  unsigned* flag = nullptr;
  OK(hipHostMalloc(&flag, sizeof(*flag)));
  *flag = 0;
  OK(hipStreamWaitValue32(stream, flag, 3, hipStreamWaitValueGte));
  append(stream, cells, 2);
  append(other, cells, 1);
  OK(hipStreamWriteValue32(other, flag, 5, 0));
  EXPECT_EQ(read(1), Ints{12});
  OK(hipHostFree(flag));
}

TEST_F(Streams, AWaitForSixtyFourBitsLooksAtAllThatItsMaskHas) {
  constexpr std::uint64_t high = std::uint64_t{1} << 40;
  auto* flag = RESULT(std::uint64_t*, hipHostMalloc(out, sizeof(std::uint64_t)));
  *flag = 0;
  OK(hipStreamWaitValue64(stream, flag, high, hipStreamWaitValueEq, ~std::uint64_t{7}));
  append(stream, cells, 2);
  append(other, cells, 1);
  OK(hipStreamSynchronize(other));
  FAILS(NotReady, hipStreamQuery(stream));
  OK(hipStreamWriteValue64(other, flag, high + 5, 0));
  EXPECT_EQ(read(1), Ints{12});
  EXPECT_EQ(*flag, high + 5);

  FAILS(InvalidValue, hipStreamWaitValue64(stream, flag, 0, hipStreamWaitValueNor + 1));
  FAILS(InvalidValue, hipStreamWriteValue64(stream, cells + 1, 0, 0));
  OK(hipHostFree(flag));
}

}  // namespace
