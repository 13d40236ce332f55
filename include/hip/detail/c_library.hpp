// The device's overloads of the C library's functions, and of `new` and `delete`.
//
// They come before the C++ library's headers, whose using-declarations then take them into `std`.
#pragma once

#include <stddef.h>

#include <hip/detail/qualifiers.h>

extern "C" {
__device__ int printf(const char* format, ...);
__device__ void* malloc(size_t bytes) __attribute__((malloc));
__device__ void free(void* address);
__device__ void abort() __attribute__((noreturn));
__device__ void __assert_fail(const char* expression, const char* file, unsigned line, const char* function)
    __attribute__((noreturn));
__device__ float lgammaf_r(float x, int* sign);
__device__ double lgamma_r(double x, int* sign);

// The ticks of the device's clock, and the nanoseconds of a clock that runs at a fixed rate.
__device__ long long __sheaf_clock() noexcept;
__device__ long long __sheaf_wall_clock() noexcept;
}

SHEAF_DEVICE_FUNCTION long clock() { return __sheaf_clock(); }

SHEAF_DEVICE_FUNCTION void* memcpy(void* to, const void* from, size_t n) { return __builtin_memcpy(to, from, n); }
SHEAF_DEVICE_FUNCTION void* memmove(void* to, const void* from, size_t n) { return __builtin_memmove(to, from, n); }
SHEAF_DEVICE_FUNCTION void* memset(void* to, int value, size_t n) { return __builtin_memset(to, value, n); }

SHEAF_DEVICE_FUNCTION int abs(int x) { return __builtin_abs(x); }
SHEAF_DEVICE_FUNCTION long abs(long x) { return __builtin_labs(x); }
SHEAF_DEVICE_FUNCTION long long abs(long long x) { return __builtin_llabs(x); }
SHEAF_DEVICE_FUNCTION long labs(long x) { return __builtin_labs(x); }
SHEAF_DEVICE_FUNCTION long long llabs(long long x) { return __builtin_llabs(x); }

#define SHEAF_NEW_AND_DELETE(new, delete)                                                   \
  __device__ inline void* operator new(size_t bytes) { return malloc(bytes ? bytes : 1); }  \
  __device__ inline void* operator new(size_t, void* place) noexcept { return place; }      \
  __device__ inline void operator delete(void* address) noexcept { free(address); }         \
  __device__ inline void operator delete(void* address, size_t) noexcept { free(address); } \
  __device__ inline void operator delete(void*, void*) noexcept {}
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"  // They overload the host's, and replace nothing.
SHEAF_NEW_AND_DELETE(new, delete)
SHEAF_NEW_AND_DELETE(new[], delete[])
#pragma clang diagnostic pop
#undef SHEAF_NEW_AND_DELETE

#ifdef __HIP_DEVICE_COMPILE__
extern "C" __device__ inline __attribute__((used)) void __cxa_pure_virtual() { abort(); }
#endif

#if __has_include(<bits/c++config.h>)
namespace std {
// What `_GLIBCXX_ASSERTIONS` calls.
[[noreturn]] SHEAF_DEVICE_FUNCTION void __glibcxx_assert_fail(const char* file, int line, const char* function,
                                                              const char* condition) noexcept {
  __assert_fail(condition, file, line, function);
}
}  // namespace std
#endif
