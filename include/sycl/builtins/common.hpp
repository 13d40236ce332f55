// The common built-ins: `min`, `max`, `clamp`, interpolation and angles.
#pragma once

#include <type_traits>

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {
namespace detail::scalar {

template <class T>
T min(T x, T y) {
  return y < x ? y : x;
}
template <class T>
T max(T x, T y) {
  return x < y ? y : x;
}

// NaN gives `low`, as `fmin(fmax(x, low), high)` does.
template <class T>
T clamp(T x, T low, T high) {
  return scalar::min(scalar::max(low, x), high);
}

template <class T>
T degrees(T x) {
  return x * static_cast<T>(180 / pi<double>);
}
template <class T>
T radians(T x) {
  return x * static_cast<T>(pi<double> / 180);
}
template <class T>
T mix(T x, T y, T weight) {
  return x + (y - x) * weight;
}
template <class T>
T step(T edge, T x) {
  return x < edge ? 0 : 1;
}

template <class T>
T smoothstep(T low, T high, T x) {
  const T t = scalar::clamp<T>((x - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

template <class T>
T sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0;
}

}  // namespace detail::scalar

SHEAF_BUILTIN(min, numbers, 2)
SHEAF_BUILTIN(max, numbers, 2)
SHEAF_BUILTIN(clamp, numbers, 3)
SHEAF_BUILTIN(degrees, reals, 1)
SHEAF_BUILTIN(radians, reals, 1)
SHEAF_BUILTIN(sign, reals, 1)
SHEAF_BUILTIN(step, reals, 2)
SHEAF_BUILTIN(mix, reals, 3)
SHEAF_LIFT(smoothstep, detail::scalar::smoothstep, reals, 3, element, same)

template <class NonScalar>
auto step(typename NonScalar::value_type edge, const detail::stated_t<NonScalar>& x) {
  return sycl::step(edge, x);
}
template <class NonScalar>
auto smoothstep(typename NonScalar::value_type low, typename NonScalar::value_type high,
                const detail::stated_t<NonScalar>& x) {
  return sycl::smoothstep(low, high, x);
}

// <algorithm>'s templates of these names take any type, so containers need overloads that outrank them.
#define SHEAF_OUTRANK_STD(container, Size)                                                                   \
  template <class T, Size N>                                                                                 \
  container<T, N> min(const container<T, N>& x, const container<T, N>& y) {                                  \
    return detail::map<container<T, N>>(detail::scalar::min<T>, x, y);                                       \
  }                                                                                                          \
  template <class T, Size N>                                                                                 \
  container<T, N> max(const container<T, N>& x, const container<T, N>& y) {                                  \
    return detail::map<container<T, N>>(detail::scalar::max<T>, x, y);                                       \
  }                                                                                                          \
  template <class T, Size N>                                                                                 \
  container<T, N> clamp(const container<T, N>& x, const container<T, N>& low, const container<T, N>& high) { \
    return detail::map<container<T, N>>(detail::scalar::clamp<T>, x, low, high);                             \
  }
SHEAF_OUTRANK_STD(vec, int)
SHEAF_OUTRANK_STD(marray, std::size_t)
#undef SHEAF_OUTRANK_STD

}  // namespace sycl
