#include "core/schedule/context_progress.hpp"

namespace sheaf::detail {

void ContextProgress::append(Point point) {
  const std::lock_guard lock(mutex_);
  points_.push_back(point);
  appended_.fetch_add(1, std::memory_order_relaxed);
}

Ticket ContextProgress::follow() noexcept {
  const Ticket last = appended_.load(std::memory_order_relaxed);
  if (has_reached(last)) return last;
  std::unique_lock lock(mutex_);
  if (self_) return last;
  self_ = shared_from_this();
  lock.unlock();
  defer();
  return last;
}

Point ContextProgress::take_point() noexcept {
  progress_.advance(taken_);
  const std::lock_guard lock(mutex_);
  if (points_.empty()) return {};
  const Point point = points_.front();
  points_.pop_front();
  ++taken_;
  return point;
}

// A point may have come since the last was taken.
void ContextProgress::finish() noexcept {
  std::shared_ptr<ContextProgress> self;
  {
    const std::lock_guard lock(mutex_);
    self.swap(self_);
  }
  follow();
}

}  // namespace sheaf::detail
