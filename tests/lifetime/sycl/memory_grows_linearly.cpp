// Right: frees that wait on many timelines, and the nodes of a graph that shares a buffer, each take memory that does
// not grow with their number; and large blocks go back to the system from between small ones that stay.
#include <cstdio>
#include <future>
#include <string>

#include <sycl/sycl.hpp>

#include "../resident_memory.hpp"

namespace {

constexpr int steps = sanitized ? 100 : 4000;

long frees_behind_a_host_task() {
  sycl::queue q;
  std::promise<void> opened;
  const sycl::event gate = q.submit([&](sycl::handler& h) { h.host_task([&] { opened.get_future().wait(); }); });
  const long before = resident_kib();
  for (int step = 0; step < steps; ++step) {
    int* temporary = sycl::malloc_device<int>(1, q);
    q.fill(temporary, step, 1, gate);
    sycl::free(temporary, q);
  }
  const long grown = resident_kib() - before;
  opened.set_value();
  q.wait();
  return grown;
}

long nodes_that_share_a_buffer() {
  namespace graphs = sycl::ext::oneapi::experimental;
  sycl::queue q;
  sycl::buffer<int> buffer{sycl::range{1}};
  graphs::command_graph graph(q, graphs::property::graph::assume_buffer_outlives_graph{});
  const long before = resident_kib();
  for (int step = 0; step < steps; ++step)
    graph.add([&](sycl::handler& h) { h.fill(sycl::accessor{buffer, h}, step); });
  return resident_kib() - before;
}

long large_blocks_between_small_ones() {
  sycl::queue q{sycl::cpu_selector_v};
  std::vector<std::string> small;
  const long before = resident_kib();
  // Each is too large for the pool to reuse the one before.
  for (std::size_t bytes = 1 << 20; bytes < 300 << 20 && !sanitized; bytes += bytes / 3) {
    void* block = sycl::malloc_device(bytes, q);
    q.memset(block, 1, bytes).wait();
    small.emplace_back(2000, 'x');
    sycl::free(block, q);
  }
  constexpr long pool_kib = 256 << 10;
  return resident_kib() - before - pool_kib;
}

}  // namespace

int main() {
  sycl::queue().single_task([] {}).wait();
  for (const auto measure : {frees_behind_a_host_task, nodes_that_share_a_buffer, large_blocks_between_small_ones}) {
    const long grown = measure();
    if (grown > 32 << 10 && !sanitized) return std::fprintf(stderr, "grew by %ld KiB\n", grown), 1;
  }
  std::puts("ok");
}
