// The geometric built-ins. Halves are computed as `float`s throughout.
#pragma once

#include <cstddef>

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {
namespace detail {

// The sum of `term` over the elements of the points.
template <class Call, class Term, class... Points>
typename Call::widened sum_over(Term term, const Points&... points) {
  using T = typename Call::widened;
  T sum = term(static_cast<T>(detail::lane(points, 0))...);
  for (std::size_t i = 1; i < Call::count; ++i) sum += term(static_cast<T>(detail::lane(points, i))...);
  return sum;
}

template <class Call, class P>
typename Call::widened squared_length(const P& p) {
  return detail::sum_over<Call>([](auto x) { return x * x; }, p);
}

}  // namespace detail

template <class P, class Q, class Call = detail::call_t<detail::reals, 2, P, Q>>
typename Call::element dot(P p, Q q) {
  return detail::sum_over<Call>([](auto x, auto y) { return x * y; }, p, q);
}

template <class P, class Q, class Call = detail::call_t<detail::reals, 2, P, Q>>
typename Call::same cross(P p, Q q) {
  static_assert(Call::count == 3 || Call::count == 4, "sycl::cross takes points of 3 or 4 elements");
  using T = typename Call::widened;
  typename Call::same result{};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    result[i] = T{p[j]} * T{q[k]} - T{p[k]} * T{q[j]};
  }
  return result;
}

// Each function, and its `fast_` form on the native square root. The zero vector is its own normal.
#define SHEAF_LENGTHS(prefix, root, inverse_root)                                                \
  template <class P, class Call = detail::call_t<detail::reals, 1, P>>                           \
  typename Call::element prefix##length(P p) {                                                   \
    return root(detail::squared_length<Call>(p));                                                \
  }                                                                                              \
  template <class P, class Q, class Call = detail::call_t<detail::reals, 2, P, Q>>               \
  typename Call::element prefix##distance(P p, Q q) {                                            \
    return root(detail::sum_over<Call>([](auto x, auto y) { return (x - y) * (x - y); }, p, q)); \
  }                                                                                              \
  template <class P, class Call = detail::call_t<detail::reals, 1, P>>                           \
  typename Call::same prefix##normalize(P p) {                                                   \
    using T = typename Call::widened;                                                            \
    const T squared = detail::squared_length<Call>(p);                                           \
    const T scale = squared == 0 ? 1 : inverse_root(squared);                                    \
    return detail::map<typename Call::same>([scale](T x) { return x * scale; }, p);              \
  }
SHEAF_LENGTHS(, detail::scalar::sqrt, detail::scalar::rsqrt)
SHEAF_LENGTHS(fast_, __sheaf_native_sqrtf, __sheaf_native_rsqrtf)
#undef SHEAF_LENGTHS

}  // namespace sycl
