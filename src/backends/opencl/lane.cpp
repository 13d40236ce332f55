#include "backends/opencl/lane.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "backends/opencl/issue.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::opencl {
namespace {

// Positive while the command has not ended.
Result status_of(EventHandle event) {
  Result status = success;
  const Result result = driver.event_info(event, Info::event_command_execution_status, sizeof status, &status, nullptr);
  return result == success ? status : result;
}

}  // namespace

Lane::Lane(Accelerator& device, backend::Monitor& monitor, backend::LaneObserver& observer)
    : device_(device), monitor_(monitor), observer_(observer), queue_(device.create_queue(false)) {}

void Lane::enqueue(backend::Operation& operation) {
  using Kind = backend::Operation::Kind;
  const Pass pass(device_.gate);
  pass.require();
  const std::lock_guard lock(mutex_);
  const bool is_work = operation.kind != Kind::marker && operation.kind != Kind::prefetch;
  if (is_work || operation.timing != nullptr || !awaited_.empty()) {
    if (operation.timing != nullptr && !is_timed_) start_timing();
    if (operation.shape.scratch_bytes != 0) lend_scratch(operation);
    Pending& added = pending_.emplace_back(operation.ticket, nullptr, operation.timing, 0);
    try {
      if (operation.timing != nullptr) added.queued_ns = now_ns();
      added.event = issue(device_, operation, queue_, awaited_);
    } catch (...) {
      pending_.pop_back();
      throw;
    }
    driver.flush(queue_);
    for (EventHandle event : awaited_) driver.event_release(event);
    awaited_.clear();
  }
  issued_ = operation.ticket;
}

void Lane::wait_for(backend::Lane& other, Ticket ticket) {
  const Pass pass(device_.gate);
  pass.require();
  auto& source = static_cast<Lane&>(other);
  const std::scoped_lock lock(mutex_, source.mutex_);
  hold_back_for(source.event_for(ticket));
}

void Lane::help(Ticket ticket) noexcept {
  const Pass pass(device_.gate);
  if (!pass) return;
  std::unique_lock lock(mutex_);
  if (EventHandle event = event_for(ticket)) {
    driver.event_retain(event);
    lock.unlock();
    // Asking sees the end of a short command sooner than being woken does.
    Spin spin;
    while (status_of(event) > 0 && spin.again()) {
    }
    driver.event_wait(1, &event);
    driver.event_release(event);
    lock.lock();
  }
  report(lock);
}

void Lane::poll() noexcept {
  const Pass pass(device_.gate);
  if (!pass) return;
  std::unique_lock lock(mutex_);
  if (reached_ != issued_) report(lock);
}

void Lane::watch() noexcept { monitor_.watch(*this); }

bool Lane::look() noexcept {
  poll();
  const std::lock_guard lock(mutex_);
  return reached_ < issued_ && observer_.awaited() <= issued_;
}

void Lane::close() noexcept {
  const Result result = driver.finish(queue_);
  std::unique_lock lock(mutex_);
  while (!pending_.empty()) retire_front(result);
  for (EventHandle event : awaited_) driver.event_release(event);
  driver.queue_release(queue_);
  report(lock);
}

EventHandle Lane::event_for(Ticket ticket) const {
  const auto later = std::ranges::upper_bound(pending_, ticket, {}, &Pending::ticket);
  return later == pending_.begin() ? nullptr : std::prev(later)->event;
}

void Lane::hold_back_for(EventHandle event) {
  if (event == nullptr) return;
  awaited_.push_back(event);
  driver.event_retain(event);
}

// Only a queue that was made for it keeps times, and those slow every command down.
void Lane::start_timing() {
  hold_back_for(event_for(issued_));
  QueueHandle timed = device_.create_queue(true);
  driver.queue_release(std::exchange(queue_, timed));
  is_timed_ = true;
}

void Lane::lend_scratch(backend::Operation& operation) {
  if (scratch_bytes_ < operation.shape.scratch_bytes) {
    const std::size_t bytes = std::bit_ceil(std::max<std::size_t>(operation.shape.scratch_bytes, 64 * 1024));
    scratch_ = device_.allocate_zeros(bytes);
    scratch_bytes_ = bytes;
  }
  std::memcpy(operation.closure, &scratch_, sizeof scratch_);
}

void Lane::retire_front(Result status) noexcept {
  const Pending& done = pending_.front();
  if (done.timing != nullptr) {
    const auto time = [&](Info info) { return ask<std::uint64_t>(driver.event_time, done.event, info); };
    // The device's clock is its own, and the one moment known on both is when the command was queued. That was a
    // little after `queued_ns`, so these times are never in the future.
    const std::uint64_t queued = time(Info::profiling_command_queued);
    const std::uint64_t start = std::max(time(Info::profiling_command_start), queued);
    done.timing->start = done.queued_ns + (start - queued);
    done.timing->end = done.queued_ns + (std::max(time(Info::profiling_command_end), start) - queued);
  }
  try {
    check(status, "finish a command");
  } catch (...) {
    observer_.failed(std::current_exception());
  }
  driver.event_release(done.event);
  pending_.pop_front();
}

// Retires what has ended, and unlocks.
void Lane::report(std::unique_lock<std::mutex>& lock) noexcept {
  while (!pending_.empty()) {
    const Result status = status_of(pending_.front().event);
    if (status > 0) break;
    retire_front(status);
  }
  device_.deliver_reports();
  const Ticket ticket = reached_ = pending_.empty() ? issued_ : std::min(pending_.front().ticket - 1, issued_);
  lock.unlock();
  observer_.reached(ticket);
}

}  // namespace sheaf::detail::opencl
