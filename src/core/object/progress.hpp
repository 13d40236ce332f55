// How far a timeline has come, and who wants to be told when it comes further. Its lock is taken last of all.
#pragma once

#include <atomic>
#include <limits>
#include <mutex>

#include "backends/api/operation.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail {

class Waiter {
 public:
  // Called once, with no lock held, on whichever thread saw the work end. It must not block or run a user's code.
  virtual void wake() noexcept = 0;

 protected:
  ~Waiter() = default;

 private:
  friend class Progress;
  Ticket ticket_ = 0;
  Waiter* next_ = nullptr;
};

class alignas(cache_line) Progress {
 public:
  static constexpr Ticket nothing_awaited = std::numeric_limits<Ticket>::max();

  Ticket completed() const { return completed_.load(); }
  Ticket awaited() const { return awaited_.load(); }

  // Completes all tickets up to this one, and wakes their waiters.
  void advance(Ticket ticket) noexcept {
    Ticket before = completed_.load(std::memory_order_relaxed);
    while (before < ticket && !completed_.compare_exchange_weak(before, ticket)) {
    }
    if (awaited_.load() <= ticket) wake_due();
  }

  // Returns when the waiters of all complete tickets have been woken, whichever thread is doing that.
  void finish_waking() noexcept;

  // Returns false, and keeps nothing, if the ticket is already complete.
  bool add(Waiter& waiter, Ticket ticket) noexcept;
  // Returns false if it is too late: the waiter has been woken, or is about to be.
  bool remove(Waiter& waiter) noexcept;

 private:
  void wake_due() noexcept;
  bool unlink(Waiter& waiter);
  void publish_awaited();

  // `advance` writes the first and reads the second, and `add` does the opposite, so both are sequentially
  // consistent. The first also publishes the results of the work.
  std::atomic<Ticket> completed_{0};
  std::atomic<Ticket> awaited_{nothing_awaited};

  std::atomic<unsigned> wakers_{0};  // Threads in `wake_due`. Leaving releases what their waiters did.
  std::mutex mutex_;
  Waiter* first_ = nullptr;  // Sorted by ticket.
  Waiter* last_ = nullptr;
};

}  // namespace sheaf::detail
