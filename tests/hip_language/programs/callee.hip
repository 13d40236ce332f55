// Device code for another file to use.
#include <hip/hip_runtime.h>

__device__ int offsets[2] = {100, 200};

__device__ int shifted(int value) { return value + offsets[threadIdx.x] + static_cast<int>(blockDim.x); }
