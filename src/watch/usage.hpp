// Live bytes over time, in a bounded number of steps that grow longer as the program runs.
#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "support/waiting.hpp"
#include "watch/journal.hpp"

namespace sheaf::detail::watch {

class Usage {
 public:
  Usage() { peaks_.reserve(most_steps); }

  void change(std::size_t added, std::size_t removed) {
    const std::lock_guard lock(mutex_);
    catch_up();
    live_ += added - removed;
    peaks_.back() = std::max(peaks_.back(), live_);
  }

  void write_to(journal::Snapshot& snapshot) {
    const std::lock_guard lock(mutex_);
    catch_up();
    snapshot.step_ns = journal::Number{1} << step_bits_;
    snapshot.peak_bytes = peaks_;
    snapshot.live_bytes = live_;
  }

 private:
  static constexpr std::size_t most_steps = 512;

  void catch_up() {
    const std::uint64_t elapsed = now_ns() - start_;
    for (; elapsed >> step_bits_ >= most_steps; ++step_bits_) {
      peaks_.resize(most_steps, live_);
      for (std::size_t step = 0; step < most_steps / 2; ++step) {
        peaks_[step] = std::max(peaks_[2 * step], peaks_[2 * step + 1]);
      }
      peaks_.resize(most_steps / 2);
    }
    peaks_.resize((elapsed >> step_bits_) + 1, live_);
  }

  const std::uint64_t start_ = now_ns();
  std::mutex mutex_;
  unsigned step_bits_ = 10;
  journal::Number live_ = 0;
  std::vector<journal::Number> peaks_;
};

}  // namespace sheaf::detail::watch
