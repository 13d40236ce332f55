// Picks work-groups for free launches, on devices that run everything in groups.
#pragma once

#include <algorithm>
#include <bit>

#include "backends/backend.hpp"

namespace sheaf::detail::backend {

// A shape that already has groups is returned as it is.
inline launch_shape choose_groups(launch_shape shape, const DeviceInfo& device, std::uint32_t max_group_size) {
  if (!shape.is_free()) return shape;
  // Groups of 256 hide latency well. A launch too small to give each compute unit one gets smaller groups.
  std::uint64_t room = std::clamp<std::uint64_t>(std::bit_floor(shape.units() / device.compute_units), 64, 256);
  room = std::min<std::uint64_t>(room, std::bit_floor(max_group_size));
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t items = shape.groups[axis];
    const std::uint64_t local = std::min<std::uint64_t>(std::bit_ceil(std::min(items, room)), device.max_local[axis]);
    shape.local[axis] = static_cast<std::uint32_t>(local);
    shape.groups[axis] = std::min((items - 1) / local + 1, device.max_groups[axis]);
    room /= local;
  }
  return shape;
}

}  // namespace sheaf::detail::backend
