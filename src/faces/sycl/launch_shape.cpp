// Checks index spaces, and picks the shapes of their launches.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include <sycl/detail/command_group.hpp>
#include <sycl/detail/launch_shape.hpp>
#include <sycl/exception.hpp>

#include "faces/sycl/bridge.hpp"

namespace sycl::detail {
namespace {

using sheaf::detail::launch_shape;
using Sizes = std::span<const std::size_t>;

bool is_empty(Sizes sizes) { return std::ranges::find(sizes, 0) != sizes.end(); }

bool product_exceeds(Sizes sizes, std::size_t limit) {
  std::size_t product = 1;
  bool overflowed = false;
  for (const std::size_t size : sizes) overflowed |= __builtin_mul_overflow(product, size, &product);
  return (overflowed || product > limit) && !is_empty(sizes);
}

launch_shape no_groups() { return {.groups = {0, 1, 1}, .local = {1, 1, 1}}; }

}  // namespace

void check_item_count(int dimensions, const std::size_t* sizes) {
  const Sizes all(sizes, dimensions);
  if (product_exceeds(all, std::numeric_limits<std::size_t>::max())) {
    fail(errc::nd_range, "the range " + spelt(all) + " has more elements than a size_t can count");
  }
}

launch_shape repeat_group(int dimensions, const std::size_t* groups, const std::size_t* local) {
  if (is_empty(Sizes(groups, dimensions))) return no_groups();
  const Sizes size(local, dimensions);
  if (is_empty(size)) fail(errc::nd_range, "the local range " + spelt(size) + " is empty, but the global one is not");
  if (product_exceeds(size, std::numeric_limits<std::uint32_t>::max())) {
    fail(errc::nd_range, "the local range " + spelt(size) + " is larger than any device's work-groups");
  }
  check_item_count(dimensions, groups);

  launch_shape shape{.local = {1, 1, 1}};
  for (int d = 0; d < dimensions; ++d) {
    shape.groups[dimensions - 1 - d] = groups[d];
    shape.local[dimensions - 1 - d] = static_cast<std::uint32_t>(local[d]);
  }
  return shape;
}

launch_shape divide_into_groups(int dimensions, const std::size_t* global, const std::size_t* local) {
  if (is_empty(Sizes(global, dimensions))) return no_groups();
  check_item_count(dimensions, global);
  std::size_t groups[3] = {1, 1, 1};
  for (int d = 0; d < dimensions; ++d) {
    if (local[d] == 0) continue;  // Reported below.
    if (global[d] % local[d] != 0) {
      fail(errc::nd_range, "the local range " + spelt(Sizes(local, dimensions)) + " does not divide the global range " +
                               spelt(Sizes(global, dimensions)));
    }
    groups[d] = global[d] / local[d];
  }
  return repeat_group(dimensions, groups, local);
}

launch_shape reduction_shape(const launch_hints& hints, std::uint64_t items) {
  // On a CPU that many chunks balance the load; on a GPU that many groups fill a compute unit.
  constexpr std::uint64_t blocks_per_unit = 8;
  const std::uint32_t size = hints.runs_spans ? 1 : std::min(hints.max_group_size, reduction_group_size);
  const std::uint64_t blocks =
      std::clamp<std::uint64_t>(items / size + (items % size != 0), 1, blocks_per_unit * hints.compute_units);
  return {.groups = {blocks, 1, 1}, .local = {size, 1, 1}};
}

}  // namespace sycl::detail
