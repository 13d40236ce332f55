// oneAPI's `group_local_memory` and `group_local_memory_for_overwrite`: local memory that a kernel declares for itself.
//
// Each call in each instantiation has an object of its own, which no C++ function can arrange. The plug-in gives each
// call a copy of the function. Without it, the call's source location, which names the instantiation, is the key.
#pragma once

#include <cstdint>
#include <new>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1

#ifdef __SHEAF_PLUGIN__
#define SHEAF_CALL_SITE nullptr
#define SHEAF_CALL_STORAGE(T, site) \
  alignas(T) alignas(16) static thread_local unsigned char storage[sizeof(T)] SHEAF_GROUP_LOCAL
#else
#define SHEAF_CALL_SITE __builtin_source_location()
#define SHEAF_CALL_STORAGE(T, site) void* const storage = sycl::detail::storage_at<T>(site)
#if __cplusplus >= 202002L
#include <source_location>
#else
// The built-in works in C++17 too, but only once it finds this type.
namespace std {  // NOLINT(bugprone-std-namespace-modification)
struct source_location {
  struct __impl {
    const char* _M_file_name;
    const char* _M_function_name;
    unsigned _M_line;
    unsigned _M_column;
  };
};
}  // namespace std
#endif
#endif

namespace sycl::detail {

// A work-group as the argument of one call.
struct group_at_call {
  template <int Dimensions>
  group_at_call(const group<Dimensions>& members, const void* call = SHEAF_CALL_SITE)
      : is_leader(members.leader()), site(call) {}

  bool is_leader;
  const void* site;
};

// The calls that a pack or a macro expands to share a location, so the type is part of the key.
template <class T>
void* storage_at(const void* site) {
  static char type;
  const std::uintptr_t key =
      reinterpret_cast<std::uintptr_t>(site) * 0x9e3779b97f4a7c15U + reinterpret_cast<std::uintptr_t>(&type);
  return __sheaf_group_variable(reinterpret_cast<const void*>(key), sizeof(T), alignof(T) < 16 ? 16 : alignof(T));
}

template <class T>
using local_object = multi_ptr<T, access::address_space::local_space, access::decorated::legacy>;

}  // namespace sycl::detail

namespace sycl::ext::oneapi {

template <class T, class... Arguments>
SHEAF_ANNOTATE("sheaf.per_call")
sycl::detail::local_object<T> group_local_memory(sycl::detail::group_at_call members, Arguments&&... arguments) {
  static_assert(std::is_trivially_destructible_v<T>, "an object in local memory must be trivially destructible");
  SHEAF_CALL_STORAGE(T, members.site);
  void* const address = storage;
  if (members.is_leader) ::new (address) T{static_cast<Arguments&&>(arguments)...};
  __sheaf_group_barrier();
  return static_cast<T*>(address);
}

template <class T>
SHEAF_ANNOTATE("sheaf.per_call")
sycl::detail::local_object<T> group_local_memory_for_overwrite([[maybe_unused]] sycl::detail::group_at_call members) {
  static_assert(std::is_trivially_destructible_v<T>, "an object in local memory must be trivially destructible");
  SHEAF_CALL_STORAGE(T, members.site);
  void* const address = storage;
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (members.is_leader) ::new (address) T;
    __sheaf_group_barrier();
  }
  return static_cast<T*>(address);
}

}  // namespace sycl::ext::oneapi

#undef SHEAF_CALL_STORAGE
