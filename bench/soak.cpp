// Ten million launches and a million queues, with no wait until the end. Prints how far resident memory grows after
// the first tenth, and fails if that is 1 MiB or more, or if a kernel was lost.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include <sycl/sycl.hpp>

namespace {

long resident_kib() {
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * (sysconf(_SC_PAGESIZE) / 1024);
}

}  // namespace

int main() {
  constexpr long rounds = 100, launches = 100'000, queues = 10'000;
  sycl::queue ordered{sycl::property::queue::in_order{}};
  long* count = sycl::malloc_device<long>(1, ordered);
  const auto increment = [=] { ++*count; };
  sycl::event last = ordered.fill(count, 0L, 1);
  long warm = 0, peak = 0;
  for (long round = 1; round <= rounds; ++round) {
    for (long launch = 0; launch < launches; ++launch) last = ordered.single_task(last, increment);
    for (long queue = 0; queue < queues; ++queue) last = sycl::queue(ordered.get_device()).single_task(last, increment);
    peak = std::max(peak, resident_kib());
    if (round == rounds / 10) warm = peak;
  }
  long counted = 0;
  ordered.copy(count, &counted, 1, last).wait();
  sycl::free(count, ordered);
  std::printf("%ld launches and %ld queues: %ld KiB resident after warm-up, and at most %ld KiB more\n",
              rounds * launches, rounds * queues, warm, peak - warm);
  return counted == rounds * (launches + queues) && peak - warm < 1024 ? 0 : 1;
}
