// Between a file that has a device pass and one that has none.
#pragma once

#include <sycl/sycl.hpp>

inline constexpr int on_device = 1;
inline constexpr int on_host = 2;

// Large enough to be returned through memory.
struct Sides {
  int first;
  long middle[4];
  int last;
};

SYCL_EXTERNAL Sides external_sides(int factor);
// Its kernel stores the sum of the ends of `external_sides(9)`.
void store_external_sides(sycl::queue& queue, int* out);
