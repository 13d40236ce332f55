// The operators of `vec`, swizzles and `marray`.
//
// They are templates in a namespace that only those types bring into look-up. Unlike hidden friends, they cost nothing
// when a class is instantiated.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/operand.hpp>

namespace sycl::detail::elementwise {

// The base that gives a class the operators. Each class has its own, so that nesting adds no padding.
template <class Derived>
struct operators {};

// Which element types an operator takes.
template <class T>
inline constexpr bool any_type = true;
template <class T>
inline constexpr bool arithmetic = !std::is_same_v<T, std::byte>;
template <class T>
inline constexpr bool bitwise = !is_real<T>;
template <class T>
inline constexpr bool integral = bitwise<T> && arithmetic<T>;

template <class T, class Value>
inline constexpr bool combines_with =
    std::is_same_v<value_t<T>, Value> || std::is_convertible_v<const T&, element_t<Value>>;

// The `vec` or `marray` that operands of these types combine as.
template <class L, class R, class Value = value_t<typename widest<L, R>::type>>
using common_t =
    std::enable_if_t<(operand<Value>::count > 0) && combines_with<L, Value> && combines_with<R, Value>, Value>;

// Arithmetic on `bool`s is arithmetic on `int`s.
template <class Value>
using promoted_t = std::conditional_t<std::is_same_v<element_t<Value>, bool>, int, element_t<Value>>;

template <class Value, class T>
constexpr promoted_t<Value> read(const T& source, [[maybe_unused]] std::size_t index) {
  if constexpr (std::is_same_v<value_t<T>, Value>) {
    return source[index];
  } else {
    return static_cast<element_t<Value>>(source);
  }
}

// A `vec` is copied whole, as that is a load whose alignment a GPU compiler knows.
template <class T>
using held_t = std::conditional_t<operand<T>::is_vec, const T, const T&>;

template <class T, class U>
constexpr void write(T& element, U value) {
  element = static_cast<T>(value);
}

template <class Value>
constexpr auto truth(bool holds) {
  if constexpr (operand<Value>::is_vec) {
    return holds ? -1 : 0;
  } else {
    return holds;
  }
}

template <class T>
constexpr bool is_true(const T& value) {
  return static_cast<bool>(value);
}

// What an assignment's left side must be: a `vec`, swizzle or `marray` that can take a Value.
template <class L, class Value>
inline constexpr bool receives = std::is_same_v<value_t<std::decay_t<L>>, Value> && std::is_assignable_v<L&, Value>;

#define SHEAF_BINARY(op, Result, types, expression)                                                             \
  template <class L, class R, class Value = common_t<L, R>, std::enable_if_t<types<element_t<Value>>, int> = 0> \
  constexpr Result operator op(const L& left, const R& right) {                                                 \
    held_t<L> xs = left;                                                                                        \
    held_t<R> ys = right;                                                                                       \
    Result result{};                                                                                            \
    for (std::size_t i = 0; i < operand<Value>::count; ++i) {                                                   \
      const auto x = elementwise::read<Value>(xs, i);                                                           \
      const auto y = elementwise::read<Value>(ys, i);                                                           \
      elementwise::write(result[i], expression);                                                                \
    }                                                                                                           \
    return result;                                                                                              \
  }

#define SHEAF_WITH_ASSIGNMENT(op, types)                                                             \
  SHEAF_BINARY(op, Value, types, x op y)                                                             \
  template <class L, class R = value_t<std::decay_t<L>>, class Value = common_t<std::decay_t<L>, R>, \
            std::enable_if_t<types<element_t<Value>> && receives<L, Value>, int> = 0>                \
  constexpr L& operator op## = (L && left, const R& right) {                                         \
    left = left op right;                                                                            \
    return static_cast<L&>(left);                                                                    \
  }
SHEAF_WITH_ASSIGNMENT(+, arithmetic)
SHEAF_WITH_ASSIGNMENT(-, arithmetic)
SHEAF_WITH_ASSIGNMENT(*, arithmetic)
SHEAF_WITH_ASSIGNMENT(/, arithmetic)
SHEAF_WITH_ASSIGNMENT(%, integral)
SHEAF_WITH_ASSIGNMENT(<<, integral)
SHEAF_WITH_ASSIGNMENT(>>, integral)
SHEAF_WITH_ASSIGNMENT(&, bitwise)
SHEAF_WITH_ASSIGNMENT(|, bitwise)
SHEAF_WITH_ASSIGNMENT(^, bitwise)
#undef SHEAF_WITH_ASSIGNMENT

#define SHEAF_PREDICATE(op, types, holds) SHEAF_BINARY(op, typename operand<Value>::truth, types, truth<Value>(holds))
SHEAF_PREDICATE(==, any_type, x == y)
SHEAF_PREDICATE(!=, any_type, x != y)
SHEAF_PREDICATE(<, any_type, x < y)
SHEAF_PREDICATE(>, any_type, x > y)
SHEAF_PREDICATE(<=, any_type, x <= y)
SHEAF_PREDICATE(>=, any_type, x >= y)
SHEAF_PREDICATE(&&, arithmetic, is_true(x) && is_true(y))
SHEAF_PREDICATE(||, arithmetic, is_true(x) || is_true(y))
#undef SHEAF_PREDICATE
#undef SHEAF_BINARY

#define SHEAF_UNARY(op, Result, types, expression)                                                     \
  template <class T, class Value = common_t<T, T>, std::enable_if_t<types<element_t<Value>>, int> = 0> \
  constexpr Result operator op(const T& source) {                                                      \
    Result result{};                                                                                   \
    for (std::size_t i = 0; i < operand<Value>::count; ++i) {                                          \
      const auto x = elementwise::read<Value>(source, i);                                              \
      elementwise::write(result[i], expression);                                                       \
    }                                                                                                  \
    return result;                                                                                     \
  }
SHEAF_UNARY(+, Value, arithmetic, +x)
SHEAF_UNARY(-, Value, arithmetic, -x)
SHEAF_UNARY(~, Value, bitwise, ~x)
SHEAF_UNARY(!, typename operand<Value>::truth, arithmetic, truth<Value>(!is_true(x)))
#undef SHEAF_UNARY

template <class L, class T = std::decay_t<L>, class Value = common_t<T, T>>
using steppable_t =
    std::enable_if_t<arithmetic<element_t<Value>> && !std::is_same_v<element_t<Value>, bool> && receives<L, Value>,
                     Value>;

#define SHEAF_STEP(op, sign)                       \
  template <class L, class Value = steppable_t<L>> \
  constexpr L& operator op(L&& target) {           \
    return target sign## = element_t<Value>(1);    \
  }                                                \
  template <class L, class Value = steppable_t<L>> \
  constexpr Value operator op(L&& target, int) {   \
    const Value old = target;                      \
    op target;                                     \
    return old;                                    \
  }
SHEAF_STEP(++, +)
SHEAF_STEP(--, -)
#undef SHEAF_STEP

}  // namespace sycl::detail::elementwise
