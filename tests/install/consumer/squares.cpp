// Prints the sum of the squares below 100, which a kernel works out.
#include <cstdio>

#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int* squares = sycl::malloc_shared<int>(100, queue);
  queue.parallel_for(100, [=](int i) { squares[i] = i * i; }).wait();
  int sum = 0;
  for (int i = 0; i < 100; ++i) sum += squares[i];
  sycl::free(squares, queue);
  std::printf("%d\n", sum);
}
