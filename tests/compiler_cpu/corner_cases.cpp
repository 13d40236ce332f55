// The kernels of corner_cases.hpp.
#include "corner_cases.hpp"

#include <cassert>

#include <sheaf/detail/device_math.hpp>

namespace sheaf::test {
namespace {

u32* tile() { return static_cast<u32*>(__sheaf_local_memory()); }

u32 pass_on(u32* __restrict cells, u32 me) {
  cells[me] = me;
  __sheaf_group_barrier();
  cells[(me + 1) % __sheaf_local_size(0)] += 100;
  __sheaf_group_barrier();
  return cells[me];
}

}  // namespace

GROUP_KERNEL(wrapping_index, Arrays) { k.out<u8>()[k.number + local_x()] = local_x() + 1; }

GROUP_KERNEL(spin_lock, Arrays) {
  u32* lock = k.out<u32>();
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) != 0) {
  }
  lock[1] += local_x();
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

GROUP_KERNEL(locked_read, Arrays) {
  u32* lock = k.out<u32>();
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) != 0) {
  }
  lock[k.number] += 1;
  const u32 ticket = k.in<u32>()[1];
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
  __sheaf_group_barrier();
  lock[1 + ticket] += 1;
}

GROUP_KERNEL(one_reader, Arrays) {
  SHEAF_GROUP_LOCAL static thread_local u32 cell;
  if (local_x() == 0) cell = 10;
  __sheaf_group_barrier();
  const u32 seen = cell;  // LLVM may move a load here from the branch below.
  if (local_x() == 5) cell = seen + 1;
  __sheaf_group_barrier();
  if (local_x() == 5) *k.out<u32>() = seen * 100 + cell;
}

GROUP_KERNEL(volatile_reduction, Arrays) {
  volatile u32* cells = tile();
  const u32 me = local_x();
  cells[me] = me;
  __sheaf_group_barrier();
  if (me >= 32) return;
  for (u32 distance = 32; distance > 0; distance /= 2) cells[me] = cells[me] + cells[me + distance];
  if (me == 0) *k.out<u32>() = cells[0];
}

RANGE_KERNEL(math, Arrays) {
  const float x = k.in<float>()[global_x()];
  double* results = k.out<double>() + global_x() * math_results;
  results[0] = __sheaf_rsqrtf(x);
  results[1] = std::exp(x);
  results[2] = std::pow(x, 1.5F);
  results[3] = std::sin(double{x});
  results[4] = std::tgamma(x);
  results[5] = std::sqrt(x);
}

RANGE_KERNEL(histogram, Arrays) { __atomic_fetch_add(k.out<u32>() + k.in<u32>()[global_x()], 2, __ATOMIC_RELAXED); }

RANGE_KERNEL(own_count, Arrays) {
  __atomic_fetch_add(k.out<u32>() + global_x(), 3, __ATOMIC_RELAXED);
  k.out<u32>()[k.number + global_x()] = k.in<u32>()[global_x()];
}

GROUP_KERNEL(large_array, Arrays) {
  u32 cells[1 << 14];
  for (u32 i = 0; i < 1 << 14; i += k.number) cells[i] = i + local_x();
  __sheaf_group_barrier();
  k.out<u32>()[global_x()] = cells[local_x() % 4 * k.number];
}

GROUP_KERNEL(failing_assert, Arrays) {
  __sheaf_group_barrier();
  assert(global_x() != k.number);
}

RANGE_KERNEL(float_sum, Arrays) { __atomic_fetch_add(k.out<float>(), k.in<float>()[global_x()], __ATOMIC_RELAXED); }

GROUP_KERNEL(short_vectors, Arrays) {
  using float4 = float __attribute__((ext_vector_type(4)));
  float4 value = k.in<float4>()[local_x()];
  value[local_x() % 4] += 1;
  __sheaf_group_barrier();
  k.out<float4>()[local_x()] = value.wzyx * 2;
}

RANGE_KERNEL(divisions, Arrays) {
  const std::int64_t a = k.in<std::int64_t>()[global_x() / k.number], b = k.in<std::int64_t>()[global_x() % k.number];
  std::int64_t* results = k.out<std::int64_t>() + global_x() * 4;
  if (b != 0) results[0] = a / b;
  if (u32(b) != 0) results[1] = u32(a) / u32(b);
  if (int(b) != 0 && int(b) != -1) results[2] = int(a) % int(b);
  if (b != 0) results[3] = static_cast<std::int64_t>(u64(a) % u64(b));
}

GROUP_KERNEL(active_lanes, Arrays) {
  u32* results = k.out<u32>() + local_x() * 2;
  if (local_x() % 4 == 1) results[0] = __sheaf_active_lanes();
  results[1] = __sheaf_active_lanes();
}

GROUP_KERNEL(restrict_tile, Arrays) { k.out<u32>()[local_x()] = pass_on(tile(), local_x()); }

GROUP_KERNEL(local_counts, Arrays) {
  if (local_x() < 4) tile()[local_x()] = 0;
  __sheaf_group_barrier();
  __atomic_fetch_add(tile() + local_x() % 3, 1, __ATOMIC_RELAXED);
  __atomic_fetch_max(tile() + 3, local_x(), __ATOMIC_RELAXED);
  __sheaf_group_barrier();
  if (local_x() < 4) __atomic_fetch_add(k.out<u32>() + local_x(), tile()[local_x()], __ATOMIC_RELAXED);
}

// The address of a work-item's cell is kept across the barriers, and nothing else shows that `cells` is written.
GROUP_KERNEL(kept_pointer, Arrays) {
  SHEAF_GROUP_LOCAL static thread_local u32 cells[64];
  u32* own = cells + k.in<u32>()[local_x()];
  u32 sum = 0;
  for (u32 round = 1; round <= k.number; ++round) {
    *own = round;
    __sheaf_group_barrier();
    sum += cells[1];
    __sheaf_group_barrier();
  }
  k.out<u32>()[local_x()] = sum;
}

GROUP_KERNEL(two_lock_sites, Arrays) {
  volatile u32* words = tile();
  if (local_x() < 3) words[local_x()] = 0;
  __sheaf_group_barrier();
  const auto add = [&](u32 amount) {
    const u32 ticket = __atomic_fetch_add(words, 1, __ATOMIC_RELAXED);
    while (words[1] != ticket) {
    }
    words[2] = words[2] + amount;
    words[1] = ticket + 1;
  };
  if (local_x() % 3 == 0) {
    add(1);
  } else {
    add(100);
  }
  const u32 lanes = __builtin_popcount(__sheaf_active_lanes());
  __sheaf_group_barrier();
  k.out<u32>()[local_x()] = words[2] * 100 + lanes;
}

GROUP_KERNEL(chosen_writer, Arrays) {
  SHEAF_GROUP_LOCAL static thread_local u32 pair[2], single;
  if (local_x() == 0) single = pair[1] = 30;
  __sheaf_group_barrier();
  const u32 seen = single;  // As in `one_reader`.
  if (local_x() == k.number) *(k.source != nullptr ? &single : &pair[1]) = 4;
  __sheaf_group_barrier();
  k.out<u32>()[local_x()] = (local_x() == 2 ? seen : 0) + single + pair[1];
}

GROUP_KERNEL(chosen_counter, Arrays) {
  u32* own = tile() + local_x();
  *own = 1;
  __atomic_fetch_add(k.number != 0 ? own : k.out<u32>(), 6, __ATOMIC_RELAXED);
  __atomic_fetch_add(k.out<u32>(), *own, __ATOMIC_RELAXED);
}

GROUP_KERNEL(retyped_tile, Arrays) {
  u32 sum = 0;
  for (u64 round = 1; round <= k.number; ++round) {
    static_cast<u64*>(__sheaf_local_memory())[local_x()] = round << 32;
    __sheaf_group_barrier();
    sum += tile()[3];
    __sheaf_group_barrier();
  }
  k.out<u32>()[local_x()] = sum;
}

// The test aims `in` at the flag that the first work-item sets.
GROUP_KERNEL(racing_exit, Arrays) {
  if (*k.in<u32>() != 0) return;
  const u32 ticket = __atomic_fetch_add(k.out<u32>(), 1, __ATOMIC_RELAXED);
  __sheaf_group_barrier();
  k.out<u32>()[1 + ticket] += 1;
}

}  // namespace sheaf::test
