#include <hip/hip_runtime.h>

#include "kernels.hpp"

namespace {

__device__ int variable[4];

__global__ void append_digit(int* cell, int digit) { *cell = *cell * 10 + digit; }

}  // namespace

void append(hipStream_t stream, int* cell, int digit) { append_digit<<<1, 1, 0, stream>>>(cell, digit); }

void* append_kernel() { return reinterpret_cast<void*>(append_digit); }

const void* four_ints() { return variable; }
