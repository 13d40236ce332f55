// Kernels for what the generated ones do not reach. corner_cases_test.cpp says what each is to show.
#pragma once

#include "test_kernel.hpp"

namespace sheaf::test {

struct Arrays {
  const void* source;
  void* target;
  u32 number;

  template <class T>
  const T* in() const {
    return static_cast<const T*>(source);
  }
  template <class T>
  T* out() const {
    return static_cast<T*>(target);
  }
};

inline constexpr u32 math_results = 6;

extern detail::kernel_record wrapping_index, spin_lock, one_reader, volatile_reduction, math, histogram, own_count,
    large_array, failing_assert, float_sum, short_vectors, divisions, active_lanes, restrict_tile, local_counts,
    racing_exit, locked_read, kept_pointer, two_lock_sites, chosen_writer, chosen_counter, retyped_tile;

}  // namespace sheaf::test
