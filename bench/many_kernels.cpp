// A file of as many kernels as -DKERNELS says, half of them with a barrier, for timing the compiler.
#include <cstddef>
#include <utility>

#include <sycl/sycl.hpp>

#ifndef KERNELS
#define KERNELS 20
#endif

namespace {

constexpr std::size_t length = 4096, group_size = 64;

template <int Which>
void launch_two(sycl::queue& queue, float* data) {
  queue.parallel_for(length, [=](std::size_t i) { data[i] = data[i] * 0.5F + Which; });
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<float> tile(group_size, group);
    group.parallel_for(sycl::nd_range<1>(length, group_size), [=](sycl::nd_item<1> item) {
      const std::size_t own = item.get_local_id(0);
      tile[own] = data[item.get_global_id(0)] + Which;
      sycl::group_barrier(item.get_group());
      data[item.get_global_id(0)] = tile[group_size - 1 - own];
    });
  });
}

template <int... Which>
void launch_all(sycl::queue& queue, float* data, std::integer_sequence<int, Which...> /*pairs*/) {
  (launch_two<Which>(queue, data), ...);
}

}  // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  auto* data = sycl::malloc_device<float>(length, queue);
  queue.fill(data, 0.0F, length);
  launch_all(queue, data, std::make_integer_sequence<int, KERNELS / 2>());
  queue.wait();
  sycl::free(data, queue);
}
