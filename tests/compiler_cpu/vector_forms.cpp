// Kernels that each get a particular form of vector code. They are declared in corner_cases.hpp.
#include <cassert>

#include <sheaf/detail/device_math.hpp>

#include "corner_cases.hpp"

namespace sheaf::test {
namespace {

u32* cells() { return static_cast<u32*>(__sheaf_local_memory()); }
u64 global_id(unsigned axis) { return __sheaf_group_id(axis) * __sheaf_local_size(axis) + __sheaf_local_id(axis); }
u64 global_size(unsigned axis) { return __sheaf_group_count(axis) * __sheaf_local_size(axis); }

void await(const u32* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) {
  }
}

struct Record {
  u32 fields[4];
};

}  // namespace

GROUP_KERNEL(along_y, Arrays) {
  const u64 i = __sheaf_group_id(0) * __sheaf_local_size(1) + __sheaf_local_id(1);
  k.out<u32>()[i] = i * 3 + __sheaf_local_size(0);
}

GROUP_KERNEL(along_z_with_barrier, Arrays) {
  const u32 me = __sheaf_local_id(2), size = __sheaf_local_size(2);
  const u32 kept = k.out<u32>()[me] + me;
  cells()[me] = me * 10;
  __sheaf_group_barrier();
  k.out<u32>()[me] = cells()[size - 1 - me] + kept;
}

RANGE_KERNEL(by_columns, Arrays) {
  const u64 x = __sheaf_group_id(0), y = __sheaf_group_id(1), z = __sheaf_group_id(2);
  k.out<u32>()[(z * __sheaf_group_count(0) + x) * __sheaf_group_count(1) + y] += x + 1000 * y + 1000000 * z;
}

RANGE_KERNEL(by_rows, Arrays) {
  const u64 x = __sheaf_group_id(0), y = __sheaf_group_id(1), z = __sheaf_group_id(2);
  k.out<u32>()[(z * __sheaf_group_count(1) + y) * __sheaf_group_count(0) + x] += x + 1000 * y + 1000000 * z;
}

GROUP_KERNEL(group_rows, Arrays) {
  k.out<u32>()[global_id(1) * global_size(0) + global_x()] += global_x() + 1000 * global_id(1);
}

// Some work-items sit out, and the mask takes the others' records out of their row.
GROUP_KERNEL(swapped_records, Arrays) {
  Record *kept = reinterpret_cast<Record*>(cells()), *out = k.out<Record>();
  const u32 me = local_x(), size = __sheaf_local_size(0);
  kept[me] = k.in<Record>()[me & k.number];
  out[size + me] = k.in<Record>()[me];
  __sheaf_group_barrier();
  if (me % 29 == 28) return;
  const Record first = kept[me];
  out[me] = out[size + me];
  out[size + me] = first;
}

GROUP_KERNEL(turned_records, Arrays) {
  const Record given = k.in<Record>()[global_x()];
  k.out<Record>()[global_x()] = {{given.fields[1], given.fields[0], given.fields[2], given.fields[3]}};
}

// Each lane offers the values in its row that are not zero.
GROUP_KERNEL(shuffles_in_different_rounds, Arrays) {
  const u32 me = local_x() + __sheaf_local_size(0) * __sheaf_local_id(1);
  u32 sum = 0;
  for (u32 round = 0, offered = 0; offered < k.number; ++round) {
    const u32 value = k.in<u32>()[me * 8 + round];
    if (value == 0) continue;
    sum += __sheaf_shuffle(~0U, value, me % 32 ^ 1);
    ++offered;
  }
  k.out<u32>()[me] = sum;
}

GROUP_KERNEL(guarded_twice, Arrays) {
  const u32 i = global_x();
  if (i >= k.number) return;
  if (k.in<u32>()[i] == 0) return;
  k.out<u32>()[i] += k.in<u32>()[i];
}

GROUP_KERNEL(narrow_sums, Arrays) {
  const u64 i = global_x();
  if (i < k.number) k.out<unsigned char>()[i] = k.in<unsigned char>()[i] + k.in<unsigned char>()[i + 1];
}

GROUP_KERNEL(column_assert, Arrays) { assert(__sheaf_local_id(1) != k.number); }

// The first `number` return at once, and the others take turns at a cell, under a guard that those would pass.
GROUP_KERNEL(leavers, Arrays) {
  const u32 me = local_x();
  if (me < k.number) return;
  for (u32 limit = 1; limit <= 64; limit *= 2) {
    __sheaf_group_barrier();
    if (me < limit) k.out<u32>()[me] += 1;
  }
  __sheaf_group_barrier();
  k.out<u32>()[me] += 100;
}

// The flag is set only after the place where a barrier may be added.
GROUP_KERNEL(late_flag, Arrays) {
  u32* out = k.out<u32>();
  out[1 + local_x()] = __sheaf_shuffle(~0U, local_x(), 1);
  if (local_x() == 0) await(out);
  if (local_x() == k.number) __atomic_store_n(out, 7, __ATOMIC_RELEASE);
}

// A barrier between the two waits would never be reached.
GROUP_KERNEL(chained_flags, Arrays) {
  u32* flags = k.out<u32>();
  if (local_x() == 0) await(flags + 1);
  flags[2 + local_x()] = 1;
  if (local_x() == k.number) __atomic_store_n(flags, 1, __ATOMIC_RELEASE);
  if (local_x() == k.number + 1) await(flags);
  if (local_x() == k.number + 1) __atomic_store_n(flags + 1, 1, __ATOMIC_RELEASE);
}

// With a step of zero the first work-item waits for the last.
GROUP_KERNEL(tickets, Arrays) {
  u32* out = k.out<u32>();
  if (local_x() == 0) {
    while (__atomic_fetch_add(out, k.number, __ATOMIC_RELAXED) < 50) {
    }
  } else if (local_x() == 39) {
    __atomic_fetch_add(out + (k.number == 0 ? 0 : 1), 50, __ATOMIC_RELAXED);
  }
}

// Only those below `number` get fibers, and each waits for the next.
GROUP_KERNEL(leader_waits, Arrays) {
  const u32 me = local_x();
  u32* flags = k.out<u32>() + __sheaf_local_id(1) * __sheaf_local_size(0);
  if (me >= k.number) return;
  if (me + 1 < k.number) await(flags + me + 1);
  __atomic_store_n(flags + me, me + 1, __ATOMIC_RELEASE);
}

RANGE_KERNEL(halves, Arrays) {
  const float value = __sheaf_half_to_float(k.in<std::uint16_t>()[global_x()]);
  k.out<std::uint16_t>()[global_x()] = __sheaf_float_to_half(value * 1.00048828125F);
}

RANGE_KERNEL(own_divisor, Arrays) {
  const u32 x = k.in<u32>()[2 * global_x()], y = k.in<u32>()[2 * global_x() + 1];
  k.out<u32>()[2 * global_x()] = x / y;
  k.out<int>()[2 * global_x() + 1] = static_cast<int>(x) % static_cast<int>(y);
}

RANGE_KERNEL(common_divisor, Arrays) {
  const u32 x = k.in<u32>()[global_x()];
  k.out<u32>()[2 * global_x()] = x / k.number;
  k.out<int>()[2 * global_x() + 1] = static_cast<int>(x) / static_cast<int>(k.number);
}

// The table is the last `number` bytes of its page.
GROUP_KERNEL(narrow_tables, Arrays) {
  using uchar4 = u8 __attribute__((ext_vector_type(4)));
  const u32 place = __sheaf_shuffle(~0U, local_x() * 7, local_x() ^ 1) % k.number;
  const uchar4 four = k.in<uchar4>()[place / 4];
  k.out<u32>()[local_x()] = k.in<u8>()[place] + (k.in<std::uint16_t>()[place / 2] << 8) + ((four.x ^ four.w) << 24);
}

RANGE_KERNEL(long_recurrence, Arrays) {
  u32 state = global_x();
  for (u32 round = 0; round < k.number; ++round) state = state * state * 5 + 1;
  k.out<u32>()[global_x()] = state;
}

RANGE_KERNEL(chunk_of_exponentials, Arrays) {
  const u64 start = global_x() * k.number;
  for (u64 i = start; i < start + k.number; ++i) {
    k.out<float>()[i] += __builtin_elementwise_exp2(k.in<float>()[i]) + k.in<float>()[i + 1] + k.in<float>()[i + 2];
  }
}

GROUP_KERNEL(partial_updates, Arrays) {
  u8 own[24];
  for (u32 i = 0; i < k.number; ++i) own[i] = i;
  for (u32 i = 0; i < k.number; ++i) {
    if ((local_x() + i) % 3 == 0) own[i] = 100;
  }
  __sheaf_group_barrier();
  k.out<u32>()[local_x()] = own[k.number - 1];
}

GROUP_KERNEL(bessel, Arrays) { k.out<double>()[local_x()] = j0(local_x()) + jn(2, local_x()); }

GROUP_KERNEL(twins, Arrays) { k.out<u32>()[__sheaf_local_id(1)] += 5; }

GROUP_KERNEL(counted_twins, Arrays) { __atomic_fetch_add(k.out<u32>() + __sheaf_local_id(1), 5, __ATOMIC_RELAXED); }

GROUP_KERNEL(stretch_between_shuffles, Arrays) {
  const u32 me = __sheaf_local_id(1) * __sheaf_local_size(0) + local_x();
  const u32 lane = __sheaf_lane_of(me);
  u32 value = __sheaf_shuffle(~0U, me, lane ^ 1);
  for (u32 i = 0; i < k.number; ++i) value += k.in<u32>()[me + i];
  k.out<u32>()[me] = __sheaf_shuffle(~0U, value, lane ^ 2);
}

RANGE_KERNEL(gapped_stores, Arrays) {
  const u64 i = __sheaf_group_id(0);
  k.out<u32>()[i * 3] = k.number * i;
  if (i < 13) k.out<u32>()[120 + i] = 1;
}

RANGE_KERNEL(extremes, Arrays) {
  const u32 value = k.in<u32>()[__sheaf_group_id(0)];
  k.out<u32>()[2 + __sheaf_group_id(0)] = __atomic_fetch_max(k.out<u32>(), value, __ATOMIC_RELAXED);
  __atomic_fetch_min(k.out<int>() + 1, -static_cast<int>(value), __ATOMIC_RELAXED);
}

GROUP_KERNEL(nested_barriers, Arrays) {
  const u32 me = local_x();
  cells()[me] = me * 37 % 64;
  for (u32 size = 2; size <= 64; size *= 2) {
    for (u32 step = size / 2; step > 0; step /= 2) {
      __sheaf_group_barrier();
      const u32 own = cells()[me], other = cells()[me ^ step];
      __sheaf_group_barrier();
      const bool takes_less = ((me & step) == 0) == ((me & size) == 0);
      cells()[me] = takes_less == (other < own) ? other : own;
    }
  }
  k.out<u32>()[me] = cells()[me];
}

}  // namespace sheaf::test
