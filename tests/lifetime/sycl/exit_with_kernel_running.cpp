// main submits slow kernels to an in-order queue and returns; no buffer or wait holds it back.
// Right: the process exits with status 0, although the runtime shuts down with work in flight.
#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int answer = 0;
  int* cell = sycl::malloc_device<int>(1, q);
  q.single_task([=] { *cell = 42; });
  q.copy(cell, &answer, 1).wait();
  sycl::free(cell, q);
  if (answer != 42) return std::fprintf(stderr, "the answer is %d\n", answer), 1;

  for (int i = 0; i < 8; ++i)
    q.single_task([] {
      volatile unsigned x = 1;  // Keeps the loop, without any memory that would need freeing.
      for (int step = 0; step < 3'000'000; ++step) x = (x ^ (x >> 13)) * 2654435761u + 1;
    });
  std::puts("ok");
}
