// The integer built-ins. `min`, `max` and `clamp`, which also take real numbers, are in common.hpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <sheaf/detail/device_math.hpp>
#include <sycl/builtins/call.hpp>

namespace sycl {
namespace detail::scalar {

template <class T>
inline constexpr int width = sizeof(T) * 8;

// The bits of `x`, in a type whose arithmetic wraps around.
template <class T>
constexpr auto unsigned_bits(T x) {
  return static_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(static_cast<bits_of<T>>(x));
}

template <class T>
constexpr bool is_negative([[maybe_unused]] T x) {
  if constexpr (std::is_signed_v<T>) return x < 0;
  return false;
}

template <class T>
constexpr T saturated(bool low) {
  return low ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <class T>
T abs(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(x);
  } else {
    return is_negative(x) ? static_cast<T>(0 - unsigned_bits(x)) : x;
  }
}

template <class T>
T abs_diff(T x, T y) {
  return static_cast<T>(x > y ? unsigned_bits(x) - unsigned_bits(y) : unsigned_bits(y) - unsigned_bits(x));
}

template <class T>
T add_sat(T x, T y) {
  T sum;
  return __builtin_add_overflow(x, y, &sum) ? saturated<T>(is_negative(y)) : sum;
}

template <class T>
T sub_sat(T x, T y) {
  T difference;
  return __builtin_sub_overflow(x, y, &difference) ? saturated<T>(!is_negative(y)) : difference;
}

template <class T>
T hadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + (x & y & 1));
}
template <class T>
T rhadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + ((x | y) & 1));
}

template <class T>
int clz(T x) {
  if (x == 0) return width<T>;
  if constexpr (sizeof(T) == 8) return __builtin_clzll(unsigned_bits(x));
  return __builtin_clz(static_cast<unsigned>(unsigned_bits(x))) - (32 - width<T>);
}

template <class T>
int ctz(T x) {
  if (x == 0) return width<T>;
  return sizeof(T) == 8 ? __builtin_ctzll(unsigned_bits(x)) : __builtin_ctz(static_cast<unsigned>(x));
}

template <class T>
int popcount(T x) {
  return sizeof(T) == 8 ? __builtin_popcountll(unsigned_bits(x))
                        : __builtin_popcount(static_cast<unsigned>(unsigned_bits(x)));
}

template <class T>
T rotate(T x, T by) {
  const unsigned left = static_cast<unsigned>(by) % width<T>;
  return static_cast<T>(unsigned_bits(x) << left | unsigned_bits(x) >> (width<T> - left) % width<T>);
}

template <class T>
T mul_hi(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<T>(wide{x} * wide{y} >> width<T>);
  } else if constexpr (std::is_signed_v<T>) {
    return __sheaf_mul_hi_i64(x, y);
  } else {
    return __sheaf_mul_hi_u64(x, y);
  }
}

template <class T>
T mul24(T x, T y) {
  return static_cast<T>(unsigned_bits(x) * unsigned_bits(y));
}
template <class T>
T mad24(T x, T y, T z) {
  return static_cast<T>(unsigned_bits(mul24(x, y)) + unsigned_bits(z));
}
template <class T>
T mad_hi(T x, T y, T z) {
  return static_cast<T>(unsigned_bits(mul_hi(x, y)) + unsigned_bits(z));
}

// Forms the result in two words. It fits in one if the high word only extends the low word's sign.
template <class T>
T mad_sat(T x, T y, T z) {
  const T low = mad24(x, y, z);
  const bool carry = unsigned_bits(low) < unsigned_bits(z);
  const auto high = static_cast<T>(mul_hi(x, y) + carry - is_negative(z));
  return high == static_cast<T>(is_negative(low) ? -1 : 0) ? low : saturated<T>(is_negative(high));
}

}  // namespace detail::scalar

SHEAF_BUILTIN(abs, numbers, 1)
SHEAF_BUILTIN(clz, integers, 1)
SHEAF_BUILTIN(ctz, integers, 1)
SHEAF_BUILTIN(popcount, integers, 1)
SHEAF_BUILTIN(abs_diff, integers, 2)
SHEAF_BUILTIN(add_sat, integers, 2)
SHEAF_BUILTIN(sub_sat, integers, 2)
SHEAF_BUILTIN(hadd, integers, 2)
SHEAF_BUILTIN(rhadd, integers, 2)
SHEAF_BUILTIN(mul_hi, integers, 2)
SHEAF_BUILTIN(mul24, integers, 2)
SHEAF_BUILTIN(rotate, integers, 2)
SHEAF_BUILTIN(mad24, integers, 3)
SHEAF_BUILTIN(mad_hi, integers, 3)
SHEAF_BUILTIN(mad_sat, integers, 3)

template <class High, class Low, class Call = detail::call_t<detail::integers, 1, High>,
          class = detail::call_t<detail::integers, 1, Low>>
auto upsample(High high, Low low) {
  using narrow = typename Call::element;
  static_assert(sizeof(narrow) < 8, "sycl::upsample takes integers of at most 32 bits");
  using wide = detail::signed_of_size<2 * sizeof(narrow)>;
  using result = std::conditional_t<std::is_signed_v<narrow>, wide, std::make_unsigned_t<wide>>;
  return detail::map<typename Call::template with<result>>(
      [](narrow upper, detail::bits_of<narrow> lower) {
        return static_cast<std::uint64_t>(upper) << detail::scalar::width<narrow> | lower;
      },
      high, low);
}

}  // namespace sycl
