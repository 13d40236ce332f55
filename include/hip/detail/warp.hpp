// What the threads of a warp do together: shuffles, votes, matches and reductions.
//
// A form without a mask takes the lanes that reach it together, so it works in divergent code. HIP's masks have 64
// bits, of which the low 32 count here.
#pragma once

#include <hip/detail/threads.hpp>

SHEAF_DEVICE_FUNCTION unsigned __lane_id() { return __sheaf_lane_of(sheaf::detail::rank_in_block()); }
SHEAF_DEVICE_FUNCTION unsigned long long __activemask() { return __sheaf_active_lanes(); }

SHEAF_DEVICE_FUNCTION unsigned long long __lanemask_eq() { return 1U << __lane_id(); }
SHEAF_DEVICE_FUNCTION unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
SHEAF_DEVICE_FUNCTION unsigned long long __lanemask_gt() { return ~1U << __lane_id(); }

SHEAF_DEVICE_FUNCTION void __syncwarp(unsigned long long mask) { __sheaf_sub_group_barrier(mask); }
SHEAF_DEVICE_FUNCTION void __syncwarp() { __syncwarp(~0U); }

namespace sheaf::detail {

// Moves each 32 bits of `value` through `move`.
template <class T, class Move>
SHEAF_DEVICE_FUNCTION T by_words(T value, Move move) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = move(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class T>
SHEAF_DEVICE_FUNCTION T from_lane(unsigned mask, T value, unsigned lane) {
  return by_words(
      value, [=](unsigned word) __attribute__((always_inline, nodebug)) { return __sheaf_shuffle(mask, word, lane); });
}

// The bits of a lane's number that tell its place in a segment of `width` lanes.
SHEAF_DEVICE_FUNCTION unsigned segment_bits(int width) { return (width - 1) & (warpSize - 1); }

// Combines the values of the lanes of `mask`, for all of them.
template <class T, class Combine>
SHEAF_DEVICE_FUNCTION T reduce_lanes(unsigned mask, T value, Combine combine) {
  unsigned lanes = __sheaf_ballot(mask, true);
  if (lanes == ~0U) {
#pragma unroll
    for (unsigned bit = 1; bit < warpSize; bit *= 2) value = combine(value, from_lane(mask, value, __lane_id() ^ bit));
    return value;
  }
  T result = from_lane(mask, value, __builtin_ctz(lanes));
  while ((lanes &= lanes - 1) != 0) result = combine(result, from_lane(mask, value, __builtin_ctz(lanes)));
  return result;
}

template <class T>
SHEAF_DEVICE_FUNCTION bool have_same_bits(T a, T b) {
  static_assert(sizeof(T) <= 8, "a match compares values of at most 64 bits");
  unsigned long long x = 0, y = 0;
  __builtin_memcpy(&x, &a, sizeof(T));
  __builtin_memcpy(&y, &b, sizeof(T));
  return x == y;
}

}  // namespace sheaf::detail

template <class T>
SHEAF_DEVICE_FUNCTION T __shfl_sync(unsigned long long mask, T value, int lane, int width = warpSize) {
  const unsigned bits = sheaf::detail::segment_bits(width);
  return sheaf::detail::from_lane(mask, value, (__lane_id() & ~bits) | (lane & bits));
}

template <class T>
SHEAF_DEVICE_FUNCTION T __shfl_xor_sync(unsigned long long mask, T value, int flips, int width = warpSize) {
  const unsigned own = __lane_id(), other = own ^ flips;
  return sheaf::detail::from_lane(mask, value, other > (own | sheaf::detail::segment_bits(width)) ? own : other);
}

// `room` is the number of lanes that the caller's segment has in that direction.
#define SHEAF_SHIFT(direction, room)                                                                     \
  template <class T>                                                                                     \
  SHEAF_DEVICE_FUNCTION T __shfl_##direction##_sync(unsigned long long mask, T value, unsigned distance, \
                                                    int width = warpSize) {                              \
    const unsigned own = __lane_id(), bits = sheaf::detail::segment_bits(width);                         \
    if (bits != warpSize - 1 && distance > (room)) distance = 0;                                         \
    return sheaf::detail::by_words(value, [=](unsigned word) __attribute__((always_inline, nodebug)) {   \
      return __sheaf_shuffle_##direction(mask, word, own, distance);                                     \
    });                                                                                                  \
  }
SHEAF_SHIFT(up, own& bits)
SHEAF_SHIFT(down, ~own& bits)
#undef SHEAF_SHIFT

#define SHEAF_MASKLESS(name, Lane)                                         \
  template <class T>                                                       \
  SHEAF_DEVICE_FUNCTION T name(T value, Lane lane, int width = warpSize) { \
    return name##_sync(__sheaf_active_lanes(), value, lane, width);        \
  }
SHEAF_MASKLESS(__shfl, int)
SHEAF_MASKLESS(__shfl_xor, int)
SHEAF_MASKLESS(__shfl_up, unsigned)
SHEAF_MASKLESS(__shfl_down, unsigned)
#undef SHEAF_MASKLESS

SHEAF_DEVICE_FUNCTION unsigned long long __ballot_sync(unsigned long long mask, int predicate) {
  return __sheaf_ballot(mask, predicate != 0);
}
SHEAF_DEVICE_FUNCTION int __any_sync(unsigned long long mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
SHEAF_DEVICE_FUNCTION int __all_sync(unsigned long long mask, int predicate) { return !__any_sync(mask, !predicate); }
SHEAF_DEVICE_FUNCTION unsigned long long __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
SHEAF_DEVICE_FUNCTION unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
SHEAF_DEVICE_FUNCTION int __any(int predicate) { return __any_sync(__activemask(), predicate); }
SHEAF_DEVICE_FUNCTION int __all(int predicate) { return __all_sync(__activemask(), predicate); }

// Takes a step for each value that the lanes have.
template <class T>
SHEAF_DEVICE_FUNCTION unsigned long long __match_any_sync(unsigned long long mask, T value) {
  unsigned own = 0;
  for (unsigned rest = __sheaf_ballot(mask, true); rest != 0;) {
    const bool matches =
        sheaf::detail::have_same_bits(value, sheaf::detail::from_lane(mask, value, __builtin_ctz(rest)));
    const unsigned alike = __sheaf_ballot(mask, matches);
    own = matches ? alike : own;
    rest &= ~alike;
  }
  return own;
}

template <class T>
SHEAF_DEVICE_FUNCTION unsigned long long __match_all_sync(unsigned long long mask, T value, int* all_match) {
  const T first = sheaf::detail::from_lane(mask, value, __builtin_ctz(__sheaf_ballot(mask, true)));
  *all_match = __all_sync(mask, sheaf::detail::have_same_bits(value, first));
  return *all_match ? mask : 0;
}

template <class T>
SHEAF_DEVICE_FUNCTION unsigned long long __match_any(T value) {
  return __match_any_sync(__activemask(), value);
}

template <class T>
SHEAF_DEVICE_FUNCTION unsigned long long __match_all(T value, int* all_match) {
  return __match_all_sync(__activemask(), value, all_match);
}

#define SHEAF_REDUCTION(name, combined)                                                      \
  template <class T>                                                                         \
  SHEAF_DEVICE_FUNCTION T __reduce_##name##_sync(unsigned long long mask, T value) {         \
    return sheaf::detail::reduce_lanes(mask, value, [](T a, T b) -> T { return combined; }); \
  }
SHEAF_REDUCTION(add, a + b)
SHEAF_REDUCTION(min, b < a ? b : a)
SHEAF_REDUCTION(max, a < b ? b : a)
SHEAF_REDUCTION(and, a& b)
SHEAF_REDUCTION(or, a | b)
SHEAF_REDUCTION(xor, a ^ b)
#undef SHEAF_REDUCTION
