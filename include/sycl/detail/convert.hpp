// Conversion of one number under a rounding mode. It does not touch the floating-point environment.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/operand.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

// The type that arithmetic on a T is done in.
template <class T>
using widened_t = std::conditional_t<is_narrow_float<T>, float, T>;

// The neighbour of `value`, which is not NaN, above or below it.
template <class T>
T step_real(T value, bool up) {
  const auto bits = sycl::bit_cast<bits_of<T>>(value);
  if (value == 0) return up ? std::numeric_limits<T>::denorm_min() : -std::numeric_limits<T>::denorm_min();
  return sycl::bit_cast<T>(static_cast<bits_of<T>>((value > 0) == up ? bits + 1 : bits - 1));
}

// The sign of `rounded - exact`, where the first is what the second was rounded to.
template <class To, class From>
int rounding_error(To rounded, From exact) {
  const widened_t<To> wide = rounded;
  if constexpr (std::is_integral_v<From>) {
    constexpr auto half_range = static_cast<widened_t<To>>(From{1} << (std::numeric_limits<From>::digits - 1));
    if (wide >= 2 * half_range) return 1;
    if (wide < -2 * half_range) return -1;
    return (static_cast<From>(wide) > exact) - (static_cast<From>(wide) < exact);
  } else {
    return (wide > exact) - (wide < exact);
  }
}

template <class To, rounding_mode Mode, class From>
To convert_number(From value) {
  constexpr bool is_directed = Mode != rounding_mode::automatic && Mode != rounding_mode::rte;
  if constexpr (std::is_same_v<From, To>) {
    return value;
  } else if constexpr (std::is_same_v<From, std::byte> || std::is_same_v<From, bool>) {
    return convert_number<To, Mode>(static_cast<unsigned char>(value));
  } else if constexpr (std::is_same_v<To, std::byte>) {
    return std::byte{convert_number<unsigned char, Mode>(value)};
  } else if constexpr (is_real<From> && !is_real<To>) {
    const widened_t<From> wide = value;
    if constexpr (!is_directed) return static_cast<To>(std::rint(wide));
    if constexpr (Mode == rounding_mode::rtp) return static_cast<To>(std::ceil(wide));
    if constexpr (Mode == rounding_mode::rtn) return static_cast<To>(std::floor(wide));
    return static_cast<To>(std::is_same_v<To, bool> ? std::trunc(wide) : wide);
  } else if constexpr (is_real<To> && is_directed) {
    const auto nearest = static_cast<To>(value);
    const int error = rounding_error(nearest, value);
    const bool up = Mode == rounding_mode::rtp || (Mode == rounding_mode::rtz && nearest < 0);
    return error == (up ? -1 : 1) ? step_real(nearest, up) : nearest;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
}  // namespace sycl
