// The math built-ins, with their `native` and `half_precision` forms.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {

#define SHEAF_UNARY(name, ...) SHEAF_BUILTIN(name, reals, 1)
#define SHEAF_BINARY(name, ...) SHEAF_BUILTIN(name, reals, 2)
SHEAF_UNARY_MATH(SHEAF_UNARY)
SHEAF_BINARY_MATH(SHEAF_BINARY)
#undef SHEAF_BINARY
#undef SHEAF_UNARY

SHEAF_BUILTIN(acospi, reals, 1)
SHEAF_BUILTIN(asinpi, reals, 1)
SHEAF_BUILTIN(atanpi, reals, 1)
SHEAF_BUILTIN(tanpi, reals, 1)
SHEAF_BUILTIN(atan2pi, reals, 2)
SHEAF_BUILTIN(maxmag, reals, 2)
SHEAF_BUILTIN(minmag, reals, 2)
SHEAF_BUILTIN(powr, reals, 2)
SHEAF_BUILTIN(mad, reals, 3)
SHEAF_LIFT(ilogb, detail::scalar::ilogb, reals, 1, widened, exponent)
SHEAF_LIFT(nextafter, detail::scalar::nextafter, reals, 2, element, same)
SHEAF_LIFT(fma, detail::scalar::fma, reals, 3, element, same)

// The functions of a real number and an integer. The integer is a pack only to rank these below <cmath>'s.
#define SHEAF_WITH_INTEGER(name)                                                                                \
  template <class X, class... N, class Call = detail::call_t<detail::reals, 1, X>,                              \
            class = detail::call_t<detail::numbers, 1, N...>>                                                   \
  typename Call::same name(X x, N... n) {                                                                       \
    return detail::map<typename Call::same>(                                                                    \
        [](typename Call::widened real, int integer) { return detail::scalar::name(real, integer); }, x, n...); \
  }
SHEAF_WITH_INTEGER(ldexp)
SHEAF_WITH_INTEGER(pown)
SHEAF_WITH_INTEGER(rootn)
#undef SHEAF_WITH_INTEGER

namespace detail {

// Like `map`, for a function that leaves a Second in its last parameter. Those go to `second`.
template <class Call, class Second, class Target, class Function, class... Arguments>
typename Call::same map_two(Target& second, Function function, const Arguments&... arguments) {
  using element = typename Call::element;
  typename Call::same result{};
  for (std::size_t i = 0; i < (Call::count == 0 ? 1 : Call::count); ++i) {
    Second other{};
    detail::lane(result, i) = function(static_cast<element>(detail::lane(arguments, i))..., other);
    detail::lane(second, i) = other;
  }
  return result;
}

}  // namespace detail

// For a scalar, the one template argument that a call may state is the pointer's type.
#define SHEAF_WITH_POINTER(name, Second)                                                            \
  template <class X, class Pointer, class Call = detail::call_t<detail::reals, 1, X>>               \
  typename Call::same name(X x, Pointer second) {                                                   \
    return detail::map_two<Call, Second>(*second, detail::scalar::name<typename Call::element>, x); \
  }                                                                                                 \
  template <class Pointer, class X, class = decltype(*std::declval<Pointer>())>                     \
  auto name(X x, detail::stated_t<Pointer> second) {                                                \
    return sycl::name(x, second);                                                                   \
  }
SHEAF_WITH_POINTER(fract, typename Call::element)
SHEAF_WITH_POINTER(modf, typename Call::element)
SHEAF_WITH_POINTER(sincos, typename Call::element)
SHEAF_WITH_POINTER(frexp, int)
SHEAF_WITH_POINTER(lgamma_r, int)
#undef SHEAF_WITH_POINTER

template <class X, class Y, class Pointer, class Call = detail::call_t<detail::reals, 2, X, Y>>
typename Call::same remquo(X x, Y y, Pointer quotient) {
  return detail::map_two<Call, int>(*quotient, detail::scalar::remquo<typename Call::element>, x, y);
}
template <class Pointer, class X, class Y, class = decltype(*std::declval<Pointer>())>
auto remquo(X x, Y y, detail::stated_t<Pointer> quotient) {
  return sycl::remquo(x, y, quotient);
}

// A quiet NaN as wide as the code, which becomes its payload.
template <class Code, class Call = detail::call_t<detail::integers, 1, Code>>
auto nan(Code code) {
  constexpr std::size_t bytes = sizeof(typename Call::element);
  using real = std::conditional_t<bytes == 2, half, std::conditional_t<bytes == 4, float, double>>;
  using bits = detail::bits_of<real>;
  return detail::map<typename Call::template with<real>>(
      [](bits payload) {
        return sycl::bit_cast<real>(
            static_cast<bits>(payload | sycl::bit_cast<bits>(std::numeric_limits<real>::quiet_NaN())));
      },
      code);
}

// These have only `float` forms, so any number converts.
// clang-format off
#define SHEAF_APPROXIMATE_MATH(X)                                                                    \
  X(cos, 1) X(divide, 2) X(exp, 1) X(exp10, 1) X(exp2, 1) X(log, 1) X(log10, 1) X(log2, 1) X(powr, 2) \
  X(recip, 1) X(rsqrt, 1) X(sin, 1) X(sqrt, 1) X(tan, 1) X(tanh, 1)
// clang-format on

namespace native {
#define SHEAF_NATIVE(name, arity) SHEAF_LIFT(name, __sheaf_native_##name##f, numbers, arity, single, approximate)
SHEAF_APPROXIMATE_MATH(SHEAF_NATIVE)
#undef SHEAF_NATIVE
}  // namespace native

// Ten bits of accuracy over the whole domain: the native functions where every device gives that, else the full ones.
namespace half_precision {
using native::divide;
using native::recip;
#define SHEAF_FULL(name, arity) SHEAF_LIFT(name, detail::scalar::name, numbers, arity, single, approximate)
SHEAF_FULL(cos, 1)
SHEAF_FULL(sin, 1)
SHEAF_FULL(tan, 1)
SHEAF_FULL(log, 1)
SHEAF_FULL(log2, 1)
SHEAF_FULL(log10, 1)
SHEAF_FULL(powr, 2)
#undef SHEAF_FULL
using native::exp;
using native::exp10;
using native::exp2;
using native::rsqrt;
using native::sqrt;
}  // namespace half_precision

#undef SHEAF_APPROXIMATE_MATH

}  // namespace sycl
