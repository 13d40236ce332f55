// A kernel reaches a block only through a pointer stored in device memory. The block is freed in flight
// and its size allocated and overwritten, while other threads copy and drop the kernel's handles.
// Right: the kernel reads the old contents, and the freed blocks do not pile up.
#include <unistd.h>
#include <atomic>
#include <cstdio>
#include <sycl/sycl.hpp>
#include <thread>

#include "../resident_memory.hpp"

class Reader;
struct Table {
  unsigned* block;
  unsigned mismatches;
};

int main() {
  constexpr unsigned words = 1 << 16, rounds = sanitized ? 20 : 400;
  sycl::queue q, other{q.get_context(), q.get_device()};
  const auto id = sycl::get_kernel_id<Reader>();
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(q.get_context(), {id});
  const sycl::kernel kernel = bundle.get_kernel(id);
  std::atomic<bool> stop{false};
  auto churn = [&] {
    for (; !stop; usleep(20)) std::vector<sycl::kernel>{kernel, sycl::kernel_bundle{bundle}.get_kernel(id)};
  };
  std::thread threads[] = {std::thread{churn}, std::thread{churn}};
  Table host{}, *table = sycl::malloc_device<Table>(1, q);
  long warm = 0;
  for (unsigned round = 1; round <= rounds && !host.mismatches; ++round) {
    host.block = sycl::malloc_device<unsigned>(words, q);
    sycl::event::wait({q.fill(host.block, round, words), q.copy(&host, table, 1)});
    sycl::event reading = q.submit([&](sycl::handler& h) {
      h.use_kernel_bundle(bundle);
      h.single_task<Reader>([=] {
        for (unsigned i = 0; i < words; ++i) table->mismatches += table->block[i] != round;
      });
    });
    sycl::free(host.block, q);
    unsigned* reused = sycl::malloc_device<unsigned>(words, other);
    other.fill(reused, 0u, words).wait();
    q.copy(table, &host, 1, reading).wait();
    sycl::free(reused, other);
    if (round == rounds / 5) warm = resident_kib();
  }
  long grown = resident_kib() - warm;
  stop = true;
  for (auto& thread : threads) thread.join();
  sycl::free(table, q);
  if (host.mismatches) return std::fprintf(stderr, "%u words changed under the kernel\n", host.mismatches), 1;
  if (!sanitized && grown > 16384) return std::fprintf(stderr, "grew by %ld KiB\n", grown), 1;
  std::puts("ok");
}
