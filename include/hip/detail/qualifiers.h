/* HIP's qualifiers. For a compiler that is not in HIP mode they mean nothing, so host code can share headers. */
#pragma once

#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__ 1 /* The platform on which HIP is itself, and not a layer of macros over CUDA. */
#endif
#define __HIP_PLATFORM_SHEAF__ 1
/* The guard of AMD's header of qualifiers. Libraries that do not find it define their own. */
#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H

#ifdef __HIP__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* For the functions of these headers. A debugger and a sanitizer show the line that calls one. */
#define SHEAF_HIP_INLINE inline __attribute__((always_inline, nodebug))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define SHEAF_HIP_INLINE inline
#endif

#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#define SHEAF_DEVICE_FUNCTION __device__ SHEAF_HIP_INLINE
#define SHEAF_ANY_FUNCTION __host__ __device__ SHEAF_HIP_INLINE
#if defined(__cplusplus) && __cplusplus >= 201402L
#define SHEAF_CONSTANT_FUNCTION SHEAF_ANY_FUNCTION constexpr
#else
#define SHEAF_CONSTANT_FUNCTION SHEAF_ANY_FUNCTION
#endif
