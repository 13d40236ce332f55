// Conversions between number types, in each of the rounding modes that HIP's names end in.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <hip/detail/qualifiers.h>

namespace sheaf::detail {

enum class rounding { rn, rz, ru, rd };  // To nearest even, towards zero, up and down.

// What to add to the bits of a result that was rounded to nearest. `error` has the sign of the exact result less that.
template <rounding Mode>
SHEAF_ANY_FUNCTION int rounding_step(bool is_negative, double error) {
  const bool is_short = is_negative ? error < 0 : error > 0, is_long = is_negative ? error > 0 : error < 0;
  if (Mode == rounding::rn) return 0;
  return Mode == (is_negative ? rounding::rd : rounding::ru) ? int{is_short} : -int{is_long};
}

template <rounding Mode, class T>
SHEAF_ANY_FUNCTION T rounded(T nearest, double error) {
  using Bits = typename std::conditional<sizeof(T) == 4, std::int32_t, std::int64_t>::type;
  const auto bits = __builtin_bit_cast(Bits, nearest);
  return __builtin_bit_cast(T, static_cast<Bits>(bits + rounding_step<Mode>(bits < 0, error)));
}

// An integer result saturates, and is zero for what is not a number.
template <rounding Mode, class To, class From>
SHEAF_ANY_FUNCTION To convert(From value) {
  using Integer =
      typename std::conditional<std::is_integral<To>::value, To,
                                typename std::conditional<std::is_integral<From>::value, From, int>::type>::type;
  constexpr auto highest = static_cast<Integer>(~0ULL >> (64 - 8 * sizeof(Integer) + std::is_signed<Integer>::value));
  constexpr auto lowest = static_cast<Integer>(~highest);
  constexpr float beyond = 2.0F * static_cast<float>((highest >> 1) + 1);
  if constexpr (std::is_integral<To>::value) {
    const From whole = Mode == rounding::rn   ? std::rint(value)
                       : Mode == rounding::ru ? std::ceil(value)
                       : Mode == rounding::rd ? std::floor(value)
                                              : value;
    return whole >= beyond ? highest : whole > lowest ? static_cast<To>(whole) : whole == whole ? lowest : 0;
  } else if constexpr (std::is_integral<From>::value) {
    const auto nearest = static_cast<To>(value);
    if (nearest >= beyond) return rounded<Mode>(nearest, -1);
    const auto back = static_cast<From>(nearest);
    return rounded<Mode>(nearest, int{value > back} - int{value < back});
  } else {
    const auto nearest = static_cast<To>(value);
    return rounded<Mode>(nearest, value - nearest);
  }
}

}  // namespace sheaf::detail
