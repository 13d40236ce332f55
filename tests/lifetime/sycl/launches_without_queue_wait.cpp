// An in-order queue takes 200,000 kernels; the program waits on an event now and then, never on the
// queue. Right: finished launches are forgotten, so memory stays flat, and every kernel ran once.
#include <cstdio>
#include <sycl/sycl.hpp>

#include "../resident_memory.hpp"

int main() {
  constexpr int launches = 200'000 / (sanitized ? 20 : 1);
  sycl::queue q{sycl::property::queue::in_order{}};
  int* counter = sycl::malloc_device<int>(1, q);
  q.memset(counter, 0, sizeof(int));
  long warm = 0;
  for (int launch = 1; launch <= launches; ++launch) {
    sycl::event event = q.single_task([=] { *counter += 1; });
    if (launch % 250 == 0) event.wait();
    if (launch == launches / 10) warm = resident_kib();
  }
  long grown = resident_kib() - warm;
  int count = 0;
  q.copy(counter, &count, 1).wait();
  sycl::free(counter, q);
  if (count != launches) return std::fprintf(stderr, "counted %d of %d\n", count, launches), 1;
  if (!sanitized && grown > 2048) return std::fprintf(stderr, "grew by %ld KiB\n", grown), 1;
  std::puts("ok");
}
