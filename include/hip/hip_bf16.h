// The bfloat16 format: `__hip_bfloat16`, `__hip_bfloat162` and their functions. Host code may use them with any
// compiler.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <hip/detail/narrow_float.hpp>

#define SHEAF_ONE __hip_bfloat16
#define SHEAF_TWO __hip_bfloat162
#define SHEAF_FORMAT sheaf::detail::bfloat16_format
#define SHEAF_NAME(a, b) a##bfloat16##b
#define SHEAF_RAW(suffix) __hip_bfloat16##suffix##_raw
#define SHEAF_BROADCAST __bfloat162bfloat162
#include <hip/detail/narrow_family.inc>
