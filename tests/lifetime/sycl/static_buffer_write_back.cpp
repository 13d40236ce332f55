// A global buffer over host data is made before the first queue, and main returns while a kernel
// writes it. Right: its destructor waits and writes back during exit, as at any other time.
#include <cstdio>
#include <cstdlib>
#include <sycl/sycl.hpp>

unsigned scramble(unsigned x) {
  for (int i = 0; i < 30'000'000; ++i) x = (x ^ (x >> 13)) * 2654435761u + 1;
  return x;
}

// Constructed before the buffer, so destroyed after it.
struct Result {
  unsigned value = 7;
  ~Result() {
    unsigned seen = value;
    if (seen == scramble(7)) return;
    std::fprintf(stderr, "not written back at exit: the value is %u\n", seen);
    std::_Exit(1);
  }
} result;
sycl::buffer<unsigned> buffer{&result.value, sycl::range{1}};

int main() {
  sycl::queue q;
  q.submit([&](sycl::handler& h) {
    sycl::accessor data{buffer, h};
    h.single_task([=] { data[0] = scramble(data[0]); });
  });
  std::puts("ok");
}
