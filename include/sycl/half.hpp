// The 16-bit floating-point types, `half` and oneAPI's `bfloat16`.
//
// Both are one template. They compute in `float` and round each result, which for these formats gives the correctly
// rounded sum, difference, product and quotient. Comparisons are `float`'s, through the conversion.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex>  // The lightest header that declares std::hash.

#include <sheaf/detail/device_math.hpp>

// A namespace of its own keeps the operators out of every other type's overload resolution.
namespace sycl::detail::narrow {

struct binary16 {
  static constexpr int digits = 11;
  // As in DPC++, `half * float` is a `float`, but `bfloat16 * float` is a `bfloat16`.
  static constexpr bool yields_to_wider = true;
  static constexpr std::uint16_t encode(float value) { return __sheaf_float_to_half(value); }
  static constexpr float decode(std::uint16_t bits) { return __sheaf_half_to_float(bits); }
};

struct brain16 {
  static constexpr int digits = 8;
  static constexpr bool yields_to_wider = false;
  static constexpr std::uint16_t encode(float value) { return __sheaf_float_to_bfloat16(value); }
  static constexpr float decode(std::uint16_t bits) { return __sheaf_bfloat16_to_float(bits); }
};

template <class Format>
class number {
 public:
  number() = default;
  constexpr number(float value) : bits_(Format::encode(value)) {}
  template <class T, std::enable_if_t<std::is_same_v<T, double>, int> = 0>
  constexpr number(T value) : number(sheaf::detail::round_to_odd(value)) {}
  template <class Other>
  constexpr number(number<Other> value) : number(static_cast<float>(value)) {}

  constexpr operator float() const { return Format::decode(bits_); }

  constexpr number operator+() const { return *this; }
  constexpr number operator-() const { return __builtin_bit_cast(number, static_cast<std::uint16_t>(bits_ ^ 0x8000)); }

#define SHEAF_COMPOUND(op)                                                       \
  template <class T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0> \
  constexpr number& operator op## = (const T& operand) {                         \
    return *this = static_cast<float>(*this op operand);                         \
  }
  SHEAF_COMPOUND(+)
  SHEAF_COMPOUND(-)
  SHEAF_COMPOUND(*)
  SHEAF_COMPOUND(/)
#undef SHEAF_COMPOUND

  constexpr number& operator++() { return *this += 1; }
  constexpr number& operator--() { return *this -= 1; }
  constexpr number operator++(int) {
    const number old = *this;
    ++*this;
    return old;
  }
  constexpr number operator--(int) {
    const number old = *this;
    --*this;
    return old;
  }

 private:
  std::uint16_t bits_;
};

// The type of `L op R`, where one is a `number`.
template <class L, class R, class = void>
struct mixed {};
template <class Format>
struct mixed<number<Format>, number<Format>> {
  using type = number<Format>;
};
template <class Format, class R>
struct mixed<number<Format>, R, std::enable_if_t<std::is_arithmetic_v<R>>> {
  using type = std::conditional_t<Format::yields_to_wider && std::is_floating_point_v<R>, R, number<Format>>;
};
template <class L, class Format>
struct mixed<L, number<Format>, std::enable_if_t<std::is_arithmetic_v<L>>> : mixed<number<Format>, L> {};

#define SHEAF_ARITHMETIC(op)                                                          \
  template <class L, class R, class Result = typename mixed<L, R>::type>              \
  constexpr Result operator op(L left, R right) {                                     \
    using wide = std::conditional_t<std::is_floating_point_v<Result>, Result, float>; \
    return static_cast<wide>(left) op static_cast<wide>(right);                       \
  }
SHEAF_ARITHMETIC(+)
SHEAF_ARITHMETIC(-)
SHEAF_ARITHMETIC(*)
SHEAF_ARITHMETIC(/)
#undef SHEAF_ARITHMETIC

template <class Char, class Traits, class Format>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, number<Format>& value) {
  double read = 0;
  if (in >> read) value = read;
  return in;
}

}  // namespace sycl::detail::narrow

namespace sycl {

using half = detail::narrow::number<detail::narrow::binary16>;

namespace ext::oneapi {
using bfloat16 = sycl::detail::narrow::number<sycl::detail::narrow::brain16>;
}

namespace detail {

template <class T>
inline constexpr bool is_narrow_float = false;
template <class Format>
inline constexpr bool is_narrow_float<narrow::number<Format>> = true;

template <class T>
inline constexpr bool is_real = std::is_floating_point_v<T> || is_narrow_float<T>;

}  // namespace detail
}  // namespace sycl

template <class Format>
struct std::hash<sycl::detail::narrow::number<Format>> {
  std::size_t operator()(sycl::detail::narrow::number<Format> value) const noexcept {
    return value == 0 ? 0 : __builtin_bit_cast(std::uint16_t, value);
  }
};

// What is not redefined here is the same as for `float`.
template <class Format>
class std::numeric_limits<sycl::detail::narrow::number<Format>> : public std::numeric_limits<float> {
  using number = sycl::detail::narrow::number<Format>;
  static constexpr unsigned exponent_unit = 1U << (Format::digits - 1);
  static constexpr unsigned exponent_mask = 0x8000U - exponent_unit;
  static constexpr number from_bits(unsigned bits) {
    return __builtin_bit_cast(number, static_cast<std::uint16_t>(bits));
  }

 public:
  static constexpr int digits = Format::digits;
  static constexpr int digits10 = (digits - 1) * 301 / 1000;
  static constexpr int max_digits10 = digits * 301 / 1000 + 2;
  static constexpr int max_exponent = 1 << (15 - digits);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;
  static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;
  static constexpr bool is_iec559 = digits == 11;

  static constexpr number min() noexcept { return from_bits(exponent_unit); }
  static constexpr number max() noexcept { return from_bits(exponent_mask - 1); }
  static constexpr number lowest() noexcept { return -max(); }
  static constexpr number epsilon() noexcept { return 1.0F / exponent_unit; }
  static constexpr number round_error() noexcept { return 0.5F; }
  static constexpr number infinity() noexcept { return from_bits(exponent_mask); }
  static constexpr number quiet_NaN() noexcept { return from_bits(exponent_mask | exponent_unit / 2); }
  static constexpr number signaling_NaN() noexcept { return from_bits(exponent_mask | exponent_unit / 4); }
  static constexpr number denorm_min() noexcept { return from_bits(1); }
};
