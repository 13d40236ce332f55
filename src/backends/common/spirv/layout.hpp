// How a launch's work-items are laid out for the driver. See abi/spirv.hpp for the kernel's side.
#pragma once

#include <array>
#include <compare>
#include <vector>

#include "abi/spirv.hpp"

namespace sheaf::detail::spirv {

struct Specialization {
  constant id;
  std::uint32_t value;
};

// The width and height of the work-groups that a kernel is to see in one row, or zeros for the driver's own layout.
struct RowFolding {
  std::uint32_t x = 0;
  std::uint32_t y = 0;

  auto operator<=>(const RowFolding&) const = default;

  // The constants that the code is to be built with. Drivers refuse those that it does not have.
  std::vector<Specialization> constants_for(const image_code& code) const;
};

// Picks work-groups for a free launch on a CPU. Its driver runs a group as one loop, and hands groups to threads in
// any order. So only long groups read memory in runs that the processor can fetch ahead of.
launch_shape choose_long_groups(launch_shape range, std::uint32_t compute_units, std::uint64_t max_group_size);

// A grid as the driver gets it.
struct Grid {
  Grid(const launch_shape& shape, std::uint32_t traits);

  RowFolding folding;
  std::array<std::size_t, 3> local;
  std::array<std::size_t, 3> groups;
  std::size_t local_bytes;  // Never zero, which drivers refuse.
};

}  // namespace sheaf::detail::spirv
