// How far all of a context's work has come, as one sequence of tickets.
//
// Each ticket stands for one point and all before it. So whatever waits for "the work so far" needs only the points
// that are new since the last such wait, and many waits cost no more than the work does.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "core/schedule/waits.hpp"

namespace sheaf::detail {

class ContextProgress final : public std::enable_shared_from_this<ContextProgress>, private Deferred {
 public:
  void append(Point point);
  // Sees to it that the points so far are followed, and returns the last one's ticket. The caller holds no lock.
  Ticket follow() noexcept;

  bool has_reached(Ticket ticket) const { return progress_.completed() >= ticket; }
  // Returns false, and keeps nothing, if the ticket is already complete.
  bool notify_at(Ticket ticket, detail::Waiter& waiter) noexcept { return progress_.add(waiter, ticket); }

 private:
  Point take_point() noexcept override;
  void finish() noexcept override;

  std::mutex mutex_;
  std::deque<Point> points_;  // Those that have not been taken.
  // Written under the mutex. Relaxed: a reader has since held that, or the context's lock.
  std::atomic<Ticket> appended_{0};
  Ticket taken_ = 0;                       // Only the thread that is following touches it.
  std::shared_ptr<ContextProgress> self_;  // Set while it follows points, which it may do beyond its context's end.
  Progress progress_;
};

}  // namespace sheaf::detail
