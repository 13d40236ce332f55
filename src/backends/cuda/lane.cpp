#include "backends/cuda/lane.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/cuda/extras.hpp"
#include "backends/cuda/issue.hpp"

namespace sheaf::detail::cuda {

Lane::Lane(Gpu& gpu, backend::Monitor& monitor, backend::LaneObserver& observer, backend::LaneOptions options)
    : gpu_(gpu), monitor_(monitor), observer_(observer), marks_(gpu) {
  stream_ = own_stream_ = Extras::create_stream(options);
}

void* Lane::stream() {
  const std::lock_guard lock(mutex_);
  return stream_;
}

void Lane::finish_stream() {
  const Gpu::Call call(gpu_);
  if (!call) return;
  // A kernel's fault is reported with the commands that it fails.
  const Result result = driver.stream_synchronize(static_cast<StreamHandle>(stream()));
  if (!is_kernel_fault(result)) check(result, "finish the work on a stream");
}

void Lane::borrow_stream(void* stream) noexcept {
  const std::lock_guard lock(mutex_);
  stream_ = static_cast<StreamHandle>(stream);
}

void Lane::enqueue(backend::Operation& operation) {
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  if (operation.follows_observed) mark_end();
  if (operation.shape.scratch_bytes != 0) lend_scratch(operation);
  if (operation.timing != nullptr) marks_.start_timing(stream_);
  const Result result = issue(gpu_, operation, stream_);
  // After a kernel's fault the operation is accepted, and fails with the rest when the stream is next looked at.
  const bool is_accepted = result == success || is_kernel_fault(result);
  if (operation.timing != nullptr) {
    is_accepted ? marks_.end_timing(stream_, operation.ticket, *operation.timing) : marks_.abandon_timing();
  }
  if (!is_accepted) raise(result, "start a command");
  if (result != success) gpu_.abort_if_asserted();
  issued_ = operation.ticket;
}

void Lane::wait_for(backend::Lane& other, Ticket ticket) {
  const Gpu::Call call(gpu_);
  call.require();
  auto& source = static_cast<Lane&>(other);
  const std::scoped_lock lock(mutex_, source.mutex_);
  if (source.reached_ >= ticket) return;
  mark_end();  // A later mark for the work so far would wait for `other` too.
  if (source.marks_.covering(ticket) == nullptr) source.mark_end();
  EventHandle event = source.marks_.covering(ticket);
  const Result result =
      event != nullptr ? driver.stream_wait(stream_, event, 0) : driver.stream_synchronize(source.stream_);
  if (!is_kernel_fault(result)) check(result, "order two streams");
}

void Lane::help(Ticket ticket) noexcept {
  const Gpu::Call call(gpu_);
  if (!call) return;
  std::unique_lock lock(mutex_);
  if (reached_ >= ticket) return;
  EventHandle event = ticket < issued_ ? marks_.covering(ticket) : nullptr;
  if (event != nullptr && !marks_.pin(event)) event = nullptr;
  if (event == nullptr) ticket = issued_;
  StreamHandle stream = stream_;
  lock.unlock();
  const Result result = event != nullptr ? driver.event_synchronize(event) : driver.stream_synchronize(stream);
  lock.lock();
  if (event != nullptr) marks_.unpin(event);
  report(lock, ticket, result);
}

void Lane::poll() noexcept {
  const Gpu::Call call(gpu_);
  if (!call) return;
  std::unique_lock lock(mutex_);
  if (reached_ == issued_) return;
  Ticket ticket = issued_;
  Result result = driver.stream_query(stream_);
  if (result == not_ready) {
    ticket = reached_;
    result = marks_.query(ticket);
    mark_end();
  }
  report(lock, ticket, result);
}

void Lane::watch() noexcept { monitor_.watch(*this); }

bool Lane::look() noexcept {
  poll();
  const std::lock_guard lock(mutex_);
  return reached_ < issued_ && observer_.awaited() <= issued_;
}

void Lane::close() noexcept {
  // A user may have destroyed a stream that the lane has finished with.
  const Result result = driver.stream_synchronize(reached_ < issued_ ? stream_ : own_stream_);
  std::unique_lock lock(mutex_);
  report(lock, issued_, result);
  marks_.destroy();
  for (const Address block : scratch_) driver.free_device(block);
  driver.stream_destroy(own_stream_);
}

void Lane::mark_end() noexcept {
  // Without the mark, a wait covers more work than it has to.
  if (reached_ < issued_) marks_.mark(stream_, issued_);
}

void Lane::lend_scratch(backend::Operation& operation) {
  if (scratch_bytes_ < operation.shape.scratch_bytes) {
    const std::size_t bytes = std::bit_ceil(std::max<std::size_t>(operation.shape.scratch_bytes, 64 * 1024));
    scratch_.reserve(scratch_.size() + 1);
    Address block = 0;
    check(driver.allocate_device(&block, bytes), "allocate memory for a reduction");
    driver.set8(block, 0, scratch_header_bytes, stream_);
    scratch_.push_back(block);
    scratch_bytes_ = bytes;
  }
  std::memcpy(operation.closure, &scratch_.back(), sizeof(Address));
}

// Unlocks. A failure ends all work that the stream has been given.
void Lane::report(std::unique_lock<std::mutex>& lock, Ticket ticket, Result result) noexcept {
  if (result != success) {
    gpu_.abort_if_asserted();
    ticket = issued_;
    try {
      if (reached_ < ticket) raise(result, "finish its work, and the device is lost to this process");
    } catch (...) {
      observer_.failed(std::current_exception());
    }
  }
  marks_.retire(ticket);
  reached_ = std::max(reached_, ticket);
  lock.unlock();
  observer_.reached(ticket);
}

}  // namespace sheaf::detail::cuda
