// Ten thousand queues each run one kernel on a buffer and are dropped without a wait on the queue.
// Right: memory stays flat, and an event kept from the first queue still works as a dependency.
#include <cstdio>
#include <sycl/sycl.hpp>

#include "../resident_memory.hpp"

int main() {
  constexpr int rounds = 10'000 / (sanitized ? 20 : 1);
  sycl::device device;
  sycl::context context{device};
  int count = 0;
  auto increment_on_new_queue = [&](std::vector<sycl::event> after) {
    sycl::buffer<int> buffer{&count, sycl::range{1}};
    return sycl::queue{context, device}.submit([&](sycl::handler& h) {
      h.depends_on(after);
      sycl::accessor data{buffer, h};
      h.single_task([=] { data[0] += 1; });
    });
  };
  sycl::event survivor = increment_on_new_queue({});
  long warm = 0;
  for (int round = 1; round <= rounds; ++round) {
    increment_on_new_queue({});
    if (round == rounds / 10) warm = resident_kib();
  }
  long grown = resident_kib() - warm;
  increment_on_new_queue({survivor});
  auto status = survivor.get_info<sycl::info::event::command_execution_status>();
  if (status != sycl::info::event_command_status::complete) return std::fputs("event not complete\n", stderr), 1;
  if (count != rounds + 2) return std::fprintf(stderr, "counted %d of %d\n", count, rounds + 2), 1;
  if (!sanitized && grown > 2048) return std::fprintf(stderr, "grew by %ld KiB\n", grown), 1;
  std::puts("ok");
}
