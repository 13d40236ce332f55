#include "device_functions.hpp"

SYCL_EXTERNAL Triple rotated(Triple values, const int* step) {
  static constexpr int squares[] = {0, 1, 4, 9, 16};
  values.third[*step % 3] += squares[*step];
  return {static_cast<double>(values.second), values.third[*step % 3], {static_cast<int>(values.first), 0, 0}};
}
