// The built-ins in SYCL's terms: dimensions, of which the last varies fastest, in place of axes.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>
#include <sycl/id.hpp>
#include <sycl/range.hpp>

// For loops that are shaped for a GPU, which g++ never compiles for.
#ifdef __clang__
#define SHEAF_PRAGMA(text) _Pragma(#text)
#define SHEAF_UNROLL(count) SHEAF_PRAGMA(unroll(count))
#else
#define SHEAF_UNROLL(count)
#endif

namespace sycl::detail {

// Folds to a constant. Without the plug-in it is one from the start, and code for GPUs costs no compile time.
#ifdef __SHEAF_PLUGIN__
inline constexpr bool has_plugin = true;
inline bool on_gpu() noexcept { return __sheaf_target() >= sheaf::detail::target::nvptx; }
#else
inline constexpr bool has_plugin = false;
constexpr bool on_gpu() noexcept { return false; }
#endif

// The `range` or `id` that holds `query(axis)`. Each call has a literal axis, so that the plug-in sees which.
template <class Index, auto query>
Index query_axes() noexcept {
  if constexpr (Index::dimensions == 1) {
    return Index(query(0));
  } else if constexpr (Index::dimensions == 2) {
    return Index(query(1), query(0));
  } else {
    return Index(query(2), query(1), query(0));
  }
}

template <int Dimensions>
struct work_item {
  static id<Dimensions> group_id() noexcept { return query_axes<id<Dimensions>, __sheaf_group_id>(); }
  static id<Dimensions> local_id() noexcept { return query_axes<id<Dimensions>, __sheaf_local_id>(); }
  static range<Dimensions> group_range() noexcept { return query_axes<range<Dimensions>, __sheaf_group_count>(); }
  static range<Dimensions> local_range() noexcept { return query_axes<range<Dimensions>, __sheaf_local_size>(); }

  static id<Dimensions> global_id() noexcept {
    const id<Dimensions> group = group_id(), local = local_id();
    const range<Dimensions> size = local_range();
    return make_index<id<Dimensions>>([&](int d) { return group[d] * size[d] + local[d]; });
  }
  static range<Dimensions> global_range() noexcept {
    const range<Dimensions> groups = group_range(), size = local_range();
    return make_index<range<Dimensions>>([&](int d) { return groups[d] * size[d]; });
  }
};

}  // namespace sycl::detail
