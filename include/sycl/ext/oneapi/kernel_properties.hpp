// oneAPI's properties of kernels and of their launches. A launch takes a list of them before its kernel, and a function
// object may return one from `get(properties_tag)`.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>
#include <sycl/aspect.hpp>
#include <sycl/ext/oneapi/properties.hpp>

#define SYCL_EXT_ONEAPI_KERNEL_PROPERTIES 1
#define SYCL_EXT_ONEAPI_WORK_GROUP_SCRATCH_MEMORY 1

namespace sycl::ext::oneapi::experimental {

struct properties_tag {};

#define SHEAF_LIST_PROPERTY(name, T)                                              \
  struct name##_key {                                                             \
    template <T... Constants>                                                     \
    using value_t = sycl::detail::constant_property<name##_key, T, Constants...>; \
  };                                                                              \
  template <T... Constants>                                                       \
  inline constexpr name##_key::value_t<Constants...> name;
SHEAF_LIST_PROPERTY(work_group_size, std::size_t)
SHEAF_LIST_PROPERTY(work_group_size_hint, std::size_t)
SHEAF_LIST_PROPERTY(max_work_group_size, std::size_t)
SHEAF_LIST_PROPERTY(max_linear_work_group_size, std::size_t)
SHEAF_LIST_PROPERTY(sub_group_size, std::uint32_t)
SHEAF_LIST_PROPERTY(device_has, aspect)
#undef SHEAF_LIST_PROPERTY

// All work-groups of the launch run at once, so that a barrier on the root group can wait for them.
struct use_root_sync_key {
  using value_t = use_root_sync_key;
};
inline constexpr use_root_sync_key use_root_sync;

// Bytes of local memory for each work-group, at `get_work_group_scratch_memory()`.
struct work_group_scratch_size {
  constexpr work_group_scratch_size(std::size_t bytes) : size(bytes) {}

  std::size_t size;
};
using work_group_scratch_size_key = work_group_scratch_size;

inline void* get_work_group_scratch_memory() { return __sheaf_local_memory(); }

}  // namespace sycl::ext::oneapi::experimental
