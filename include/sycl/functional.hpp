// The function objects of reductions and group algorithms, and their identities.
#pragma once

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {
namespace detail {

// Of two equal values, the first. Vectors compare element by element, and go to `sycl::min` or `sycl::max`.
template <bool Largest, class T, class Other>
constexpr auto extreme(const T& x, const Other& y) {
  if constexpr (std::is_constructible_v<bool, decltype(x < y)>) {
    return (Largest ? x < y : y < x) ? y : x;
  } else if constexpr (Largest) {
    return max(x, y);
  } else {
    return min(x, y);
  }
}

}  // namespace detail

#define SHEAF_FUNCTION_OBJECT(name, expression)                                                 \
  template <class T = void>                                                                     \
  struct name {                                                                                 \
    constexpr T operator()(const T& x, const T& y) const { return static_cast<T>(expression); } \
  };                                                                                            \
  template <>                                                                                   \
  struct name<void> {                                                                           \
    using is_transparent = void;                                                                \
    template <class T, class Other>                                                             \
    constexpr auto operator()(const T& x, const Other& y) const {                               \
      return expression;                                                                        \
    }                                                                                           \
  };                                                                                            \
  namespace ext::oneapi {                                                                       \
  using sycl::name;                                                                             \
  }

SHEAF_FUNCTION_OBJECT(plus, (x + y))
SHEAF_FUNCTION_OBJECT(multiplies, (x * y))
SHEAF_FUNCTION_OBJECT(bit_and, (x & y))
SHEAF_FUNCTION_OBJECT(bit_or, (x | y))
SHEAF_FUNCTION_OBJECT(bit_xor, (x ^ y))
SHEAF_FUNCTION_OBJECT(logical_and, (x && y))
SHEAF_FUNCTION_OBJECT(logical_or, (x || y))
SHEAF_FUNCTION_OBJECT(minimum, detail::extreme<false>(x, y))
SHEAF_FUNCTION_OBJECT(maximum, detail::extreme<true>(x, y))

#undef SHEAF_FUNCTION_OBJECT

namespace detail {

// Whether `Op` is one of `Family` for the type `T`, or a transparent one.
template <class Op, class T, template <class> class... Family>
inline constexpr bool is_operation = ((std::is_same_v<Op, Family<T>> || std::is_same_v<Op, Family<void>>) || ...);

template <class Op, class T>
inline constexpr bool is_plus = is_operation<Op, T, plus, std::plus>;

struct no_identity {};

// Arithmetic types are those with `numeric_limits`, which takes in `half` and `bfloat16`.
template <class Op, class T>
constexpr auto find_identity() {
  using limits = std::numeric_limits<T>;
  constexpr bool arithmetic = limits::is_specialized, integral = std::is_integral_v<T>;
  if constexpr (arithmetic && is_plus<Op, T>) {
    return T{};
  } else if constexpr (arithmetic && is_operation<Op, T, multiplies, std::multiplies>) {
    return static_cast<T>(1);
  } else if constexpr (integral && is_operation<Op, T, bit_and, std::bit_and>) {
    return static_cast<T>(-1);
  } else if constexpr (integral && is_operation<Op, T, bit_or, bit_xor, std::bit_or, std::bit_xor>) {
    return static_cast<T>(0);
  } else if constexpr (std::is_same_v<T, bool> && is_operation<Op, T, logical_and, std::logical_and>) {
    return true;
  } else if constexpr (std::is_same_v<T, bool> && is_operation<Op, T, logical_or, std::logical_or>) {
    return false;
  } else if constexpr (arithmetic && is_operation<Op, T, minimum, maximum>) {
    // Under -ffast-math an infinity would make the whole result undefined.
    constexpr bool infinite = limits::has_infinity && !__FINITE_MATH_ONLY__;
    if constexpr (infinite) {
      return is_operation<Op, T, minimum> ? limits::infinity() : static_cast<T>(-limits::infinity());
    } else {
      return is_operation<Op, T, minimum> ? limits::max() : limits::lowest();
    }
  } else {
    return no_identity{};
  }
}

}  // namespace detail

template <class BinaryOperation, class AccumulatorT>
struct has_known_identity
    : std::bool_constant<!std::is_same_v<
          decltype(detail::find_identity<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>>()),
          detail::no_identity>> {};
template <class BinaryOperation, class AccumulatorT>
inline constexpr bool has_known_identity_v = has_known_identity<BinaryOperation, AccumulatorT>::value;

template <class BinaryOperation, class AccumulatorT>
struct known_identity {
  static constexpr AccumulatorT value =
      detail::find_identity<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>>();
};
template <class BinaryOperation, class AccumulatorT>
inline constexpr AccumulatorT known_identity_v = known_identity<BinaryOperation, AccumulatorT>::value;

}  // namespace sycl
