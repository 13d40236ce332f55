// HIP's intrinsics on `float` and `double`: approximations, and arithmetic and conversions with a stated rounding.
//
// No device is asked to change its rounding mode. A result is rounded to nearest, the sign of its exact error is
// worked out, and it is moved one step if that was the wrong way.
#pragma once

#include <hip/detail/prelude.h>
#include <hip/detail/rounding.hpp>

#define SHEAF_APPROXIMATION(name) \
  SHEAF_DEVICE_FUNCTION float __##name##f(float x) { return __sheaf_native_##name##f(x); }
SHEAF_APPROXIMATION(sin)
SHEAF_APPROXIMATION(cos)
SHEAF_APPROXIMATION(tan)
SHEAF_APPROXIMATION(exp)
SHEAF_APPROXIMATION(exp10)
SHEAF_APPROXIMATION(log)
SHEAF_APPROXIMATION(log2)
SHEAF_APPROXIMATION(log10)
#undef SHEAF_APPROXIMATION
SHEAF_DEVICE_FUNCTION float __powf(float x, float y) { return __sheaf_native_powrf(x, y); }
SHEAF_DEVICE_FUNCTION float __fdividef(float x, float y) { return __sheaf_native_dividef(x, y); }
SHEAF_DEVICE_FUNCTION float __frsqrt_rn(float x) { return __sheaf_rsqrtf(x); }
SHEAF_DEVICE_FUNCTION float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
SHEAF_DEVICE_FUNCTION void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

// It holds to the end of a block. At file scope it would reach the user's code, as the device's pass cannot undo it.
#define SHEAF_EXACTLY _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)")

namespace sheaf::detail {

// The errors of `double`s would underflow near the bottom of their range, so there the numbers are scaled up.
SHEAF_DEVICE_FUNCTION double scale_for(double value, double factor = 0x1p600) {
  return fabs(value) < 0x1p-900 ? factor : 1;
}

template <class T>
SHEAF_DEVICE_FUNCTION T error_of_sum(T x, T y, T sum) {
  SHEAF_EXACTLY
  return fabs(x) > fabs(y) ? y - (sum - x) : x - (sum - y);
}

// An infinite result of finite operands is too large. `error` is not a number then.
template <rounding Mode, class T>
SHEAF_DEVICE_FUNCTION T finish(T nearest, double error, bool has_finite_operands) {
  return rounded<Mode>(nearest, !has_finite_operands ? 0 : isinf(nearest) ? -nearest : error);
}

template <rounding Mode, class T>
SHEAF_DEVICE_FUNCTION T add(T x, T y) {
  SHEAF_EXACTLY
  // A sum that cancels is a negative zero when rounding down.
  const T sum = Mode == rounding::rd ? -(-x - y) : x + y;
  return finish<Mode>(sum, error_of_sum(x, y, sum), isfinite(x) && isfinite(y));
}

template <rounding Mode, class T>
SHEAF_DEVICE_FUNCTION T multiply(T x, T y) {
  SHEAF_EXACTLY
  const T product = x * y;
  const double scale = scale_for(product);
  return finish<Mode>(product, fma(x * scale, y * scale, -product * scale * scale), isfinite(x) && isfinite(y));
}

template <rounding Mode, class T>
SHEAF_DEVICE_FUNCTION T divide(T x, T y) {
  SHEAF_EXACTLY
  const T quotient = x / y;
  const double scale = scale_for(x);
  const double rest = fma(-quotient * scale, double{y}, x * scale);
  return finish<Mode>(quotient, y < 0 ? -rest : rest, isfinite(x) && isfinite(y) && y != 0);
}

template <rounding Mode, class T>
SHEAF_DEVICE_FUNCTION T square_root(T x) {
  SHEAF_EXACTLY
  const T root = sqrt(x);
  const double scale = scale_for(x, 0x1p300);
  return finish<Mode>(root, fma(-root * scale, root * scale, x * scale * scale), isfinite(x));
}

template <rounding Mode>
SHEAF_DEVICE_FUNCTION float multiply_add(float x, float y, float z) {
  SHEAF_EXACTLY
  const float nearest = Mode == rounding::rd ? -fmaf(-x, y, -z) : fmaf(x, y, z);
  const double product = double{x} * y, sum = product + z;
  return finish<Mode>(nearest, sum - nearest + error_of_sum<double>(product, z, sum), isfinite(sum));
}

}  // namespace sheaf::detail

#undef SHEAF_EXACTLY

// They are templates only so that a file pays for those that it uses.
#define SHEAF_ROUNDED(Result, name, mode, parameters, function, ...)      \
  template <sheaf::detail::rounding Mode = sheaf::detail::rounding::mode> \
  SHEAF_DEVICE_FUNCTION Result __##name##_##mode parameters {             \
    return sheaf::detail::function<Mode>(__VA_ARGS__);                    \
  }
#define SHEAF_CONVERSION(mode, from, From, to, To)                        \
  template <sheaf::detail::rounding Mode = sheaf::detail::rounding::mode> \
  SHEAF_DEVICE_FUNCTION To __##from##2##to##_##mode(From x) {             \
    return sheaf::detail::convert<Mode, To>(x);                           \
  }
#define SHEAF_CONVERSIONS(mode, T, integer, Integer) \
  SHEAF_CONVERSION(mode, T, T, integer, Integer)     \
  SHEAF_CONVERSION(mode, integer, Integer, T, T)
#define SHEAF_ROUNDED_FAMILY(mode, T, letter)                     \
  SHEAF_ROUNDED(T, letter##add, mode, (T x, T y), add, x, y)      \
  SHEAF_ROUNDED(T, letter##sub, mode, (T x, T y), add, x, -y)     \
  SHEAF_ROUNDED(T, letter##mul, mode, (T x, T y), multiply, x, y) \
  SHEAF_ROUNDED(T, letter##div, mode, (T x, T y), divide, x, y)   \
  SHEAF_ROUNDED(T, letter##rcp, mode, (T x), divide, T{1}, x)     \
  SHEAF_ROUNDED(T, letter##sqrt, mode, (T x), square_root, x)     \
  SHEAF_CONVERSIONS(mode, T, int, int)                            \
  SHEAF_CONVERSIONS(mode, T, uint, unsigned)                      \
  SHEAF_CONVERSIONS(mode, T, ll, long long)                       \
  SHEAF_CONVERSIONS(mode, T, ull, unsigned long long)
#define SHEAF_ROUNDING_MODE(mode)                                                      \
  SHEAF_ROUNDED_FAMILY(mode, float, f)                                                 \
  SHEAF_ROUNDED_FAMILY(mode, double, d)                                                \
  SHEAF_ROUNDED(float, fmaf, mode, (float x, float y, float z), multiply_add, x, y, z) \
  SHEAF_CONVERSION(mode, double, double, float, float)
SHEAF_ROUNDING_MODE(rn)
SHEAF_ROUNDING_MODE(rz)
SHEAF_ROUNDING_MODE(ru)
SHEAF_ROUNDING_MODE(rd)
#undef SHEAF_ROUNDING_MODE
#undef SHEAF_ROUNDED_FAMILY
#undef SHEAF_CONVERSIONS
#undef SHEAF_CONVERSION
#undef SHEAF_ROUNDED

SHEAF_DEVICE_FUNCTION double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
SHEAF_DEVICE_FUNCTION float __fmaf_ieee_rn(float x, float y, float z) { return fmaf(x, y, z); }
