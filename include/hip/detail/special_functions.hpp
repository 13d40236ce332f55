// HIP's special functions that libm lacks. NVIDIA's library replaces these bodies by name where it is found.
#pragma once

#include <cmath>

namespace sheaf::detail {

inline constexpr double root_of_pi = 1.772453850905516027298167;
inline constexpr double root_of_two = 1.414213562373095048801689;

// `exp(x * x)`, without the error that rounding the square would bring.
inline double exp_of_square(double x) noexcept {
  const double square = x * x;
  const double power = std::exp(square);
  return std::isinf(power) ? power : power * (1 + std::fma(x, x, -square));
}

// The sum for `I(order)`, whose terms are all of one sign.
inline double bessel_i(int order, double x) noexcept {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (int k = 1; std::fabs(term) > std::fabs(sum) * 0x1p-60; ++k) {
    term *= x * x / (4.0 * k * (k + order));
    sum += term;
  }
  return std::isinf(x) && order == 0 ? std::fabs(x) : sum + (x != x ? x : 0);
}

}  // namespace sheaf::detail

extern "C" {

inline double __sheaf_erfcx(double x) noexcept {
  if (!(x > 25)) return sheaf::detail::exp_of_square(x) * std::erfc(x);
  double series = 1;  // The asymptotic one.
  for (int k = 8; k > 0; --k) series = 1 - series * (k - 0.5) / x / x;
  return series / sheaf::detail::root_of_pi / x;
}

// Newton's method, on `erf` near zero and on the logarithm of `erfc` in the tails.
inline double __sheaf_erfcinv(double y) noexcept {
  const double tail = y > 1 ? 2 - y : y;
  if (!(tail > 0)) return tail == 0 ? std::copysign(HUGE_VAL, 1 - y) : NAN;
  double x = 0;
  if (tail > 0.5) {
    for (int step = 0; step < 6; ++step) x -= (std::erf(x) - (1 - y)) * sheaf::detail::root_of_pi / 2 * std::exp(x * x);
    return x;
  }
  const double target = std::log(tail);
  x = std::sqrt(-target);
  for (int step = 0; step < 6; ++step) {
    const double scaled = __sheaf_erfcx(x);
    x += (std::log(scaled) - std::fma(x, x, target)) * scaled * sheaf::detail::root_of_pi / 2;
  }
  return std::copysign(x, 1 - y);
}

inline double __sheaf_erfinv(double y) noexcept {
  const double x = __sheaf_erfcinv(1 - std::fabs(y));
  // That subtraction has rounded a small argument.
  const double error = std::fabs(y) < 0.5 ? (std::erf(x) - std::fabs(y)) * std::exp(x * x) : 0;
  return std::copysign(x - error * sheaf::detail::root_of_pi / 2, y);
}

inline double __sheaf_normcdf(double x) noexcept { return std::erfc(-x / sheaf::detail::root_of_two) / 2; }
inline double __sheaf_normcdfinv(double y) noexcept { return -sheaf::detail::root_of_two * __sheaf_erfcinv(2 * y); }
inline double __sheaf_rcbrt(double x) noexcept { return 1 / std::cbrt(x); }
inline double __sheaf_cyl_bessel_i0(double x) noexcept { return sheaf::detail::bessel_i(0, x); }
inline double __sheaf_cyl_bessel_i1(double x) noexcept { return sheaf::detail::bessel_i(1, x); }

#define SHEAF_THROUGH_DOUBLE(name) \
  inline float __sheaf_##name##f(float x) noexcept { return static_cast<float>(__sheaf_##name(x)); }
SHEAF_THROUGH_DOUBLE(erfcx)
SHEAF_THROUGH_DOUBLE(erfcinv)
SHEAF_THROUGH_DOUBLE(erfinv)
SHEAF_THROUGH_DOUBLE(normcdf)
SHEAF_THROUGH_DOUBLE(normcdfinv)
SHEAF_THROUGH_DOUBLE(rcbrt)
SHEAF_THROUGH_DOUBLE(cyl_bessel_i0)
SHEAF_THROUGH_DOUBLE(cyl_bessel_i1)
#undef SHEAF_THROUGH_DOUBLE

}  // extern "C"
