// Measures something that piles up until work completes, and slows whoever adds to it.
//
// The work may itself be waiting for the thread that is slowed. So a wait ends when the pile has stopped shrinking.
// What is left then counts as stuck, and no longer towards the limit, and there is no further wait until some of the
// pile has gone.
#pragma once

#include <algorithm>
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
    const std::uint64_t left = size_.fetch_sub(amount, std::memory_order_relaxed) - amount;
    stuck_ = std::min(stuck_, left);
    if (left <= stuck_ + goal_) shrunk_.notify_all();
  }

  // If the pile is over the limit, waits until it is at half of it. Returns whether it was over.
  bool keep_within(std::uint64_t limit, Clock::duration patience) noexcept {
    if (size() <= limit) return false;
    std::unique_lock lock(mutex_);
    if (size() <= stuck_ + limit) return false;
    goal_ = limit / 2;
    while (stalled_at_ != removals_) {
      const std::uint64_t before = removals_;
      if (shrunk_.wait_for(lock, patience, [&] { return size() <= stuck_ + goal_; })) return true;
      stalled_at_ = before;
    }
    stuck_ = size();
    return true;
  }

 private:
  std::atomic<std::uint64_t> size_{0};  // Relaxed: it only decides whether to wait.
  std::mutex mutex_;
  std::condition_variable shrunk_;
  std::uint64_t stuck_ = 0;
  std::uint64_t goal_ = 0;
  std::uint64_t removals_ = 1;
  std::uint64_t stalled_at_ = 0;
};

}  // namespace sheaf::detail
