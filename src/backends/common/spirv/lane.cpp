#include "backends/common/spirv/lane.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "backends/common/spirv/issue.hpp"

namespace sheaf::detail::spirv {

Lane::Lane(Accelerator& device, backend::Monitor& monitor, backend::LaneObserver& observer)
    : device_(device), monitor_(monitor), observer_(observer), stream_(device.driver->open_stream()) {}

bool Lane::needs_event(const backend::Operation& operation) const {
  using Kind = backend::Operation::Kind;
  const bool is_work = operation.kind != Kind::marker && operation.kind != Kind::prefetch;
  return is_work || operation.timing != nullptr || has_new_waits_ || is_shared_.load(std::memory_order_relaxed);
}

void* Lane::closure_room_for(const backend::Operation& operation) {
  const bool is_launch = operation.kind == backend::Operation::Kind::launch;
  if (!is_launch || (operation.function->traits & closure_in_memory) == 0) return nullptr;
  const std::size_t bytes = std::bit_ceil<std::size_t>(operation.function->record.closure_size);
  if (closure_room_.size() < bytes) {
    closure_room_ = {static_cast<std::byte*>(device_.memory.require(backend::MemoryKind::device, bytes)), bytes};
  }
  return closure_room_.data();
}

void Lane::enqueue(backend::Operation& operation) {
  const Pass pass(device_.gate);
  pass.require();
  const std::lock_guard issuing(stream_mutex_);
  scratch_.lend_to(operation, [&](std::size_t bytes) {
    return device_.memory.require_with(bytes, std::array<std::byte, scratch_header_bytes>{});
  });
  EventPointer event;
  if (needs_event(operation)) event = issue(*device_.driver, operation, *stream_, closure_room_for(operation));
  try {
    const std::lock_guard lock(mutex_);
    if (event) pending_.push_back({operation.ticket, event, operation.timing});
    issued_ = operation.ticket;
  } catch (...) {
    if (event) event->wait();  // What has started must not outlive an operation that has failed.
    throw;
  }
  has_new_waits_ = false;
}

void Lane::wait_for(backend::Lane& other, Ticket ticket) {
  const Pass pass(device_.gate);
  pass.require();
  const EventPointer event = static_cast<Lane&>(other).event_for(ticket);
  if (!event) return;
  const std::lock_guard issuing(stream_mutex_);
  stream_->wait_for(*event);
  has_new_waits_ = true;
}

void Lane::help(Ticket ticket) noexcept {
  const Pass pass(device_.gate);
  if (!pass) return;
  if (const EventPointer event = event_for(ticket)) event->wait();
  Lock lock(mutex_);
  report(lock);
}

void Lane::poll() noexcept {
  const Pass pass(device_.gate);
  if (!pass) return;
  Lock lock(mutex_);
  if (reached_ != issued_) report(lock);
}

void Lane::watch() noexcept { monitor_.watch(*this); }

bool Lane::look() noexcept {
  poll();
  const std::lock_guard lock(mutex_);
  return reached_ < issued_ && observer_.awaited() <= issued_;
}

void* Lane::stream() {
  const Pass pass(device_.gate);
  pass.require();
  return stream_->handle();
}

void Lane::share_stream() { is_shared_.store(true, std::memory_order_relaxed); }

void Lane::finish_stream() {
  const Pass pass(device_.gate);
  if (!pass) return;
  EventPointer end;
  try {
    const std::lock_guard issuing(stream_mutex_);
    end = stream_->mark_end();
  } catch (const Error& error) {
    // There is nothing left to wait for. A loss is reported with the commands that it fails.
    if (error.fault() == Fault::lost || error.fault() == Fault::shut_down) return;
    throw;
  }
  end->wait();
}

void Lane::borrow_stream(void* stream) noexcept {
  if (const Pass pass(device_.gate); pass) stream_->borrow(stream);
  is_shared_.store(stream != nullptr, std::memory_order_relaxed);
}

void Lane::return_stream() noexcept {
  if (is_shared_.load(std::memory_order_relaxed)) borrow_stream(nullptr);
}

void Lane::close() noexcept {
  Lock lock(mutex_);
  for (const Pending& operation : pending_) operation.event->wait();
  report(lock);
  stream_.reset();
}

EventPointer Lane::event_for(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  const auto later = std::ranges::upper_bound(pending_, ticket, {}, &Pending::ticket);
  return later == pending_.begin() ? nullptr : std::prev(later)->event;
}

bool Lane::has_ended(const Pending& operation) noexcept {
  try {
    if (!operation.event->has_ended()) return false;
    if (operation.timing != nullptr) operation.event->read_times(*operation.timing);
  } catch (...) {
    observer_.failed(std::current_exception());
  }
  return true;
}

// Retires what has ended, and unlocks.
void Lane::report(Lock& lock) noexcept {
  while (!pending_.empty() && has_ended(pending_.front())) pending_.pop_front();
  device_.reports.deliver();
  reached_ = pending_.empty() ? issued_ : pending_.front().ticket - 1;
  const Ticket ticket = reached_;
  lock.unlock();
  observer_.reached(ticket);
}

}  // namespace sheaf::detail::spirv
