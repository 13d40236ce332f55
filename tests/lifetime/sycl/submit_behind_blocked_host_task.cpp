// While main holds a mutex that a host task needs, it submits a kernel and a copy that depend on the
// task. Right: on both kinds of queue the submits return, and the commands run only after the task.
#include <cstdio>
#include <mutex>
#include <sycl/sycl.hpp>

int run(sycl::queue q) {
  std::mutex mutex;
  int input = 0, output = 0;
  int* cell = sycl::malloc_host<int>(1, q);
  *cell = 0;
  std::unique_lock held{mutex};
  sycl::event task = q.submit([&](sycl::handler& h) {
    h.host_task([&] {
      std::lock_guard lock{mutex};
      *cell = input;
    });
  });
  sycl::event kernel = q.single_task(task, [=] { *cell *= 2; });
  sycl::event copy = q.copy(cell, &output, 1, kernel);
  input = 21;
  held.unlock();
  copy.wait();
  sycl::free(cell, q);
  return output;
}

int main() {
  sycl::queue out_of_order, in_order{sycl::property::queue::in_order{}};
  for (int round = 0; round < 50; ++round)
    for (auto& q : {out_of_order, in_order})
      if (int output = run(q); output != 42) return std::fprintf(stderr, "got %d, not 42\n", output), 1;
  std::puts("ok");
}
