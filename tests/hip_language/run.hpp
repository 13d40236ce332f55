// Runs a function on the device's threads, and brings back what each returns.
#pragma once

#include <gmock/gmock.h>
#include <hip/hip_runtime.h>

#include <vector>

using testing::Each;
using testing::ElementsAre;

template <class T, class Function>
__global__ void gather(T* results, Function function) {
  const unsigned index =
      ((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  results[index] = function(index);
}

// `function` takes the thread's index in the grid.
template <class T = int, class Function>
std::vector<T> run(dim3 block, Function function, unsigned blocks = 1, size_t shared_bytes = 0) {
  std::vector<T> results(blocks * block.x * block.y * block.z);
  T* on_device = nullptr;
  EXPECT_EQ(hipMalloc(&on_device, results.size() * sizeof(T)), hipSuccess);
  gather<<<blocks, block, shared_bytes>>>(on_device, function);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  EXPECT_EQ(hipMemcpy(results.data(), on_device, results.size() * sizeof(T), hipMemcpyDeviceToHost), hipSuccess);
  EXPECT_EQ(hipFree(on_device), hipSuccess);
  return results;
}

// In a function that returns an `int`, which is to be zero: returns the line of a condition that is false.
#define DEVICE_EXPECT(...) \
  if (!(__VA_ARGS__)) return __LINE__
