// Kernels written straight against the built-ins, which compile far faster than SYCL's.
#pragma once

#include <cstdint>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::test {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class Closure, void (*Body)(const Closure&)>
void run_item(const void* closure) {
  Body(*static_cast<const Closure*>(closure));
}

// The plug-in replaces it.
inline void no_span(const void*, const detail::launch_shape*, u64, u64) { __builtin_trap(); }

template <class Closure, void (*Body)(const Closure&)>
constexpr detail::kernel_record describe(const char* name, bool free, u32 sub_group_size) {
  detail::kernel_record record{};
  record.version = detail::abi_version;
  record.flags = free ? detail::kernel_record::one_item : 0;
  record.closure_size = sizeof(Closure);
  record.closure_alignment = alignof(Closure);
  record.name = name;
  record.item = run_item<Closure, Body>;
  record.span = free ? no_span : nullptr;
  record.required_sub_group_size = sub_group_size;
  return record;
}

inline u32 local_x() { return __sheaf_local_id(0); }
inline u64 global_x() { return __sheaf_group_id(0) * __sheaf_local_size(0) + local_x(); }

}  // namespace sheaf::test

// Defines the record `name`. The body follows, and sees its closure as `k`.
#define SHEAF_TEST_KERNEL(name, Closure, free, sub_group_size)                  \
  static void name##_body(const Closure& k);                                    \
  SHEAF_KERNEL_RECORD sheaf::detail::kernel_record name =                       \
      sheaf::test::describe<Closure, name##_body>(#name, free, sub_group_size); \
  static void name##_body([[maybe_unused]] const Closure& k)
#define GROUP_KERNEL(name, Closure) SHEAF_TEST_KERNEL(name, Closure, false, 0)
#define RANGE_KERNEL(name, Closure) SHEAF_TEST_KERNEL(name, Closure, true, 0)
