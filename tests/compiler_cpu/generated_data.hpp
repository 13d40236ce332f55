// What the kernels of generate_kernels.py work on, and the code that they share with their models.
#pragma once

#include "compiler_cpu/test_kernel.hpp"

#ifdef __HIP__
#define SHEAF_TEST_FUNCTION [[maybe_unused]] static __device__
#else
#define SHEAF_TEST_FUNCTION [[maybe_unused]] static
#endif

namespace sheaf::test {

inline constexpr u32 input_size = 1 << 15;  // More than four times the work-items of a launch.
inline constexpr u32 output_rows = 8;       // Each with a cell for every work-item.
inline constexpr u32 counter_count = 2048;
inline constexpr u32 flags_per_group = 64;
inline constexpr u32 sync_words = 32;
inline constexpr u32 tile_bytes = 2 * detail::max_group_size * sizeof(u32);

struct Data {
  const u32* in;
  u32* out;
  u8* bytes;  // One for each work-item.
  u32* counters;
  u32* flags;
  u32* locks;  // Two words of a lock, and the one that it guards.
  u32 items;
  u32 small[3];  // From 1 to 40.
  u32 zero;
};

struct Pair {
  u32 key;
  u8 tag;
  float weight;
};

SHEAF_TEST_FUNCTION u32 least(u32 a, u32 b) { return a < b ? a : b; }
SHEAF_TEST_FUNCTION __attribute__((noinline)) u32 stir(u32 a, u32 b, u32 c) { return (a ^ b >> 3) * 2654435761U + c; }
SHEAF_TEST_FUNCTION u32 digits(u32 a) { return a < 10 ? 1 : digits(a / 10) + digits(a / 1000) % 2; }

SHEAF_TEST_FUNCTION void add(u32* counter, u32 amount) { __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED); }
SHEAF_TEST_FUNCTION u32 draw(u32* word) { return __atomic_fetch_add(word, 1, __ATOMIC_ACQ_REL); }
SHEAF_TEST_FUNCTION u32 observe(const u32* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
SHEAF_TEST_FUNCTION void publish(u32* word, u32 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
SHEAF_TEST_FUNCTION u32 exchange(u32* word, u32 value) { return __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL); }
SHEAF_TEST_FUNCTION u32 compare_swap(u32* word, u32 expected, u32 value) {
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

}  // namespace sheaf::test

// A kernel's local variables, and its model's members. They follow `k`, the ids and the pointers to local memory.
#define SHEAF_ITEM_VARIABLES                                              \
  u32 a = id, b = k.in[id], c = y, d = 7, u = k.small[0], t = k.small[1]; \
  u32 phase = 0, spins = 0, rounds = 0, give = 0, from = 0, got = 0;      \
  u32 i0 = 0, i1 = 0, i2 = 0, end0 = 0, end1 = 0, end2 = 0;               \
  u64 wide = id * 0x100000001ULL;                                         \
  float real = static_cast<float>(x);                                     \
  const u32* cursor = k.in + id;                                          \
  u32 words[8] = {1, 2, 3, id};                                           \
  u8 chars[20] = {};                                                      \
  Pair pairs[3] = {};
