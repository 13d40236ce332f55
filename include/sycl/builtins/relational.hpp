// The relational built-ins. In a `vec`, an element is true when its top bit is set.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>

#include <sycl/bit_cast.hpp>
#include <sycl/builtins/call.hpp>

namespace sycl {
namespace detail::scalar {

template <class T>
bool top_bit(T x) {
  return sycl::bit_cast<signed_of_size<sizeof(T)>>(x) < 0;
}

template <class T>
T bitselect(T x, T y, T mask) {
  using bits = bits_of<T>;
  const auto from_y = sycl::bit_cast<bits>(mask);
  return sycl::bit_cast<T>(static_cast<bits>((sycl::bit_cast<bits>(x) & ~from_y) | (sycl::bit_cast<bits>(y) & from_y)));
}

template <class T>
bool is_normal(T x) {
  const auto magnitude = std::fabs(widened_t<T>{x});
  return magnitude >= std::numeric_limits<T>::min() && magnitude <= std::numeric_limits<T>::max();
}

template <class Call, class X>
std::size_t count_true(const X& x) {
  using T = typename Call::element;
  std::size_t total = 0;
  for (std::size_t i = 0; i < (Call::count == 0 ? 1 : Call::count); ++i) {
    const auto element = static_cast<T>(detail::lane(x, i));
    total += std::is_same_v<T, bool> ? element != 0 : top_bit(element);
  }
  return total;
}

}  // namespace detail::scalar

#define SHEAF_COMPARISON(name, holds) \
  namespace detail::scalar {          \
  template <class T>                  \
  bool name(T x, T y) {               \
    return holds;                     \
  }                                   \
  }                                   \
  SHEAF_LIFT(name, detail::scalar::name, reals, 2, widened, truth)
SHEAF_COMPARISON(isequal, x == y)
SHEAF_COMPARISON(isnotequal, x != y)
SHEAF_COMPARISON(isgreater, x > y)
SHEAF_COMPARISON(isgreaterequal, x >= y)
SHEAF_COMPARISON(isless, x < y)
SHEAF_COMPARISON(islessequal, x <= y)
SHEAF_COMPARISON(islessgreater, x<y || x> y)
SHEAF_COMPARISON(isordered, !std::isunordered(x, y))
SHEAF_COMPARISON(isunordered, std::isunordered(x, y))
#undef SHEAF_COMPARISON

SHEAF_LIFT(isfinite, std::isfinite, reals, 1, widened, truth)
SHEAF_LIFT(isinf, std::isinf, reals, 1, widened, truth)
SHEAF_LIFT(isnan, std::isnan, reals, 1, widened, truth)
SHEAF_LIFT(isnormal, detail::scalar::is_normal, reals, 1, element, truth)
SHEAF_LIFT(signbit, detail::scalar::top_bit, reals, 1, element, truth)
SHEAF_LIFT(bitselect, detail::scalar::bitselect, numbers, 3, element, same)

template <class X, class Call = detail::call_t<detail::integers, 1, X>>
std::conditional_t<Call::shape::is_vec, int, bool> any(X x) {
  return detail::scalar::count_true<Call>(x) > 0;
}

template <class X, class Call = detail::call_t<detail::integers, 1, X>>
std::conditional_t<Call::shape::is_vec, int, bool> all(X x) {
  return detail::scalar::count_true<Call>(x) == (Call::count == 0 ? 1 : Call::count);
}

// `y` where the condition holds, else `x`.
template <class X, class Y, class Condition, class Call = detail::call_t<detail::numbers, 2, X, Y>,
          class Test = detail::call_t<detail::integers, 1, Condition>>
typename Call::same select(X x, Y y, Condition condition) {
  using T = typename Call::element;
  return detail::map<typename Call::same>(
      [](T otherwise, T chosen, typename Test::element test) {
        const bool by_top_bit = Test::shape::is_vec && !std::is_same_v<decltype(test), bool>;
        return (by_top_bit ? detail::scalar::top_bit(test) : test != 0) ? chosen : otherwise;
      },
      x, y, condition);
}

}  // namespace sycl
