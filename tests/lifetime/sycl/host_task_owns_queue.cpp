// A host task's closure holds the last copy of its queue and a shared_ptr whose deleter frees USM and
// submits to that queue. Right: the closure is destroyed once the task ends, with no further call
// from main and no deadlock, and the deleter's kernel runs.
#include <cstdio>
#include <future>
#include <memory>
#include <sycl/sycl.hpp>

int main() {
  using namespace std::chrono_literals;
  sycl::device device;
  sycl::context context{device};
  int* result = sycl::malloc_host<int>(1, context);
  for (int round = 1; round <= 100; ++round) {
    std::promise<void> gate;
    auto submitted = std::make_shared<std::promise<sycl::event>>();
    std::future<sycl::event> from_deleter = submitted->get_future();
    {
      sycl::queue q{context, device, sycl::property::queue::in_order{}};
      std::shared_ptr<int> cell{sycl::malloc_host<int>(1, q), [=](int* pointer) mutable {
                                  int value = *pointer;
                                  sycl::free(pointer, q);
                                  submitted->set_value(q.single_task([result, value] { *result = 2 * value; }));
                                }};
      q.submit([&](sycl::handler& h) {
        h.host_task([q, cell, round, open = gate.get_future().share()] {
          open.wait();
          *cell = q.is_in_order() ? round : -1;
        });
      });
    }
    gate.set_value();  // From here on, only the closure refers to the queue.
    if (from_deleter.wait_for(10s) != std::future_status::ready)
      return std::fputs("the closure was kept, or its deleter is stuck\n", stderr), 1;
    from_deleter.get().wait();
    if (*result != 2 * round) return std::fprintf(stderr, "round %d gave %d\n", round, *result), 1;
  }
  sycl::free(result, context);
  std::puts("ok");
}
