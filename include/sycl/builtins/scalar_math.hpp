// The math built-ins on `float` and `double`, within the accuracy that SYCL asks for.
//
// They come down to libm's names and LLVM's intrinsics, which the plug-in maps to each target's library.
#pragma once

#include <climits>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <sheaf/detail/device_math.hpp>
#include <sycl/bit_cast.hpp>
#include <sycl/detail/convert.hpp>
#include <sycl/detail/work_item.hpp>

// The functions that a library has, as X(name, where it is).
// clang-format off
#define SHEAF_UNARY_MATH(X)                                                                                   \
  X(acos, PURE) X(acosh, LIBM) X(asin, PURE) X(asinh, LIBM) X(atan, PURE) X(atanh, LIBM) X(cbrt, HERE)        \
  X(ceil, LIBM) X(cos, PURE) X(cosh, PURE) X(cospi, OURS) X(erf, LIBM) X(erfc, LIBM) X(exp, PURE)             \
  X(exp10, OURS) X(exp2, PURE) X(expm1, LIBM) X(fabs, LIBM) X(floor, LIBM) X(lgamma, OURS) X(log, PURE)       \
  X(log10, PURE) X(log1p, LIBM) X(log2, PURE) X(logb, LIBM) X(rint, LIBM) X(round, LIBM) X(rsqrt, OURS)       \
  X(sin, PURE) X(sinh, PURE) X(sinpi, OURS) X(sqrt, PURE) X(tan, PURE) X(tanh, PURE) X(tgamma, LIBM)          \
  X(trunc, LIBM)
#define SHEAF_BINARY_MATH(X)                                                                                  \
  X(atan2, PURE) X(copysign, LIBM) X(fdim, LIBM) X(fmax, LIBM) X(fmin, LIBM) X(fmod, LIBM) X(hypot, LIBM)     \
  X(pow, PURE) X(remainder, LIBM)
// clang-format on

namespace sycl::detail::scalar {

inline float accurate_cbrt(float x) { return __builtin_cbrtf(x); }

// glibc's errs by more than 3 ulp, so it gets a step of Newton's method.
inline double accurate_cbrt(double x) {
  const double root = __builtin_cbrt(x);
  if (on_gpu() || x == 0 || !std::isfinite(x)) return root;
  return root + (x / (root * root) - root) * (1.0 / 3);
}

#define SHEAF_FROM_HERE(name, f) accurate_##name
#define SHEAF_FROM_LIBM(name, f) __builtin_##name##f
#define SHEAF_FROM_PURE(name, f) SHEAF_PURE_LIBM(name, f)
#define SHEAF_FROM_OURS(name, f) __sheaf_##name##f
#define SHEAF_UNARY(name, source)                                        \
  inline float name(float x) { return SHEAF_FROM_##source(name, f)(x); } \
  inline double name(double x) { return SHEAF_FROM_##source(name, )(x); }
#define SHEAF_BINARY(name, source)                                                   \
  inline float name(float x, float y) { return SHEAF_FROM_##source(name, f)(x, y); } \
  inline double name(double x, double y) { return SHEAF_FROM_##source(name, )(x, y); }
SHEAF_UNARY_MATH(SHEAF_UNARY)
SHEAF_BINARY_MATH(SHEAF_BINARY)
#undef SHEAF_BINARY
#undef SHEAF_UNARY
#undef SHEAF_FROM_OURS
#undef SHEAF_FROM_PURE
#undef SHEAF_FROM_LIBM
#undef SHEAF_FROM_HERE

using sheaf::detail::pi;

template <class T>
T acospi(T x) {
  return acos(x) / pi<T>;
}
template <class T>
T asinpi(T x) {
  return asin(x) / pi<T>;
}
template <class T>
T atanpi(T x) {
  return atan(x) / pi<T>;
}
template <class T>
T atan2pi(T y, T x) {
  return atan2(y, x) / pi<T>;
}
template <class T>
T tanpi(T x) {
  return sinpi(x) / cospi(x);
}

template <class T>
T fma(T x, T y, T z) {
  if constexpr (is_narrow_float<T>) {
    using bits = std::uint16_t;
    constexpr auto fused = std::is_same_v<T, half> ? __sheaf_fma_half : __sheaf_fma_bfloat16;
    return sycl::bit_cast<T>(fused(sycl::bit_cast<bits>(x), sycl::bit_cast<bits>(y), sycl::bit_cast<bits>(z)));
  } else {
    return std::fma(widened_t<T>{x}, widened_t<T>{y}, widened_t<T>{z});
  }
}

template <class T>
T mad(T x, T y, T z) {
  return x * y + z;
}

template <class T>
T maxmag(T x, T y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}
template <class T>
T minmag(T x, T y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

template <class T>
T nextafter(T x, T y) {
  if (x < y || x > y) return step_real(x, x < y);
  return x == y ? y : x + y;
}

template <class T>
int ilogb(T x) {
  return std::ilogb(x);
}
template <class T>
T ldexp(T x, int k) {
  return std::ldexp(x, k);
}

template <class T>
T pown(T x, int n) {
  constexpr int exact_in_float = 1 << 24;
  if (std::is_same_v<T, double> || (n >= -exact_in_float && n <= exact_in_float)) return pow(x, static_cast<T>(n));
  // Both parts are exact and have one sign, so neither power overflows where the other underflows.
  const int rest = n % 256;
  return pow(x, static_cast<T>(n - rest)) * pow(x, static_cast<T>(rest));
}

// `pow` as exp(y log x) defines it: for x >= 0, and NaN wherever that product is.
template <class T>
T powr(T x, T y) {
  const bool is_undefined =
      !(x >= 0) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return is_undefined ? std::numeric_limits<T>::quiet_NaN() : pow(fabs(x), y);
}

template <class T>
T rootn(T x, int n) {
  const bool is_odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !is_odd)) return std::numeric_limits<T>::quiet_NaN();
  const auto degree = static_cast<T>(n);
  const T inverse = 1 / degree;
  T root = pow(fabs(x), inverse);
  if (root > 0 && std::isfinite(root)) {
    // The rounding of 1/n comes out multiplied by log x. This takes it back.
    root += root * (std::fma(-degree, inverse, T{1}) * inverse * log(fabs(x)));
  }
  return is_odd ? copysign(root, x) : root;
}

// The functions with a second result.

template <class T>
T fract(T x, T& whole) {
  const widened_t<T> wide = x;
  whole = floor(wide);
  if (wide == 0 || std::isnan(wide)) return x;
  if (std::isinf(wide)) return copysign(widened_t<T>{0}, wide);
  return fmin(wide - floor(wide), widened_t<T>{step_real(T{1.0F}, false)});
}

template <class T>
T modf(T x, T& whole) {
  const widened_t<T> wide = x;
  whole = trunc(wide);
  return copysign(std::isinf(wide) ? 0 : wide - trunc(wide), wide);
}

template <class T>
T sincos(T x, T& cosine) {
  cosine = cos(widened_t<T>{x});
  return sin(widened_t<T>{x});
}

template <class T>
T frexp(T x, int& exponent) {
  return std::frexp(widened_t<T>{x}, &exponent);
}

template <class T>
T lgamma_r(T x, int& sign) {
  const widened_t<T> wide = x;
  const auto below = floor(wide);
  const bool is_negative = wide == 0 ? std::signbit(wide) : wide < 0 && below < wide && floor(below / 2) * 2 < below;
  sign = is_negative ? -1 : 1;
  return lgamma(wide);
}

// SYCL asks for 7 bits of the quotient, where C promises 3.
template <class T>
T remquo(T x, T y, int& quotient) {
  const auto divisor = fabs(widened_t<T>{y});
  const auto reduced = fmod(fabs(widened_t<T>{x}), 128 * divisor);
  const auto rest = remainder(reduced, divisor);
  const int low_bits = std::isnan(rest) ? 0 : static_cast<int>(rint(reduced / divisor - rest / divisor)) & 127;
  quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;
  return std::signbit(widened_t<T>{x}) ? -rest : rest;
}

}  // namespace sycl::detail::scalar
