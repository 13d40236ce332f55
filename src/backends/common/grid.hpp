// Picks work-groups for free launches, on devices that run everything in groups.
#pragma once

#include <algorithm>
#include <bit>

#include "backends/api/backend.hpp"
#include "support/error.hpp"

namespace sheaf::detail::backend {

// A shape that already has groups is returned as it is.
inline launch_shape choose_groups(launch_shape shape, const Capabilities& device, std::uint32_t max_group_size) {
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

// Starting a work-group costs about as much as a small kernel does, so in a large launch a work-item takes several
// elements. Enough groups remain to fill the device eight times, which keeps an uneven kernel's tail short.
inline std::uint64_t elements_per_item(const launch_shape& shape, const Capabilities& device) {
  constexpr std::uint64_t groups_per_unit = 8, fillings = 8, most = 4;
  return std::clamp<std::uint64_t>(shape.units() / (fillings * groups_per_unit * device.compute_units), 1, most);
}

inline bool covers(const launch_shape& grid, const launch_shape& range) {
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.groups[axis] <= (range.groups[axis] - 1) / grid.local[axis]) return false;
  }
  return true;
}

// Calls `launch(shape)` for as long as it returns true: once, or for each part of a `one_item` kernel's range if no
// grid of the device holds it whole. The closure says where the part starts, so `launch` has to take a copy of it.
template <class Launch>
void for_each_grid(const Operation& operation, const Capabilities& device, Launch launch) {
  const kernel_record& kernel = operation.function->record;
  launch_shape shape = choose_groups(operation.shape, device, operation.function->max_group_size);
  const std::uint32_t flags = kernel.flags;
  if ((flags & kernel_record::one_item) == 0) return void(launch(shape));
  if ((operation.function->traits & image_code::strides) == 0) {
    if (covers(shape, operation.shape)) return void(launch(shape));
    throw Error(Fault::launch_shape,
                describe(kernel) + " was launched over a range that " + device.name + " cannot hold");
  }

  // A failed `assert` names the work-item by its place in the grid.
  if ((flags & kernel_record::may_assert) == 0)
    shape.groups[0] = (shape.groups[0] - 1) / elements_per_item(shape, device) + 1;
  const std::uint64_t* items = operation.shape.groups;
  const auto covered = [&](int axis) { return shape.groups[axis] * shape.local[axis]; };
  const std::uint64_t step[3] = {0, covered(1), covered(2)};
  auto* origin = static_cast<std::uint64_t*>(operation.closure);
  const auto start = [&](int axis, std::uint64_t first) {
    if (step[axis] >= items[axis]) return;
    origin[axis] = first;
    shape.groups[axis] = (std::min(step[axis], items[axis] - first) - 1) / shape.local[axis] + 1;
  };
  for (std::uint64_t z = 0; z < items[2]; z += step[2]) {
    start(2, z);
    for (std::uint64_t y = 0; y < items[1]; y += step[1]) {
      start(1, y);
      if (!launch(shape)) return;
    }
  }
}

}  // namespace sheaf::detail::backend
