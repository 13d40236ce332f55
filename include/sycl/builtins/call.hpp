// Which arguments a built-in function takes, and how it is lifted from numbers to `vec`s, swizzles and `marray`s.
//
// A built-in is one variadic template. Any overload in <cmath> or <algorithm> that fits a call exactly is more
// specialised, so using both namespaces is never ambiguous. Scalars of different types are brought to a common one.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/convert.hpp>
#include <sycl/detail/operand.hpp>

namespace sycl::detail {

template <class T>
struct exactly {
  static T number(T);
};
template <class... T>
struct nearest_of : exactly<T>... {
  using exactly<T>::number...;
  static double number(long double);
};
using nearest = nearest_of<signed char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long,
                           long long, unsigned long long, half, float, double>;

// The number that a scalar argument stands for, or void. Enumerations and proxies count as what they convert to.
template <class T, class = void>
struct promoted_number {
  using type = void;
};
template <class T>
struct promoted_number<T, std::void_t<decltype(nearest::number(std::declval<T>()))>> {
  using type = decltype(nearest::number(std::declval<T>()));
};
template <class T, bool IsNumber = std::is_integral_v<T> || is_narrow_float<T>>
struct number_of : promoted_number<T> {};
template <class T>
struct number_of<T, true> {
  using type = T;
};

template <class T>
constexpr typename number_of<element_t<T>>::type as_number(T& scalar) {
  return static_cast<typename number_of<element_t<T>>::type>(scalar);
}

// For a parameter that deduces nothing, in an overload that only explicit template arguments can choose.
template <class T>
using stated_t = std::enable_if_t<true, T>;

// The widest floating-point type among the numbers, or else their common integer type.
template <class T, class... Rest>
struct common_number {
  using type = T;
};
template <class T, class U, class... Rest>
struct common_number<T, U, Rest...> {
  static auto choose() {
    if constexpr (std::is_void_v<T> || std::is_void_v<U>) {
      return;
    } else if constexpr (is_real<T> != is_real<U>) {
      return std::conditional_t<is_real<T>, T, U>{};
    } else if constexpr (std::is_same_v<T, U>) {
      return T{};
    } else {
      return widened_t<T>{} + widened_t<U>{};
    }
  }
  using type = typename common_number<decltype(choose()), Rest...>::type;
};

// Sets of element types.
enum family : unsigned { reals = 1, integers = 2, numbers = reals | integers };

template <class T>
inline constexpr unsigned family_of = is_real<T>              ? reals
                                      : std::is_integral_v<T> ? integers
                                                              : 0U;

// The types in a call whose arguments are all numbers of one kind, or containers of them.
template <class... Arguments>
struct call {
  using shape = operand<typename widest<Arguments...>::type>;
  static constexpr std::size_t count = shape::count;

  template <class T>
  using with = typename shape::template with<T>;

  using element =
      typename std::conditional_t<count == 0, common_number<typename number_of<element_t<Arguments>>::type...>,
                                  common_number<typename shape::element>>::type;
  using widened = widened_t<element>;
  using single = float;

  // Results.
  using same = with<element>;
  using exponent = with<int>;
  using truth = typename shape::truth;
  using approximate = with<std::conditional_t<is_narrow_float<element>, element, float>>;

  template <class T>
  static constexpr bool fits = operand<T>::count <= 1 ? !std::is_void_v<typename number_of<element_t<T>>::type>
                                                      : std::is_same_v<value_t<T>, same>;
  static constexpr bool is_valid = (fits<Arguments> && ...);
};

template <>
struct call<> {
  using element = void;
  static constexpr bool is_valid = false;
};

template <unsigned Family, std::size_t Arity, class... Arguments>
using call_t = std::enable_if_t<sizeof...(Arguments) == Arity && call<Arguments...>::is_valid &&
                                    (family_of<typename call<Arguments...>::element> & Family) != 0,
                                call<Arguments...>>;

}  // namespace sycl::detail

// Defines the built-in `name`, which applies `function` to each element. `operands` and `result` name members of
// `call`.
#define SHEAF_LIFT(name, function, family, arity, operands, result)                                               \
  template <class... A, class Call = ::sycl::detail::call_t<::sycl::detail::family, arity, A...>>                 \
  typename Call::result name(A... a) {                                                                            \
    using T = typename Call::operands;                                                                            \
    if constexpr (Call::count == 0) {                                                                             \
      return static_cast<typename Call::result>(function(static_cast<T>(::sycl::detail::as_number(a))...));       \
    } else {                                                                                                      \
      return ::sycl::detail::map<typename Call::result>([](auto... x) { return function(static_cast<T>(x)...); }, \
                                                        a...);                                                    \
    }                                                                                                             \
  }

// The usual case: the function has the same name in `detail::scalar`, and computes halves as `float`s.
#define SHEAF_BUILTIN(name, family, arity) SHEAF_LIFT(name, ::sycl::detail::scalar::name, family, arity, widened, same)
