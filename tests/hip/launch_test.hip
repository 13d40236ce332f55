// Launching kernels, and asking about them.
#include <hip/hip_runtime.h>

#include "api_fixture.hpp"

namespace {

using Launches = ApiTest;

__device__ int table[4] = {1, 2, 3, 4};

__global__ void mark(int* cell) { *cell = 1; }
__global__ void sum_table(int* cell) { *cell = table[0] + table[1] + table[2] + table[3]; }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void reverse(int* cells) {
  __shared__ int tile[8];
  tile[threadIdx.x] = cells[threadIdx.x];
  __syncthreads();
  cells[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

TEST_F(Launches, BadLaunchesRunNothing) {
  for (const auto& [grid, block] : {std::pair<dim3, dim3>{0, 1}, {1, {1, 0}}, {1, 2048}, {1, {64, 64}}}) {
    mark<<<grid, block>>>(cells);
    FAILS(InvalidConfiguration, hipGetLastError());
  }
  bounded<<<1, 65>>>();
  FAILS(InvalidConfiguration, hipGetLastError());
  mark<<<1, 1, 1 << 30>>>(cells);
  FAILS(InvalidValue, hipGetLastError());
  FAILS(InvalidDeviceFunction, hipLaunchKernel(cells, 1, 1, nullptr));
  EXPECT_EQ(read(1), Ints{0});
}

TEST_F(Launches, AttributesAreTheKernelsOwn) {
  EXPECT_EQ(RESULT(hipFuncAttributes, hipFuncGetAttributes(out, bounded)).maxThreadsPerBlock, 64);
  EXPECT_EQ(RESULT(hipFuncAttributes, hipFuncGetAttributes(out, bounded)).sharedSizeBytes, 0U);
  EXPECT_EQ(RESULT(hipFuncAttributes, hipFuncGetAttributes(out, reverse)).sharedSizeBytes, 8 * sizeof(int));
  hipFuncAttributes attributes{};
  FAILS(InvalidDeviceFunction, hipFuncGetAttributes(&attributes, cells));
}

TEST_F(Launches, MayHaveAllTheSharedMemoryThatCanBeAskedFor) {
  const int most = RESULT(hipFuncAttributes, hipFuncGetAttributes(out, mark)).maxDynamicSharedSizeBytes;
  OK(hipFuncSetAttribute(mark, hipFuncAttributeMaxDynamicSharedMemorySize, most));
  FAILS(InvalidValue, hipFuncSetAttribute(mark, hipFuncAttributeMaxDynamicSharedMemorySize, most + 1));
  FAILS(InvalidValue, hipFuncSetAttribute(mark, hipFuncAttributeMaxDynamicSharedMemorySize, -1));
  mark<<<1, 1, most>>>(cells);
  EXPECT_EQ(read(1), Ints{1});
}

TEST_F(Launches, PreferencesAreChecked) {
  OK(hipFuncSetAttribute(reverse, hipFuncAttributePreferredSharedMemoryCarveout, 50));
  OK(hipFuncSetCacheConfig(reverse, hipFuncCachePreferShared));
  OK(hipDeviceSetCacheConfig(hipFuncCachePreferL1));
  OK(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
  mark<<<1, 1>>>(cells);
  reverse<<<1, 3>>>(cells);
  EXPECT_EQ(read(3), (Ints{0, 0, 1}));

  FAILS(InvalidValue, hipFuncSetAttribute(reverse, hipFuncAttributePreferredSharedMemoryCarveout, 101));
  FAILS(InvalidDeviceFunction, hipFuncSetCacheConfig(cells, hipFuncCachePreferShared));
  FAILS(InvalidValue, hipDeviceSetCacheConfig(static_cast<hipFuncCache_t>(9)));
  FAILS(InvalidValue, hipDeviceSetSharedMemConfig(static_cast<hipSharedMemConfig>(9)));
}

TEST_F(Launches, OccupancyKeepsToLaunchBounds) {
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

TEST_F(Launches, NoBlockIsResidentThatNeedsTooMuchSharedMemory) {
  const auto* kernel = reinterpret_cast<const void*>(mark);
  int blocks = 0;
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 32, 0, hipOccupancyDefault));
  EXPECT_GE(blocks, 1);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 32, 1 << 30, hipOccupancyDefault));
  EXPECT_EQ(blocks, 0);
  FAILS(InvalidValue, hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 0, 0, 0));
  FAILS(InvalidValue, hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 32, 0, 9));
}

TEST_F(Launches, SymbolsAreCopiedWithinTheirBounds) {
  const int value = 30;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(table), &value, sizeof(value), 2 * sizeof(int)));
  FAILS(InvalidValue, hipMemcpyToSymbol(table, &value, sizeof(value), 13));
  FAILS(InvalidSymbol, hipMemcpyToSymbol(value, &value, sizeof(value)));
  FAILS(InvalidValue, hipMemcpy(cells, table, sizeof(int), hipMemcpyDefault));
  sum_table<<<1, 1>>>(cells);
  EXPECT_EQ(read(1), Ints{37});
}

// Counts the blocks that run at once, each of which fills a multiprocessor.
__global__ void crowd(int* now, int* most) {
  atomicMax(most, atomicAdd(now, 1) + 1);
  for (int pause = 0; pause < 2000; ++pause) atomicMax(most, atomicAdd(now, 0));
  atomicSub(now, 1);
}

TEST_F(Launches, ContextConfinesItsStreamsAndTheNodesThatTheyCapture) {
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
