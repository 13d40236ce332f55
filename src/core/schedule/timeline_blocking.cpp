// A timeline's operations that may hold up whoever issues them, such as a copy to ordinary host memory.
#include <algorithm>
#include <thread>
#include <utility>

#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

void Timeline::classify(Command& command) const noexcept {
  using Kind = backend::Operation::Kind;
  backend::Operation& operation = command.operation;
  if (operation.kind != Kind::launch && operation.kind != Kind::marker) {
    operation.may_block = operation.kind == Kind::native || device_.native().issuing_blocks(operation);
  }
  const bool has_node = operation.kind == Kind::launch || (operation.kind == Kind::copy && !operation.may_block);
  command.is_chainable = has_node && operation.timing == nullptr;
}

void Timeline::offer_blocking(Command& command) noexcept {
  on_host_ = &command;
  unclaimed_.store(&command, std::memory_order_relaxed);
  if (!command.is_issued_by_submitter && !std::exchange(issuer_.is_posted, true)) host_threads().post(issuer_);
}

void Timeline::Issuer::run_on_host() noexcept {
  {
    const std::lock_guard lock(owner.mutex_);
    is_posted = false;
  }
  owner.wait_for_turn_of_blocking();
  // Such an operation has mostly ended by the time that it has been issued.
  if (owner.issue_blocking(Progress::nothing_awaited)) owner.poll();
}

// A copy that waits inside a driver holds up other threads' allocations and new streams. It is not claimed meanwhile,
// so a thread that comes to wait for it issues it at once, which saves that thread a round trip to the device.
void Timeline::wait_for_turn_of_blocking() noexcept {
  for (std::size_t index = 0;; ++index) {
    std::unique_lock lock(mutex_);
    const Command* command = unclaimed_.load(std::memory_order_relaxed);
    if (command == nullptr || command->operation.kind == backend::Operation::Kind::native) return;
    if (index > command->after.size()) return;
    const Point earlier =
        index < command->after.size() ? command->after[index] : Point{this, command->operation.ticket - 1};
    lock.unlock();
    if (is_complete(earlier)) continue;
    earlier.timeline->send_gathered(earlier.ticket);
    earlier.timeline->lane_.load()->help(earlier.ticket);
  }
}

bool Timeline::issue_blocking(Ticket last) noexcept {
  if (unclaimed_.load(std::memory_order_relaxed) == nullptr) return false;
  std::unique_lock lock(mutex_);
  Command* command = unclaimed_.load(std::memory_order_relaxed);
  if (command == nullptr || command->operation.ticket > last) return false;
  unclaimed_.store(nullptr, std::memory_order_relaxed);
  try {
    backend::Lane& lane = opened_lane();
    lock.unlock();
    hand_over(lane, *command);
    lock.lock();
    note_issued(*command);
  } catch (...) {
    if (!lock) lock.lock();
    fail_parked(*command, std::current_exception());
  }
  on_host_ = nullptr;
  unpark();
  end_lease_if_drained(lock, false);
  return true;
}

bool Timeline::is_held(Ticket ticket) const {
  const Ticket passed = std::max(issued_.load(std::memory_order_relaxed), completed());
  return passed < std::min(ticket, held_until_.load(std::memory_order_relaxed)) &&
         ticket >= held_from_.load(std::memory_order_relaxed);
}

void Timeline::note_if_held(const Command& command) noexcept {
  const Ticket ticket = command.operation.ticket;
  const auto holds_up = [&](Point point) {
    return !is_complete(point) && (&point.timeline->device_ != &device_ || point.timeline->is_held(point.ticket));
  };
  if (!is_held(ticket)) {
    if (command.place == Command::Place::lane && std::ranges::none_of(command.after, holds_up)) return;
    held_from_.store(ticket, std::memory_order_relaxed);
  }
  held_until_.store(ticket, std::memory_order_relaxed);
}

void Timeline::flush() noexcept {
  const Ticket last = end().ticket;
  const auto is_issued = [&] { return std::max(issued_.load(std::memory_order_acquire), completed()) >= last; };
  for (Spin spin; !is_issued() && !is_held(last);) {
    if (!issue_blocking(last) && !spin.again()) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  send_gathered(last);
}

}  // namespace sheaf::detail
