#include "sycl/sides.hpp"

void store_external_sides(sycl::queue& queue, int* out) {
  queue.single_task([=] {
    const Sides sides = external_sides(9);
    *out = sides.first + sides.last;
  });
}
