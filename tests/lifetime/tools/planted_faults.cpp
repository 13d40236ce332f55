// Commits the fault that its argument names, for a sanitizer to find. With "none" it does the same things rightly.
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include <sycl/sycl.hpp>

namespace {

constexpr std::size_t size = 100;

void write_usm(sycl::queue& queue, std::size_t count) {
  int* values = sycl::malloc_device<int>(size, queue);
  queue.parallel_for(count, [=](sycl::id<1> index) { values[index] = 1; }).wait();
  sycl::free(values, queue);
}

void write_buffer(sycl::queue& queue, std::size_t count) {
  sycl::buffer<int> buffer{sycl::range<1>(size)};
  queue.submit([&](sycl::handler& group) {
    group.parallel_for(count, [values = sycl::accessor(buffer, group)](sycl::id<1> index) { values[index] = 1; });
  });
  queue.wait();
}

void write_local(sycl::queue& queue, std::size_t count) {
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<volatile int> values(size, group);
    group.parallel_for(sycl::nd_range<1>(4 * count, count), [=](sycl::nd_item<1> item) {
      const int own = static_cast<int>(item.get_local_id(0));
      values[own] = own;  // The breakpoint.
      sycl::group_barrier(item.get_group());
    });
  });
  queue.wait();
}

void use_freed_usm(sycl::queue& queue) {
  int* stale = sycl::malloc_shared<int>(size, queue);
  sycl::free(stale, queue);
  int* fresh = sycl::malloc_shared<int>(size, queue);
  queue.single_task([=] { *stale = 1; }).wait();
  sycl::free(fresh, queue);
}

void use_freed_buffer(sycl::queue& queue) {
  int* stale = nullptr;
  {
    sycl::buffer<int> buffer{sycl::range<1>(size)};
    stale = sycl::host_accessor(buffer).get_pointer();
  }
  queue.single_task([=] { *stale = 1; }).wait();
}

// On a thread of its own, so that no stack has the pointer at exit.
void forget_free(sycl::queue& queue) {
  std::thread([&] { queue.memset(sycl::malloc_device(4242, queue), 0, 4242).wait(); }).join();
}

// Two kernels and a host task add to one cell, and a reduction reads it.
void add_up(sycl::queue& queue, bool is_ordered) {
  int* cells = sycl::malloc_shared<int>(2, queue);
  cells[0] = cells[1] = 0;
  const auto add = [=] { ++cells[0]; };
  const sycl::event first = queue.single_task(add);
  const sycl::event second = queue.single_task(is_ordered ? first : sycl::event(), add);
  const sycl::event third = queue.submit([&](sycl::handler& group) {
    group.depends_on({first, second});
    group.host_task([add, owned = std::make_shared<int>()] { add(); });
  });
  queue.parallel_for(sycl::range<1>(100000), third, sycl::reduction(cells + 1, sycl::plus<>()),
                     [=](sycl::id<1>, auto& sum) { sum += cells[0]; });
  queue.wait();
  std::printf("sum %d\n", cells[1]);
  sycl::free(cells, queue);
}

// The host task has long finished when the queue is waited for.
void read_after_late_wait(sycl::queue& queue) {
  int value = 0;
  queue.submit([&](sycl::handler& group) { group.host_task([&] { value = 1; }); });
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  queue.wait();
  std::printf("value %d\n", value);
}

void do_all_rightly(sycl::queue& queue) {
  for (int round = 0; round < 20; ++round) {
    write_usm(queue, size);
    write_buffer(queue, size);
    write_local(queue, size);
    add_up(queue, true);
    read_after_late_wait(queue);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(sycl::queue&)> faults{
      {"usm_overflow", [](sycl::queue& queue) { write_usm(queue, size + 1); }},
      {"buffer_overflow", [](sycl::queue& queue) { write_buffer(queue, size + 1); }},
      {"local_overflow", [](sycl::queue& queue) { write_local(queue, size + 1); }},
      {"freed_usm", use_freed_usm},
      {"freed_buffer", use_freed_buffer},
      {"forgotten_free", forget_free},
      {"race", [](sycl::queue& queue) { add_up(queue, false); }},
      {"none", [](sycl::queue& queue) {
         std::thread other([&] { do_all_rightly(queue); });
         do_all_rightly(queue);
         other.join();
       }}};
  sycl::queue queue(sycl::cpu_selector_v);
  faults.at(argc > 1 ? argv[1] : "none")(queue);
}
