// oneAPI's `device_global`: a variable with one instance for each device and context.
//
// The host's object only names the variable and holds its first value. It has no link to a queue or a context.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_ONEAPI_DEVICE_GLOBAL 1

namespace sycl::ext::oneapi::experimental {

// The properties promise things that Sheaf has no use for, so they only have to be spelt.
enum class host_access_enum { read, write, read_write, none };

struct device_image_scope_key {};
template <host_access_enum Access>
struct host_access_key {};

inline constexpr device_image_scope_key device_image_scope;
template <host_access_enum Access>
inline constexpr host_access_key<Access> host_access;
inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;

template <class T, class Properties = empty_properties_t>
class device_global {
  static_assert(std::is_trivially_destructible_v<T>, "a device_global's type must be trivially destructible");

  // A list such as {0.5, 1} may narrow to the element type, as it would for a plain array.
  using scalar = std::remove_all_extents_t<T>;
  template <class U>
  using initializer =
      std::conditional_t<std::is_arithmetic_v<U> && std::is_arithmetic_v<scalar>, std::remove_cv_t<scalar>, const U&>;

 public:
  using element_type = std::remove_extent_t<T>;

  constexpr device_global() : initial_{} {}
  template <class First, class... Rest, std::enable_if_t<!std::is_same_v<First, device_global>, int> = 0>
  constexpr explicit device_global(const First& first, const Rest&... rest)
      : initial_{static_cast<initializer<First>>(first), static_cast<initializer<Rest>>(rest)...} {}
  device_global(const device_global&) = delete;
  device_global& operator=(const device_global&) = delete;

  // These are for kernels.

  T& get() noexcept { return *static_cast<T*>(__sheaf_global_address(this, sizeof(T))); }
  const T& get() const noexcept { return *static_cast<const T*>(__sheaf_global_address(this, sizeof(T))); }
  operator T&() noexcept { return get(); }
  operator const T&() const noexcept { return get(); }

  device_global& operator=(const T& value) noexcept { return get() = value, *this; }

  template <class U = T>
  auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U&>()[index]) {
    return get()[index];
  }
  template <class U = T>
  auto operator[](std::ptrdiff_t index) const noexcept -> decltype(std::declval<const U&>()[index]) {
    return get()[index];
  }

  T& operator->() noexcept { return get(); }
  const T& operator->() const noexcept { return get(); }

  template <access::decorated Decorated>
  auto get_multi_ptr() noexcept {
    return multi_ptr<T, access::address_space::global_space, Decorated>(&get());
  }
  template <access::decorated Decorated>
  auto get_multi_ptr() const noexcept {
    return multi_ptr<const T, access::address_space::global_space, Decorated>(&get());
  }

 private:
  // As it is mutable, the object is never a constant, of which the device pass would have a copy at another address.
  [[maybe_unused]] mutable std::remove_const_t<T> initial_;
};

}  // namespace sycl::ext::oneapi::experimental
