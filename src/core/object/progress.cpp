#include "core/object/progress.hpp"

#include <thread>
#include <utility>

namespace sheaf::detail {

bool Progress::add(Waiter& waiter, Ticket ticket) noexcept {
  if (completed() >= ticket) return false;
  const std::lock_guard lock(mutex_);
  // Tickets are mostly awaited in order, so the end is tried first.
  Waiter** link = last_ != nullptr && last_->ticket_ <= ticket ? &last_->next_ : &first_;
  while (*link != nullptr && (*link)->ticket_ <= ticket) link = &(*link)->next_;
  waiter.ticket_ = ticket;
  waiter.next_ = std::exchange(*link, &waiter);
  if (waiter.next_ == nullptr) last_ = &waiter;
  publish_awaited();
  return completed() < ticket || !unlink(waiter);
}

bool Progress::remove(Waiter& waiter) noexcept {
  const std::lock_guard lock(mutex_);
  return unlink(waiter);
}

void Progress::finish_waking() noexcept {
  wake_due();
  while (wakers_.load() != 0) std::this_thread::yield();
}

void Progress::wake_due() noexcept {
  ++wakers_;
  Waiter* due = nullptr;
  {
    const std::lock_guard lock(mutex_);
    const Ticket reached = completed();
    Waiter** end = &due;
    for (; first_ != nullptr && first_->ticket_ <= reached; first_ = first_->next_) {
      *end = first_;
      end = &first_->next_;
    }
    *end = nullptr;
    if (first_ == nullptr) last_ = nullptr;
    publish_awaited();
  }
  while (due != nullptr) std::exchange(due, due->next_)->wake();
  --wakers_;
}

bool Progress::unlink(Waiter& waiter) {
  Waiter* previous = nullptr;
  for (Waiter* other = first_; other != &waiter; other = other->next_) {
    if (other == nullptr) return false;
    previous = other;
  }
  Waiter*& link = previous != nullptr ? previous->next_ : first_;
  link = waiter.next_;
  if (last_ == &waiter) last_ = previous;
  publish_awaited();
  return true;
}

void Progress::publish_awaited() { awaited_.store(first_ != nullptr ? first_->ticket_ : nothing_awaited); }

}  // namespace sheaf::detail
