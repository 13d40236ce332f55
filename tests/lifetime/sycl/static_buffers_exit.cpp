// Static buffers without host data are made before the first queue, and main returns with work
// pending on each. Right: their destructors, which run late in exit, neither crash nor hang.
#include <cstdio>
#include <sycl/sycl.hpp>

constexpr size_t size = 64;

unsigned scramble(unsigned x, int steps) {
  while (steps--) x = (x ^ (x >> 13)) * 2654435761u + 1;
  return x;
}

int main() {
  static sycl::buffer<unsigned> buffers[] = {{sycl::range{size}}, {sycl::range{size}}};
  static const unsigned source[size] = {3, 1, 4, 1, 5};
  sycl::queue q;
  auto upload_and_scramble = [&](sycl::buffer<unsigned>& buffer, int steps) {
    q.submit([&](sycl::handler& h) { h.copy(source, sycl::accessor{buffer, h, sycl::write_only}); });
    q.submit([&](sycl::handler& h) {
      sycl::accessor data{buffer, h};
      h.single_task([=] { data[2] = scramble(data[2], steps); });
    });
  };
  for (auto& buffer : buffers) {
    upload_and_scramble(buffer, 10);
    if (sycl::host_accessor{buffer}[2] != scramble(4, 10)) return std::fputs("wrong value\n", stderr), 1;
  }
  for (auto& buffer : buffers) upload_and_scramble(buffer, 20'000'000);
  std::puts("ok");
}
