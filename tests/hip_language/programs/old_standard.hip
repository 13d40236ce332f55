// All of HIP's headers, in a program of any C++ from 11 on that has macros with short names. The host's compiler can
// build it too.
#include <hip/amd_detail/amd_hip_runtime.h>
#include <hip/amd_detail/host_defines.h>
#include <hip/driver_types.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>
#include <hip/library_types.h>

__host__ __device__ float with_types(float one) {
  const float4 vector = make_float4(one, 2, 3, 4) * 2 + float4(one);
  const __half2 pair =
      __hfma2(__floats2half2_rn(one, 2), __float2half2_rn(3), __float2half2_rn(one)) / __float2half2_rn(2);
  const __hip_bfloat16 narrow = __float2bfloat16(one) + __hip_bfloat16(2);
  const float tiny = __hip_fp8_e4m3(one * 4);
  return vector.w + (vector == float4(3, 5, 7, 9) ? 10 : 0) + __high2float(pair) + __bfloat162float(narrow) + tiny +
         hip_bfloat16(one) + hipCrealf(hipCmulf(make_hipFloatComplex(0, one), make_hipFloatComplex(0, 2)));
}

#ifdef __HIP__
#include <hip/hip_cooperative_groups.h>

__global__ void kernel(float* sum, float one) {
  const cooperative_groups::thread_block_tile<4> tile =
      cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
  cooperative_groups::sync(tile);
  atomicAdd(sum, tile.shfl(with_types(one), 1) + max(__float2int_rd(HIP_PI_F * one), 2) + __fadd_rz(one, sinpif(one)));
}
#endif

int main() {
  float* sum = nullptr;
  if (hipMallocManaged(&sum, sizeof(*sum)) != hipSuccess || hipGetStreamDeviceId(nullptr) != 0) return 1;
#ifdef __HIP__
  *sum = 0;
  hipExtLaunchKernelGGL(kernel, 1, 4, 0, nullptr, nullptr, nullptr, 0, sum, 1.0F);
  if (hipDeviceSynchronize() != hipSuccess || *sum != 4 * (with_types(1) + 4)) return 2;
#endif
  printf("%g %d\n", with_types(1), static_cast<int>(std::chrono::seconds(HIP_R_64F).count()));
  return hipFree(sum);
}
