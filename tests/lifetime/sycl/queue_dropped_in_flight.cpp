// Each link of a chain of kernels goes to a new out-of-order queue, which is dropped at once, while
// its kernel still waits or runs. Right: the chain completes in order and the last wait returns.
#include <cstdio>
#include <sycl/sycl.hpp>

unsigned scramble(unsigned x) {
  for (int i = 0; i < 50'000; ++i) x = (x ^ (x >> 13)) * 2654435761u + 1;
  return x;
}

int main() {
  constexpr unsigned links = 200;
  sycl::queue q;
  unsigned* state = sycl::malloc_device<unsigned>(1, q);
  sycl::event last = q.fill(state, 0u, 1);
  for (unsigned link = 0; link < links; ++link) {
    sycl::queue brief{q.get_context(), q.get_device()};
    last = brief.single_task(last, [=] { *state = scramble(*state + link); });
  }
  unsigned result = 0, expected = 0;
  q.copy(state, &result, 1, last).wait();
  sycl::free(state, q);
  for (unsigned link = 0; link < links; ++link) expected = scramble(expected + link);
  if (result != expected) return std::fprintf(stderr, "got %u, not %u\n", result, expected), 1;
  std::puts("ok");
}
