// Kernels whose vector code depends on the size of the launch. They are declared in corner_cases.hpp.
#include "corner_cases.hpp"

namespace sheaf::test {
namespace {

u64 global_id(unsigned axis) { return __sheaf_group_id(axis) * __sheaf_local_size(axis) + __sheaf_local_id(axis); }

}  // namespace

GROUP_KERNEL(signed_index, Arrays) { k.out<u8>()[static_cast<int>(global_x() + k.number)] = local_x() + 1; }

GROUP_KERNEL(unsigned_index, Arrays) { k.out<u8>()[static_cast<u32>(global_x()) + 5] = local_x() + 1; }

GROUP_KERNEL(pitched_index, Arrays) {
  k.out<u8>()[static_cast<u32>(__sheaf_group_id(0)) * k.number + __sheaf_local_id(0)] = local_x() + 1;
}

// LLVM extends the offset with zeros, and has 2^32 - 2 for the constant. Only in a vector can lanes read before any
// writes.
GROUP_KERNEL(backward_indices, Arrays) {
  u32* middle = k.out<u32>() + 64;
  const u32 before = middle[static_cast<int>(global_x() + static_cast<int>(k.number))];
  middle[global_x()] = before + middle[static_cast<int>(global_x() - 2)] + 1;
}

GROUP_KERNEL(long_comparisons, Arrays) {
  const u64 index = k.in<u64>()[0] + global_x(), bound = k.in<u64>()[1];
  const bool is_less = static_cast<std::int64_t>(index) < static_cast<std::int64_t>(bound);
  k.out<u32>()[global_x()] = (index < bound ? 1 : 0) + (is_less ? 2 : 0) + (index == bound ? 4 : 0);
}

GROUP_KERNEL(streamed_rows, Arrays) {
  const u64 x = global_id(0), place = global_id(1) * k.number + x;
  if (x < k.number) k.out<u32>()[place] = k.in<u32>()[place] * 3;
}

RANGE_KERNEL(streamed_doubles, Arrays) { k.out<double>()[global_x() + k.number] = k.in<u32>()[global_x()]; }

}  // namespace sheaf::test
