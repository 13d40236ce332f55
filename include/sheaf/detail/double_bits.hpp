// Widens a `float` without computing in `double`, which some GPUs lack.
#pragma once

#include <cstdint>

namespace sheaf::detail {

// The bits of the `double` that has this value.
inline std::uint64_t bits_as_double(float value) noexcept {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint64_t sign = std::uint64_t{bits >> 31} << 63;
  const std::uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude == 0) return sign;
  constexpr std::uint32_t infinity = 0x7f800000;
  constexpr std::uint64_t bias_gap = 1023 - 127;
  // A subnormal number moves up until its first bit is the exponent's last.
  const int zeros = __builtin_clz(magnitude);
  const int shift = zeros > 8 ? zeros - 8 : 0;
  const std::uint64_t exponent_gap = magnitude >= infinity ? 2 * bias_gap : bias_gap - shift;
  return sign | ((std::uint64_t{magnitude} << (29 + shift)) + (exponent_gap << 52));
}

}  // namespace sheaf::detail
