// Uses callee.hip's device code from a static constructor, and then opens and closes the library that is named.
#include <dlfcn.h>
#include <hip/hip_runtime.h>

extern __device__ int offsets[2];
__device__ int shifted(int value);

__managed__ int results[2];

__global__ void call() { results[threadIdx.x] = shifted(offsets[0] / 10); }

const hipError_t early = (call<<<1, 2>>>(), hipDeviceSynchronize());

int main(int, char** arguments) {
  printf("%s %d %d\n", hipGetErrorName(early), results[0], results[1]);
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    const void* kernel = reinterpret_cast<const void* (*)(int*)>(dlsym(library, "launch"))(results);
    dlclose(library);
    hipFuncAttributes attributes;
    printf("%d %s\n", results[0], hipGetErrorName(hipFuncGetAttributes(&attributes, kernel)));
  }
}
