// One view of scalars, `vec`s, swizzles and `marray`s, so that each operator and built-in is written once for all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/half.hpp>

namespace sycl {

template <class DataT, int NumElements>
class vec;
template <class DataT, std::size_t NumElements>
class marray;

namespace detail {

template <class Vec, int... Indexes>
class swizzled;

template <std::size_t Bytes>
using signed_of_size = std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                                          std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;
template <class T>
using bits_of = std::make_unsigned_t<signed_of_size<sizeof(T)>>;

// `count` is 0 for a scalar. `with<U>` has the same shape and elements of type U; `truth` is what a comparison gives.
template <class T>
struct operand {
  static constexpr std::size_t count = 0;
  static constexpr bool is_vec = false;
  using element = T;
  template <class U>
  using with = U;
  using truth = bool;
};

template <class T, int N>
struct operand<vec<T, N>> {
  static constexpr std::size_t count = N;
  static constexpr bool is_vec = true;
  using element = T;
  template <class U>
  using with = vec<U, N>;
  using truth = vec<signed_of_size<sizeof(T)>, N>;
};

template <class Vec, int... Indexes>
struct operand<swizzled<Vec, Indexes...>> : operand<vec<typename Vec::value_type, sizeof...(Indexes)>> {};

template <class T, std::size_t N>
struct operand<marray<T, N>> {
  static constexpr std::size_t count = N;
  static constexpr bool is_vec = false;
  using element = T;
  template <class U>
  using with = marray<U, N>;
  using truth = marray<bool, N>;
};

template <class T>
using element_t = typename operand<T>::element;

// The type that holds the value of a T: for a swizzle, a `vec`.
template <class T>
using value_t = typename operand<T>::template with<element_t<T>>;

// The first operand that has the most elements. It gives a result its shape.
template <class First, class... Rest>
struct widest {
  using type = First;
};
template <class First, class Second, class... Rest>
struct widest<First, Second, Rest...>
    : widest<std::conditional_t<(operand<Second>::count > operand<First>::count), Second, First>, Rest...> {};

// Element `index` of an operand. A scalar or a lone element stands for any index.
template <class T>
constexpr decltype(auto) lane(T& source, [[maybe_unused]] std::size_t index) {
  constexpr std::size_t count = operand<std::remove_cv_t<T>>::count;
  if constexpr (count == 0) {
    return source;
  } else {
    return source[count == 1 ? 0 : index];
  }
}

// The Result whose elements are `function` of the arguments' elements. In a `vec` of integers, true is -1.
template <class Result, class Function, class... Arguments>
constexpr Result map(Function function, const Arguments&... arguments) {
  using element = element_t<Result>;
  constexpr std::size_t count = operand<Result>::count;
  Result result{};
  for (std::size_t i = 0; i < (count == 0 ? 1 : count); ++i) {
    const auto value = function(detail::lane(arguments, i)...);
    if constexpr (operand<Result>::is_vec && std::is_same_v<decltype(value), const bool>) {
      result[i] = static_cast<element>(value ? -1 : 0);
    } else {
      detail::lane(result, i) = static_cast<element>(value);
    }
  }
  return result;
}

// How many elements of type T an argument gives to a constructor, or 0 if it cannot be one.
template <class T, bool IsVec, class Argument>
inline constexpr std::size_t elements_from =
    operand<Argument>::count > 0 && operand<Argument>::is_vec == IsVec&& std::is_same_v<element_t<Argument>, T>
        ? operand<Argument>::count
        : std::size_t{std::is_convertible_v<Argument, T>};

template <class T, std::size_t Count, bool IsVec, class... Arguments>
inline constexpr bool fills =
    ((elements_from<T, IsVec, Arguments> > 0) && ...) && (elements_from<T, IsVec, Arguments> + ... + 0) == Count;

// Writes a constructor's argument at `out`, and moves `out` past it.
template <bool IsVec, class T, class Argument>
constexpr void append(T*& out, const Argument& argument) {
  if constexpr (elements_from<T, IsVec, Argument> == 1) {
    *out++ = static_cast<T>(argument);
  } else {
    for (std::size_t i = 0; i < operand<Argument>::count; ++i) *out++ = argument[i];
  }
}

// What a `vec`, swizzle or `marray` converts to: its element if it has just one, else a type that nothing takes.
struct no_conversion {};
template <class T, std::size_t Count>
using lone_element_t = std::conditional_t<Count == 1, T, no_conversion>;

}  // namespace detail
}  // namespace sycl
