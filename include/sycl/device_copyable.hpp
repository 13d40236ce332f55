// `is_device_copyable`. Sheaf copies closures and buffers bytewise whatever it says, so it only answers programs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sycl {

template <class T>
struct is_device_copyable : std::is_trivially_copyable<T> {};
template <class T>
inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

namespace detail {
template <class... Parts>
using all_device_copyable = std::bool_constant<(is_device_copyable<Parts>::value && ...)>;
}

template <class T>
struct is_device_copyable<const T> : is_device_copyable<T> {};
template <class T>
struct is_device_copyable<volatile T> : is_device_copyable<T> {};
template <class T>
struct is_device_copyable<const volatile T> : is_device_copyable<T> {};
template <class T, std::size_t N>
struct is_device_copyable<std::array<T, N>> : std::bool_constant<N == 0 || is_device_copyable<T>::value> {};
template <class T>
struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <class First, class Second>
struct is_device_copyable<std::pair<First, Second>> : detail::all_device_copyable<First, Second> {};
template <class... Parts>
struct is_device_copyable<std::tuple<Parts...>> : detail::all_device_copyable<Parts...> {};
template <class... Parts>
struct is_device_copyable<std::variant<Parts...>> : detail::all_device_copyable<Parts...> {};

}  // namespace sycl
