// IEEE half precision: `__half`, `__half2` and their functions. Host code may use them with any compiler.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <hip/detail/narrow_float.hpp>

#define SHEAF_ONE __half
#define SHEAF_TWO __half2
#define SHEAF_FORMAT sheaf::detail::half_format
#define SHEAF_NAME(a, b) a##half##b
#define SHEAF_RAW(suffix) __half##suffix##_raw
#define SHEAF_BROADCAST __half2half2
#ifdef __HIP__
#define SHEAF_NATIVE _Float16
#endif
#include <hip/detail/narrow_family.inc>

using half = __half;
using half2 = __half2;
