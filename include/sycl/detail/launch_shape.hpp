// Turns SYCL's index spaces into launch shapes, and rejects those that no device could run.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/detail/command_group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/range.hpp>

namespace sycl::detail {

// Each takes sizes in SYCL's order, and throws errc::nd_range.
SHEAF_API void check_item_count(int dimensions, const std::size_t* sizes);
SHEAF_API sheaf::detail::launch_shape divide_into_groups(int dimensions, const std::size_t* global,
                                                         const std::size_t* local);
SHEAF_API sheaf::detail::launch_shape repeat_group(int dimensions, const std::size_t* groups, const std::size_t* local);

inline constexpr std::uint32_t reduction_group_size = 256;

// The shape of a reduction over `items` work-items: chunks for a device that runs spans, else striding work-groups.
SHEAF_API sheaf::detail::launch_shape reduction_shape(const launch_hints& hints, std::uint64_t items);

template <int Dimensions>
sheaf::detail::launch_shape free_shape(range<Dimensions> extent) {
  if constexpr (Dimensions > 1) check_item_count(Dimensions, &extent[0]);
  sheaf::detail::launch_shape shape;
  for (int d = 0; d < Dimensions; ++d) shape.groups[Dimensions - 1 - d] = extent[d];
  return shape;
}

template <int Dimensions>
sheaf::detail::launch_shape grouped_shape(const nd_range<Dimensions>& space) {
  range<Dimensions> global = space.get_global_range(), local = space.get_local_range();
  return divide_into_groups(Dimensions, &global[0], &local[0]);
}

}  // namespace sycl::detail
