// Measures something that piles up until work completes, and slows whoever adds to it.
//
// The work may itself be waiting for the thread that is slowed. So a wait ends when the pile has stopped shrinking,
// and there is no further one until it shrinks again.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "support/waiting.hpp"

namespace sheaf::detail {

class Backlog {
 public:
  std::uint64_t size() const { return size_.load(std::memory_order_relaxed); }

  void add(std::uint64_t amount) noexcept { size_.fetch_add(amount, std::memory_order_relaxed); }

  void remove(std::uint64_t amount) noexcept {
    const std::lock_guard lock(mutex_);
    ++removals_;
    if (size_.fetch_sub(amount, std::memory_order_relaxed) - amount <= goal_) shrunk_.notify_all();
  }

  void wait_until_at_most(std::uint64_t goal, Clock::duration patience) noexcept {
    std::unique_lock lock(mutex_);
    goal_ = goal;
    while (size() > goal && stalled_at_ != removals_) {
      const std::uint64_t before = removals_;
      if (!shrunk_.wait_for(lock, patience, [&] { return size() <= goal; })) stalled_at_ = before;
    }
  }

 private:
  std::atomic<std::uint64_t> size_{0};  // Relaxed: it only decides whether to wait.
  std::mutex mutex_;
  std::condition_variable shrunk_;
  std::uint64_t goal_ = 0;
  std::uint64_t removals_ = 1;
  std::uint64_t stalled_at_ = 0;
};

}  // namespace sheaf::detail
