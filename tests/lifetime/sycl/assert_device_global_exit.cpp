// Kernels with an assert that holds update a device_global from short-lived queues and contexts.
// Right: each context has its own counter, which starts at zero and outlives the queues; exit is clean.
#undef NDEBUG
#include <cassert>
#include <cstdio>
#include <sycl/sycl.hpp>

sycl::ext::oneapi::experimental::device_global<int> counter;

int main() {
  sycl::device device;
  for (int round = 0; round < 3; ++round) {
    sycl::context context{device};
    for (int expected = 0; expected < 8; ++expected) {
      sycl::queue q{context, device};
      q.single_task([=] {
         assert(counter.get() == expected);
         counter.get() += 1;
       }).wait();
    }
    int total = -1;
    sycl::queue{context, device}.memcpy(&total, counter).wait();
    if (total != 8) return std::fprintf(stderr, "the counter is %d, not 8\n", total), 1;
  }
  std::puts("ok");
}
