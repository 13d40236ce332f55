#include "support/waiting.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace sheaf::detail {

using namespace std::chrono_literals;

void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, Clock::time_point deadline) {
  const std::chrono::nanoseconds since_epoch = deadline.time_since_epoch();
  const timespec until{since_epoch / 1s, (since_epoch % 1s).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == never ? nullptr : &until, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(const std::atomic<std::uint32_t>* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

bool Spin::again() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
  constexpr unsigned rounds_per_look = 64;
  if (++rounds_ % rounds_per_look != 0) return true;
  const Clock::time_point now = Clock::now();
  if (rounds_ == rounds_per_look) start_ = now;
  if (now - start_ > 4us) sched_yield();
  return now - start_ < 50us;
}

bool Flag::wait(Clock::time_point deadline) {
  std::uint32_t seen = clear;
  state_.compare_exchange_strong(seen, sleeping, std::memory_order_relaxed);
  while (state_.load(std::memory_order_acquire) != raised) {
    if (deadline != never && Clock::now() >= deadline) return false;
    futex_wait(state_, sleeping, deadline);
  }
  return true;
}

}  // namespace sheaf::detail
