// oneAPI's `group_local_memory` and `group_local_memory_for_overwrite`: local memory that a kernel declares for itself.
//
// Each call in the source must have memory of its own, which no C++17 function can arrange. So the two names are
// macros for members of a class that is numbered by the place of the call.
#pragma once

#include <new>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1

namespace sycl::ext::oneapi {
namespace {  // The numbers start again in each translation unit.

template <int Site>
struct __local_memory_site {
  template <class T>
  using pointer = multi_ptr<T, access::address_space::local_space, access::decorated::legacy>;

  template <class T, int Dimensions, class... Arguments>
  static pointer<T> make(const group<Dimensions>& members, Arguments&&... arguments) {
    if (members.leader()) ::new (storage<T>()) T{static_cast<Arguments&&>(arguments)...};
    group_barrier(members);
    return static_cast<T*>(storage<T>());
  }

  template <class T, int Dimensions>
  static pointer<T> make_for_overwrite([[maybe_unused]] const group<Dimensions>& members) {
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      if (members.leader()) ::new (storage<T>()) T;
      group_barrier(members);
    }
    return static_cast<T*>(storage<T>());
  }

  template <class T>
  static void* storage() {
    static_assert(std::is_trivially_destructible_v<T>, "an object in local memory must be trivially destructible");
    alignas(T) alignas(16) static thread_local unsigned char bytes[sizeof(T)] SHEAF_GROUP_LOCAL;
    return bytes;
  }
};

}  // namespace
}  // namespace sycl::ext::oneapi

#define group_local_memory __local_memory_site<__COUNTER__>::make
#define group_local_memory_for_overwrite __local_memory_site<__COUNTER__>::make_for_overwrite
