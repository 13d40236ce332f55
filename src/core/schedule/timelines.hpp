// All of the process's timelines. None is ever destroyed: one that is not leased waits here for its next lease.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "core/object/per_process.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

class Timelines {
 public:
  class Iterator {
   public:
    explicit Iterator(Timeline* first = nullptr) : current_(first) {}
    Timeline& operator*() const { return *current_; }
    void operator++() { current_ = current_->next_in_process; }
    bool operator==(const Iterator&) const = default;

   private:
    Timeline* current_;
  };

  // Every timeline that there was when `begin` was called, leased or not.
  Iterator begin() const { return Iterator(first_.load(std::memory_order_acquire)); }
  static Iterator end() { return Iterator(); }

  Timeline& take(Device& device, backend::LaneOptions options);
  void give_back(Timeline& timeline) noexcept;

  // As far as is known without asking it.
  bool is_idle(const Device& device) const;

 private:
  std::atomic<Timeline*> first_{nullptr};  // Written under the mutex. Releases the timeline.
  std::mutex mutex_;
  // In each list the last one returned comes first: its worker may still be spinning.
  std::map<std::pair<const Device*, backend::LaneOptions>, Timeline*> spare_;
};

inline Timelines& timelines() { return per_process<Timelines>(); }

// The ledger, with the commands. Those are counted from the timelines' tickets, which costs a launch nothing.
std::array<ledger::Count, kind_count> count_objects();

}  // namespace sheaf::detail
