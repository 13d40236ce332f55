// The functions that clang calls for `*` and `/` on complex numbers, which return a pair as only device code does.
#pragma once

#include <hip/detail/qualifiers.h>

#ifdef __HIP_DEVICE_COMPILE__
#define SHEAF_COMPLEX_ARITHMETIC(T, f, mode)                                                                      \
  /* Reached only if the plain product is not a number. One that has an infinite factor is then infinite. */      \
  extern "C" __device__ inline __attribute__((used)) _Complex T __mul##mode##3(T a, T b, T c, T d) {              \
    const bool left = __builtin_isinf(a) || __builtin_isinf(b), right = __builtin_isinf(c) || __builtin_isinf(d); \
    if (!left && !right) return {a * c - b * d, a * d + b * c};                                                   \
    const auto boxed = [](T x, bool in_infinity) {                                                                \
      return in_infinity || x != x ? __builtin_copysign##f(__builtin_isinf(x) ? 1 : 0, x) : x;                    \
    };                                                                                                            \
    a = boxed(a, left), b = boxed(b, left), c = boxed(c, right), d = boxed(d, right);                             \
    return {__builtin_inf##f() * (a * c - b * d), __builtin_inf##f() * (a * d + b * c)};                          \
  }                                                                                                               \
  /* Smith's method, which keeps the squares of the divisor from overflowing. */                                  \
  extern "C" __device__ inline __attribute__((used)) _Complex T __div##mode##3(T a, T b, T c, T d) {              \
    if (c == 0 && d == 0) return {a / c, b / c};                                                                  \
    if (__builtin_fabs##f(c) >= __builtin_fabs##f(d)) {                                                           \
      const T ratio = d / c, scale = c + d * ratio;                                                               \
      return {(a + b * ratio) / scale, (b - a * ratio) / scale};                                                  \
    }                                                                                                             \
    const T ratio = c / d, scale = c * ratio + d;                                                                 \
    return {(a * ratio + b) / scale, (b * ratio - a) / scale};                                                    \
  }
SHEAF_COMPLEX_ARITHMETIC(float, f, sc)
SHEAF_COMPLEX_ARITHMETIC(double, , dc)
#undef SHEAF_COMPLEX_ARITHMETIC
#endif
