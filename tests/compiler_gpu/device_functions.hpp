// Functions of a shared library that the tests' kernels call.
#pragma once

#include <sycl/features.hpp>

struct Triple {
  double first;
  long second;
  int third[3];
};

// It changes its own copy of `values`.
SYCL_EXTERNAL Triple rotated(Triple values, const int* step);

// The size of the caller's sub-groups, plus 100 times the `value` of the next lane round.
SYCL_EXTERNAL unsigned from_next_lane(unsigned value, unsigned lane);
