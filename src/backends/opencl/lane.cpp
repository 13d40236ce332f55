#include "backends/opencl/lane.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/opencl/issue.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::opencl {
namespace {

// Positive while the command has not ended.
cl_int status_of(cl_event event) {
  cl_int status = CL_SUCCESS;
  const cl_int result = driver.event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return result == CL_SUCCESS ? status : result;
}

}  // namespace

Lane::Lane(Accelerator& device, backend::Monitor& monitor, backend::LaneObserver& observer)
    : device_(device), monitor_(monitor), observer_(observer), queue_(device.create_queue(false)) {}

void Lane::enqueue(backend::Operation& operation) {
  using Kind = backend::Operation::Kind;
  const Pass pass(device_.gate);
  pass.require();
  std::unique_lock lock(mutex_);
  if (operation.timing != nullptr && !is_timed_) start_timing();
  if (operation.kind == Kind::native) call_native(lock, operation);
  const bool is_work = operation.kind != Kind::marker && operation.kind != Kind::prefetch;
  if (is_work || operation.timing != nullptr || !awaited_.empty()) add_pending(operation);
  issued_ = operation.ticket;
}

// The marker that is issued afterwards ends the call's work.
void Lane::call_native(std::unique_lock<std::mutex>& lock, backend::Operation& operation) {
  if (!awaited_.empty()) check(driver.marker(queue_, awaited_.size(), awaited_.data(), nullptr), "order two queues");
  lock.unlock();
  try {
    operation.native_call(operation.closure, queue_);
  } catch (...) {
    driver.finish(queue_);
    throw;
  }
  lock.lock();
}

void Lane::add_pending(backend::Operation& operation) {
  scratch_.lend_to(operation, [&](std::size_t bytes) {
    return device_.allocate_with(bytes, std::array<std::byte, scratch_header_bytes>{});
  });
  Pending& added = pending_.emplace_back(operation.ticket, nullptr, operation.timing, 0);
  try {
    if (operation.timing != nullptr) added.queued_ns = now_ns();
    added.event = issue(device_, operation, queue_, awaited_);
  } catch (...) {
    pending_.pop_back();
    throw;
  }
  driver.flush(queue_);
  for (cl_event event : awaited_) driver.event_release(event);
  awaited_.clear();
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
  if (cl_event event = event_for(ticket)) {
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
  const cl_int result = driver.finish(queue_);
  std::unique_lock lock(mutex_);
  while (!pending_.empty()) retire_front(result);
  for (cl_event event : awaited_) driver.event_release(event);
  driver.queue_release(queue_);
  report(lock);
}

cl_event Lane::event_for(Ticket ticket) const {
  const auto later = std::ranges::upper_bound(pending_, ticket, {}, &Pending::ticket);
  return later == pending_.begin() ? nullptr : std::prev(later)->event;
}

void Lane::hold_back_for(cl_event event) {
  if (event == nullptr) return;
  awaited_.push_back(event);
  driver.event_retain(event);
}

// Only a queue that was made for it keeps times, and those slow every command down.
void Lane::start_timing() {
  hold_back_for(event_for(issued_));
  cl_command_queue timed = device_.create_queue(true);
  driver.queue_release(std::exchange(queue_, timed));
  is_timed_ = true;
}

void Lane::retire_front(cl_int status) noexcept {
  const Pending& done = pending_.front();
  if (done.timing != nullptr) {
    const auto time = [&](cl_uint info) { return ask<std::uint64_t>(driver.event_time, done.event, info); };
    // The device's clock is its own, and the one moment known on both is when the command was queued. That was a
    // little after `queued_ns`, so these times are never in the future.
    const std::uint64_t queued = time(CL_PROFILING_COMMAND_QUEUED);
    const std::uint64_t start = std::max(time(CL_PROFILING_COMMAND_START), queued);
    done.timing->start = done.queued_ns + (start - queued);
    done.timing->end = done.queued_ns + (std::max(time(CL_PROFILING_COMMAND_END), start) - queued);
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
    const cl_int status = status_of(pending_.front().event);
    if (status > 0) break;
    retire_front(status);
  }
  device_.reports.deliver();
  const Ticket ticket = reached_ = pending_.empty() ? issued_ : std::min(pending_.front().ticket - 1, issued_);
  lock.unlock();
  observer_.reached(ticket);
}

}  // namespace sheaf::detail::opencl
