// A library that is opened at run time, and is closed with a kernel still running.
#include <hip/hip_runtime.h>

namespace {

__device__ int launches = 0;
__managed__ int step = 7;

__global__ void add(int* total) {
  for (const long long start = wall_clock64(); wall_clock64() < start + 5'000'000;) continue;
  *total += step * ++launches;
}

}  // namespace

extern "C" const void* launch(int* total) {
  add<<<1, 1>>>(total);
  return reinterpret_cast<const void*>(add);
}
