#include "device_functions.hpp"

#include <sheaf/detail/builtins.hpp>

SYCL_EXTERNAL unsigned from_next_lane(unsigned value, unsigned lane) {
  return __sheaf_sub_group_size() + 100 * __sheaf_shuffle(~0U, value, lane + 1);
}

SYCL_EXTERNAL Triple rotated(Triple values, const int* step) {
  static constexpr int squares[] = {0, 1, 4, 9, 16};
  values.third[*step % 3] += squares[*step];
  return {static_cast<double>(values.second), values.third[*step % 3], {static_cast<int>(values.first), 0, 0}};
}
