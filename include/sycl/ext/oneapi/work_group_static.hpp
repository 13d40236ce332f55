// oneAPI's `work_group_static`: a variable in local memory, at namespace, class or block scope.
//
// The plug-in knows such a variable by the name of its type, and moves it to local memory. Without the plug-in, the
// variable holds the place of its declaration, which is the key to the work-group's instance.
#pragma once

#include <type_traits>

#include <sycl/ext/oneapi/group_local_memory.hpp>

#define SYCL_EXT_ONEAPI_WORK_GROUP_STATIC 1

namespace sycl::ext::oneapi::experimental {

template <class T>
class work_group_static final {
  static_assert(std::is_trivially_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "a work_group_static's type must be trivially constructible and destructible");

 public:
  work_group_static(const work_group_static&) = delete;
  work_group_static& operator=(const work_group_static&) = delete;

  operator T&() const noexcept { return *address(); }
  T* operator&() const noexcept { return address(); }

  template <class U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to the element.
  const work_group_static& operator=(const T& value) const noexcept {
    *address() = value;
    return *this;
  }

#ifdef __SHEAF_PLUGIN__
  work_group_static() = default;

 private:
  T* address() const noexcept { return __builtin_addressof(value_); }

  alignas(T) alignas(16) mutable T value_;
#else
  constexpr work_group_static(const void* site = SHEAF_CALL_SITE) noexcept : site_(site) {}

 private:
  T* address() const noexcept { return static_cast<T*>(sycl::detail::storage_at<T>(site_)); }

  const void* site_;
#endif
};

}  // namespace sycl::ext::oneapi::experimental
