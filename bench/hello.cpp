// The smallest program that runs a kernel, with a barrier: for start-up time, resident memory and compile time.

#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int* answer = sycl::malloc_shared<int>(2, queue);
  queue.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> item) {
    answer[item.get_local_id(0)] = 21;
    sycl::group_barrier(item.get_group());
    if (item.get_local_id(0) == 0) answer[0] += answer[1];
  });
  queue.wait();
  const bool is_right = answer[0] == 42;
  sycl::free(answer, queue);
  return is_right ? 0 : 1;
}
