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

// Those of vector_forms.cpp, which vector_forms_test.cpp checks.
extern detail::kernel_record along_y, along_z_with_barrier, by_columns, by_rows, group_rows, column_assert, leavers,
    late_flag, chained_flags, tickets, leader_waits, halves, narrow_tables, long_recurrence, chunk_of_exponentials,
    partial_updates, bessel, common_divisor, own_divisor, twins, counted_twins, stretch_between_shuffles, gapped_stores,
    extremes, nested_barriers, swapped_records, turned_records, narrow_sums, guarded_twice,
    shuffles_in_different_rounds;

// Those of vector_math.cpp and fast_math.cpp.
inline constexpr u32 approximations = 6;

extern detail::kernel_record approximate_floats, approximate_doubles, powers, double_powers, sines, double_sines,
    fast_floats, fast_doubles;

// Those of large_launches.cpp.
extern detail::kernel_record signed_index, unsigned_index, pitched_index, backward_indices, long_comparisons,
    streamed_rows, streamed_doubles;

}  // namespace sheaf::test
