// Arithmetic on one element, as NumPy defines it: integers wrap, and NaN wins a maximum.
#pragma once

#include <sheaf/detail/builtins.hpp>

#include "kernels/kernels.hpp"

namespace sheaf::python::kernels {

// A constant in each version of a kernel.
inline bool on_gpu() { return __sheaf_target() >= detail::target::nvptx; }

// The type in which an integer's arithmetic wraps.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
T add(T x, T y) {
  if constexpr (is_complex_type<T>) {
    return {x.real + y.real, x.imag + y.imag};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<Wrapping<T>>(x) + static_cast<Wrapping<T>>(y));
  } else {
    return x + y;
  }
}

template <class T>
T negative(T x) {
  if constexpr (is_complex_type<T>) {
    return {-x.real, -x.imag};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(-static_cast<Wrapping<T>>(x));
  } else {
    return -x;
  }
}

template <class T>
T multiply(T x, T y) {
  if constexpr (is_complex_type<T>) {
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<Wrapping<T>>(x) * static_cast<Wrapping<T>>(y));
  } else {
    return x * y;
  }
}

template <class T>
bool is_nan(T x) {
  if constexpr (std::is_integral_v<T>) {
    return false;
  } else {
    return __builtin_isnan(x);
  }
}

template <class T>
T maximum(T x, T y) {
  return x > y || is_nan(x) ? x : y;
}

template <class T>
T minimum(T x, T y) {
  return x < y || is_nan(x) ? x : y;
}

template <class T>
T from_element(const Element& element) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), element.bytes, sizeof value);
  return value;
}

}  // namespace sheaf::python::kernels
