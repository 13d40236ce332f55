// A kernel is launched 20,000 times with a local size that does not divide the global size.
// Right: each try gives errc::nd_range and runs nothing, memory stays flat, and the queue still works.
#include <cstdio>
#include <sycl/sycl.hpp>

#include "../resident_memory.hpp"

int main() {
  constexpr int tries = 20'000 / (sanitized ? 20 : 1);
  sycl::queue q{sycl::property::queue::in_order{}};
  int* counter = sycl::malloc_device<int>(1, q);
  q.memset(counter, 0, sizeof(int));
  auto launch = [&](size_t local_size) {
    q.parallel_for(sycl::nd_range<1>{1, local_size}, [=](sycl::nd_item<1>) { *counter += 1; });
  };
  int rejected = 0;
  long warm = 0;
  for (int i = 1; i <= tries; ++i) {
    try {
      launch(2);
    } catch (const sycl::exception& error) {
      rejected += error.code() == sycl::errc::nd_range;
    }
    if (i == tries / 10) warm = resident_kib();
  }
  long grown = resident_kib() - warm;
  launch(1);
  int count = 0;
  q.copy(counter, &count, 1).wait();
  sycl::free(counter, q);
  if (rejected != tries) return std::fprintf(stderr, "%d of %d gave errc::nd_range\n", rejected, tries), 1;
  if (count != 1) return std::fprintf(stderr, "the kernel ran %d times, not once\n", count), 1;
  if (!sanitized && grown > 1024) return std::fprintf(stderr, "grew by %ld KiB\n", grown), 1;
  std::puts("ok");
}
