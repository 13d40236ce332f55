// Devices, errors, memory, streams, events and execution contexts.
#include <hip/hip_runtime.h>

#include <array>
#include <numeric>

#include "api_fixture.hpp"

namespace {

using Runtime = ApiTest;

__device__ int table[4] = {1, 2, 3, 4};

__global__ void append(int* cell, int digit) { *cell = *cell * 10 + digit; }
__global__ void sum_table(int* cell) { *cell = table[0] + table[1] + table[2] + table[3]; }
__global__ void __launch_bounds__(64) bounded() {}

TEST_F(Runtime, LastErrorIsKeptUntilReadAndIsTheThreadsOwn) {
  FAILS(InvalidDevice, hipSetDevice(1 << 20));
  OK(hipSetDevice(0));
  std::thread([] { OK(hipPeekAtLastError()); }).join();
  FAILS(InvalidDevice, hipPeekAtLastError());
  EXPECT_STREQ(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice");
  OK(hipGetLastError());
}

TEST_F(Runtime, HandlesOfAnotherTypeOrMadeUpAreRefused) {
  FAILS(InvalidHandle, hipStreamQuery(reinterpret_cast<hipStream_t>(event)));
  FAILS(InvalidHandle, hipEventQuery(reinterpret_cast<hipEvent_t>(stream)));
  FAILS(InvalidHandle, hipEventDestroy(reinterpret_cast<hipEvent_t>(cells)));
  FAILS(InvalidHandle, hipStreamDestroy(hipStreamPerThread));
  FAILS(InvalidValue, hipGraphLaunch(reinterpret_cast<hipGraphExec_t>(~std::uintptr_t{0}), stream));
  FAILS(InvalidValue, hipStreamCreate(nullptr));
}

TEST_F(Runtime, BadLaunchesRunNothing) {
  for (const auto& [grid, block] : {std::pair<dim3, dim3>{0, 1}, {1, {1, 0}}, {1, 2048}, {1, {64, 64}}}) {
    append<<<grid, block>>>(cells, 1);
    FAILS(InvalidConfiguration, hipGetLastError());
  }
  bounded<<<1, 65>>>();
  FAILS(InvalidConfiguration, hipGetLastError());
  append<<<1, 1, 1 << 30>>>(cells, 1);
  FAILS(InvalidValue, hipGetLastError());
  FAILS(InvalidDeviceFunction, hipLaunchKernel(cells, 1, 1, nullptr));
  EXPECT_EQ(read(1), Ints{0});
}

TEST_F(Runtime, OccupancyKeepsToLaunchBounds) {
  int grid = 0;
  int block = 0;
  int units = 0;
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT_EQ(block, 64);
  EXPECT_GE(grid, units);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&grid, bounded, 128, 0));
  EXPECT_EQ(grid, 0);
}

TEST_F(Runtime, LegacyStreamAndBlockingStreamsWaitForEachOther) {
  hipStream_t gone = nullptr;
  OK(hipStreamCreate(&gone));
  close_gate(gone);
  append<<<1, 1, 0, gone>>>(cells, 1);
  OK(hipStreamDestroy(gone));
  append<<<1, 1>>>(cells, 2);
  append<<<1, 1, 0, stream>>>(cells, 3);
  append<<<1, 1>>>(cells, 4);
  append<<<1, 1, 0, hipStreamPerThread>>>(cells, 5);
  append<<<1, 1, 0, other>>>(cells + 1, 6);
  OK(hipStreamSynchronize(other));
  FAILS(NotReady, hipStreamQuery(stream));
  open_gate();
  EXPECT_EQ(read(2), (Ints{12345, 6}));
}

TEST_F(Runtime, EventsOrderStreamsAndTimeThem) {
  hipEvent_t start = nullptr;
  float milliseconds = 0;
  OK(hipEventCreate(&start));
  FAILS(InvalidHandle, hipEventElapsedTime(&milliseconds, start, event));
  OK(hipEventRecord(start, stream));
  OK(hipEventSynchronize(start));
  close_gate(stream);
  append<<<1, 1, 0, stream>>>(cells, 1);
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  append<<<1, 1, 0, other>>>(cells, 2);
  FAILS(NotReady, hipEventElapsedTime(&milliseconds, start, event));
  open_gate();
  EXPECT_EQ(read(1), Ints{12});
  OK(hipEventElapsedTime(&milliseconds, start, event));
  EXPECT_GT(milliseconds, 0);
  OK(hipEventDestroy(start));
}

TEST_F(Runtime, AsynchronousCopyTakesOrdinaryMemoryAtOnce) {
  int value = 7;
  close_gate(stream);
  OK(hipMemcpyAsync(cells, &value, sizeof(value), hipMemcpyHostToDevice, stream));
  value = 8;
  open_gate();
  OK(hipMemcpyAsync(&value, cells, sizeof(value), hipMemcpyDeviceToHost, stream));
  EXPECT_EQ(value, 7);
}

TEST_F(Runtime, TransfersOutsideAnAllocationAreRefused) {
  std::array<int, cell_count + 1> host{};
  FAILS(InvalidValue, hipMemcpy(cells, host.data(), sizeof(host), hipMemcpyHostToDevice));
  FAILS(InvalidValue, hipMemset(cells + 1, 1, cell_count * sizeof(int)));
  FAILS(InvalidValue, hipMemset(host.data(), 1, 4));
  FAILS(InvalidValue, hipMemsetD32(cells, 1, SIZE_MAX / 2));
  FAILS(InvalidPitchValue, hipMemcpy2D(cells, 4, host.data(), 8, 8, 2, hipMemcpyDefault));
  FAILS(InvalidMemcpyDirection, hipMemcpy(cells, host.data(), 4, static_cast<hipMemcpyKind>(9)));
  FAILS(InvalidValue, hipFree(cells + 1));
  FAILS(InvalidValue, hipHostFree(cells));
  void* huge = nullptr;
  FAILS(OutOfMemory, hipMalloc(&huge, SIZE_MAX));
  EXPECT_EQ(read(2), (Ints{0, 0}));
}

TEST_F(Runtime, PitchedCopiesAndSetsTouchOnlyTheirBox) {
  hipPitchedPtr volume{};
  std::array<char, 24> host{};
  std::iota(host.begin(), host.end(), 'a');
  OK(hipMalloc3D(&volume, {4, 3, 2}));
  hipMemcpy3DParms copy{nullptr, {}, {host.data(), 4, 4, 3}, nullptr, {}, volume, {4, 3, 2}, hipMemcpyDefault};
  OK(hipMemcpy3D(&copy));
  OK(hipMemset3D(volume, '-', {2, 2, 2}));
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.srcPos = copy.dstPos = {1, 1, 0};
  copy.extent = {3, 2, 2};
  OK(hipMemcpy3D(&copy));
  EXPECT_EQ(std::string(host.data(), host.size()), "abcde-ghijklmnopq-stuvwx");
  OK(hipFree(volume.ptr));
}

TEST_F(Runtime, SymbolsAreCopiedWithinTheirBounds) {
  const int value = 30;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(table), &value, sizeof(value), 2 * sizeof(int)));
  FAILS(InvalidValue, hipMemcpyToSymbol(table, &value, sizeof(value), 13));
  FAILS(InvalidSymbol, hipMemcpyToSymbol(value, &value, sizeof(value)));
  FAILS(InvalidValue, hipMemcpy(cells, table, sizeof(int), hipMemcpyDefault));
  sum_table<<<1, 1>>>(cells);
  EXPECT_EQ(read(1), Ints{37});
}

TEST_F(Runtime, RegisteredMemoryIsReachedByKernels) {
  Ints host(2048, 4);
  int* mapped = nullptr;
  OK(hipHostRegister(host.data(), host.size() * sizeof(int), hipHostRegisterMapped));
  FAILS(HostMemoryAlreadyRegistered, hipHostRegister(&host[5], 4, 0));
  OK(hipHostGetDevicePointer(&mapped, &host[5], 0));
  append<<<1, 1>>>(mapped, 2);
  OK(hipHostUnregister(host.data()));
  FAILS(HostMemoryNotRegistered, hipHostUnregister(host.data()));
  EXPECT_EQ(host[5], 42);
}

TEST_F(Runtime, StreamWaitsForAValueThatAnotherWrites) {
  unsigned* flag = nullptr;
  OK(hipHostMalloc(&flag, sizeof(*flag)));
  *flag = 0;
  OK(hipStreamWaitValue32(stream, flag, 3, hipStreamWaitValueGte));
  append<<<1, 1, 0, stream>>>(cells, 2);
  append<<<1, 1, 0, other>>>(cells, 1);
  OK(hipStreamWriteValue32(other, flag, 5, 0));
  EXPECT_EQ(read(1), Ints{12});
  OK(hipHostFree(flag));
}

TEST_F(Runtime, SplitsAreDisjointAndCombineOnlyWithThemselves) {
  hipDevResource whole{};
  std::array<hipDevResource, 2> parts{};
  hipDevResource again{};
  hipDevResourceDesc_t description = nullptr;
  unsigned count = 1;
  OK(hipDeviceGetDevResource(0, &whole, hipDevResourceTypeSm));
  FAILS(InvalidResourceType, hipDeviceGetDevResource(0, &again, hipDevResourceTypeWorkqueue));
  FAILS(InvalidResourceConfiguration,
        hipDevSmResourceSplitByCount(&again, &count, &whole, nullptr, 0, whole.sm.smCount + 1));
  count = 1;
  OK(hipDevSmResourceSplitByCount(&parts[0], &count, &whole, &parts[1], 0, 1));
  EXPECT_EQ(parts[0].sm.smCount, whole.sm.smCoscheduledAlignment);
  EXPECT_EQ(parts[0].sm.smCount + parts[1].sm.smCount, whole.sm.smCount);
  if (parts[1].type == hipDevResourceTypeInvalid) GTEST_SKIP() << "the device has one part";
  OK(hipDevResourceGenerateDesc(&description, parts.data(), 2));
  OK(hipDevSmResourceSplitByCount(&again, &count, &whole, &parts[1], 0, 1));
  FAILS(InvalidResourceConfiguration, hipDevResourceGenerateDesc(&description, parts.data(), 2));
  parts[1] = parts[0];
  FAILS(InvalidResourceConfiguration, hipDevResourceGenerateDesc(&description, parts.data(), 2));
}

// Counts the blocks that run at once, each of which fills a multiprocessor.
__global__ void crowd(int* now, int* most) {
  atomicMax(most, atomicAdd(now, 1) + 1);
  for (int pause = 0; pause < 2000; ++pause) atomicMax(most, atomicAdd(now, 0));
  atomicSub(now, 1);
}

TEST_F(Runtime, ContextConfinesItsStreamsAndTheNodesThatTheyCapture) {
  hipDeviceProp_t device{};
  hipDevResource whole{};
  hipDevResource part{};
  hipDevResourceDesc_t description = nullptr;
  hipExecutionCtx_t context = nullptr;
  hipStream_t confined = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  unsigned count = 1;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipDeviceGetDevResource(0, &whole, hipDevResourceTypeSm));
  OK(hipDevSmResourceSplitByCount(&part, &count, &whole, nullptr, 0, 1));
  OK(hipDevResourceGenerateDesc(&description, &part, 1));
  OK(hipGreenCtxCreate(&context, description, 0, 0));
  OK(hipExecutionCtxStreamCreate(&confined, context, 0, 0));
  const auto launch = [&](int* most) {
    crowd<<<whole.sm.smCount * 4, 1, device.sharedMemPerBlock, confined>>>(cells, most);
  };

  close_gate(other);
  OK(hipEventRecord(event, other));
  OK(hipExecutionCtxWaitEvent(context, event));
  launch(cells + 1);
  OK(hipExecutionCtxRecordEvent(context, event));
  FAILS(NotReady, hipEventQuery(event));
  open_gate();
  OK(hipExecutionCtxSynchronize(context));
  OK(hipStreamBeginCapture(confined, hipStreamCaptureModeGlobal));
  launch(cells + 2);
  launch(cells + 2);
  OK(hipStreamEndCapture(confined, &graph));
  OK(hipGraphInstantiate(&executable, graph));
  OK(hipGraphLaunch(executable, stream));
  const int units = static_cast<int>(part.sm.smCount);
  EXPECT_EQ(read(3), (Ints{0, units, units}));

  OK(hipExecutionCtxDestroy(context));
  FAILS(InvalidValue, hipExecutionCtxDestroy(context));
  FAILS(StreamDetached, hipStreamQuery(confined));
  OK(hipStreamDestroy(confined));
  OK(hipGraphExecDestroy(executable));
  OK(hipGraphDestroy(graph));
}

}  // namespace
