// What the kernels of generate_kernels.py work on.
#pragma once

#include <vector>

#include "compiler_cpu/test_kernel.hpp"

namespace sheaf::test {

inline constexpr u32 input_size = 1 << 15;  // More than four times the work-items of a launch.
inline constexpr u32 output_rows = 8;       // Each with a cell for every work-item.
inline constexpr u32 counter_count = 2048;
inline constexpr u32 tile_bytes = 2 * detail::max_group_size * sizeof(u32);

struct Data {
  const u32* in;
  u32* out;
  u8* bytes;  // One for each work-item.
  u32* counters;
  u32 items;
  u32 small[3];  // From 1 to 40.
};

struct Pair {
  u32 key;
  u8 tag;
  float weight;
};

struct Generated {
  const detail::kernel_record* record;
  bool free;
};

extern const std::vector<Generated> generated_kernels;

}  // namespace sheaf::test
