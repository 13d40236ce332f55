// How threads wait: a brief spin, then a futex.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point never = Clock::time_point::max();
inline constexpr std::size_t cache_line = 64;

// The time line of all profiling figures.
inline std::uint64_t now_ns() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

// Sleeps while `word` holds `expected`. It may return for no reason.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, Clock::time_point deadline = never);
// Harmless if the word's memory has been released by then.
void futex_wake(const std::atomic<std::uint32_t>* word);

// Paces a polling loop: `while (!done() && spin.again()) {}`. It lasts about as long as sleeping and being woken
// would cost several times over, and gives way to other threads that want the core.
class Spin {
 public:
  bool again();
  unsigned rounds() const { return rounds_; }

 private:
  unsigned rounds_ = 0;
  Clock::time_point start_;
};

// Set once by one thread, awaited by one other, which may destroy it as soon as it sees it set.
class Flag {
 public:
  void set() {
    const auto* word = &state_;
    if (state_.exchange(raised, std::memory_order_release) == sleeping) futex_wake(word);
  }

  // Returns whether the flag was set before the deadline.
  bool wait(Clock::time_point deadline = never);

 private:
  enum : std::uint32_t { clear, sleeping, raised };
  std::atomic<std::uint32_t> state_{clear};
};

}  // namespace sheaf::detail
