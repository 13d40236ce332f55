#include "backends/common/spirv/layout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail::spirv {
namespace {

// The numbers are those of the SPIR-V specification.
bool has_constant(const image_code& code, constant id) {
  constexpr std::size_t header_bytes = 20;
  constexpr std::uint32_t decorate_with_one_operand = 4 << 16 | 71;
  constexpr std::uint32_t specialization_id = 1;
  std::array<std::uint32_t, 4> words{};
  for (std::size_t at = header_bytes; at + sizeof words <= code.size; at += 4 * std::max(words[0] >> 16, 1U)) {
    std::memcpy(words.data(), static_cast<const char*>(code.data) + at, sizeof words);
    if (words[0] == decorate_with_one_operand && words[2] == specialization_id && words[3] == id) return true;
  }
  return false;
}

}  // namespace

std::vector<Specialization> RowFolding::constants_for(const image_code& code) const {
  if (x == 0) return {};
  std::vector<Specialization> constants{{is_one_row_constant, 1}, {local_x_constant, x}, {local_y_constant, y}};
  std::erase_if(constants, [&](Specialization each) { return !has_constant(code, each.id); });
  return constants;
}

launch_shape choose_long_groups(launch_shape range, std::uint32_t compute_units, std::uint64_t max_group_size) {
  // Enough groups remain to even out a kernel whose work-items differ.
  constexpr std::uint64_t groups_per_unit = 16;
  // A whole number of the widest vectors.
  constexpr std::uint64_t granule = 64;
  const auto divide_up = [](std::uint64_t items, std::uint64_t size) { return (items - 1) / size + 1; };
  std::uint64_t room = std::max(range.units() / (groups_per_unit * compute_units), granule);
  room = std::bit_floor(std::min(room, max_group_size));
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t items = range.groups[axis];
    // Equal parts leave fewer work-items idle than a short last one does.
    std::uint64_t local = divide_up(items, divide_up(items, room));
    if (axis == 0) local = std::min(local < granule ? std::bit_ceil(local) : divide_up(local, granule) * granule, room);
    range.local[axis] = static_cast<std::uint32_t>(local);
    range.groups[axis] = divide_up(items, local);
    room /= local;
  }
  return range;
}

Grid::Grid(const launch_shape& shape, std::uint32_t traits)
    : local{shape.local[0], shape.local[1], shape.local[2]},
      groups{shape.groups[0], shape.groups[1], shape.groups[2]},
      local_bytes(std::max<std::size_t>(shape.local_bytes, 1)) {
  if ((traits & uses_sub_groups) != 0 && local[0] % sub_group_size != 0 && local[1] * local[2] != 1) {
    folding = {shape.local[0], shape.local[1]};
    local = {local[0] * local[1] * local[2], 1, 1};
  }
}

}  // namespace sheaf::detail::spirv
