// The functions of <math.h> that no device's math library has under their own names, and 16-bit arithmetic.
#pragma once

#include <cmath>

#include "compiler/targets/builtins/replacement.hpp"

namespace sheaf::kernel {

inline _Float16 to_half(std::uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }

extern "C" {

#define SHEAF_REAL_FAMILY(T, f)                                                                             \
  long SHEAF_REPLACE(lrint##f)(T x) { return static_cast<long>(std::rint(x)); }                             \
  long SHEAF_REPLACE(llrint##f)(T x) { return static_cast<long>(std::rint(x)); }                            \
  long SHEAF_REPLACE(lround##f)(T x) { return static_cast<long>(std::round(x)); }                           \
  long SHEAF_REPLACE(llround##f)(T x) { return static_cast<long>(std::round(x)); }                          \
  T SHEAF_REPLACE(scalbn##f)(T x, int power) { return std::ldexp(x, power); }                               \
  T SHEAF_REPLACE(scalbln##f)(T x, long power) {                                                            \
    return std::ldexp(x, static_cast<int>(power < -4096 ? -4096 : power > 4096 ? 4096 : power));            \
  }                                                                                                         \
  T SHEAF_REPLACE(nan##f)(const char*) { return NAN; }                                                      \
  void SHEAF_REPLACE(sincos##f)(T x, T * sine, T * cosine) {                                                \
    *sine = std::sin(x);                                                                                    \
    *cosine = std::cos(x);                                                                                  \
  }                                                                                                         \
  T SHEAF_REPLACE(lgamma##f##_r)(T x, int* sign) {                                                          \
    const T below = std::floor(x);                                                                          \
    const bool is_negative = x == 0 ? std::signbit(x) : x < 0 && x != below && std::fmod(below, T{2}) != 0; \
    *sign = is_negative ? -1 : 1;                                                                           \
    return std::lgamma(x);                                                                                  \
  }
SHEAF_REAL_FAMILY(float, f)
SHEAF_REAL_FAMILY(double, )
#undef SHEAF_REAL_FAMILY

float SHEAF_REPLACE(__sheaf_half_to_float)(std::uint16_t bits) { return to_half(bits); }
std::uint16_t SHEAF_REPLACE(__sheaf_float_to_half)(float value) {
  return __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value));
}
std::uint16_t SHEAF_REPLACE(__sheaf_fma_half)(std::uint16_t x, std::uint16_t y, std::uint16_t z) {
  return __builtin_bit_cast(std::uint16_t, __builtin_elementwise_fma(to_half(x), to_half(y), to_half(z)));
}

}  // extern "C"

}  // namespace sheaf::kernel
