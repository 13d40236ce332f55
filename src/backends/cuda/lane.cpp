#include "backends/cuda/lane.hpp"

#include <algorithm>
#include <array>

#include "backends/cuda/issue.hpp"
#include "backends/cuda/partitions.hpp"

namespace sheaf::detail::cuda {

Lane::Lane(Gpu& gpu, Batches& batches, backend::Monitor& monitor, backend::LaneObserver& observer,
           backend::LaneOptions options)
    : gpu_(gpu),
      batches_(batches),
      monitor_(monitor),
      observer_(observer),
      is_in_partition_(options.partition != nullptr),
      own_stream_(create_stream(options)),
      stream_(own_stream_),
      marks_(gpu) {}

void* Lane::stream() {
  const std::lock_guard lock(mutex_);
  return stream_;
}

void Lane::share_stream() {
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  if (!relies_on_marks()) mark_end_or_finish();
  is_shared_ = true;
}

void Lane::finish_stream() {
  const Gpu::Call call(gpu_);
  if (!call) return;
  Lock lock(mutex_);
  if (is_captured()) throw Error(Fault::invalid, "a queue cannot be waited for while its stream is being captured");
  StreamHandle stream = stream_;
  lock.unlock();
  // A kernel's fault is reported with the commands that it fails.
  const Result result = driver.stream_synchronize(stream);
  if (!is_kernel_fault(result)) check(result, "finish the work on a stream");
}

void Lane::borrow_stream(void* stream) noexcept {
  const std::lock_guard lock(mutex_);
  stream_ = static_cast<StreamHandle>(stream);
  is_shared_ = true;
}

void Lane::return_stream() noexcept {
  const std::lock_guard lock(mutex_);
  stream_ = own_stream_;
  is_shared_ = false;
}

bool Lane::is_captured() const {
  int status = 0;
  return is_shared_ && driver.capture_status(stream_, &status) == success && status != 0;
}

// A captured operation becomes a node of the user's graph. For the lane it has then ended with the one before it.
void Lane::enqueue(backend::Operation& operation) {
  const Gpu::Call call(gpu_);
  call.require();
  Lock lock(mutex_);
  const bool is_captured = this->is_captured();
  const bool is_timed = operation.timing != nullptr && !is_captured;
  if (operation.follows_observed) mark_end();
  if (address_of(stream_) == stream_per_thread && !is_captured && marks_.last() != nullptr) {
    driver.stream_wait(stream_, marks_.last(), 0);  // The last operation may have come from another thread.
  }
  scratch_.lend_to(operation, [this](std::size_t bytes) { return allocate_scratch(bytes); });
  if (is_timed) marks_.start_timing(stream_);
  Result result = success;
  try {
    const bool unlocks = operation.may_block && !operation.is_brief;  // That costs an event.
    result = unlocks ? issue_unlocked(lock, operation, is_captured) : issue(gpu_, operation, stream_);
    // After a kernel's fault the operation is accepted, and fails with the rest when the stream is next looked at.
    if (!is_kernel_fault(result)) check(result, "start a command");
  } catch (...) {
    if (is_timed) marks_.abandon_timing();
    throw;
  }
  if (is_timed) marks_.end_timing(stream_, operation.ticket, *operation.timing);
  if (result != success) gpu_.abort_if_asserted();
  issued_ = operation.ticket;
  if (is_shared_ && !is_captured) mark_end_or_finish();
}

Result Lane::issue_unlocked(Lock& lock, const backend::Operation& operation, bool is_captured) {
  if (!is_shared_) mark_end_or_finish();
  is_issuing_unlocked_ = true;
  StreamHandle stream = stream_;
  lock.unlock();
  const auto relock = [&] {
    lock.lock();
    is_issuing_unlocked_ = false;
  };
  try {
    const Result result = issue(gpu_, operation, stream);
    relock();
    return result;
  } catch (...) {
    if (!is_captured) driver.stream_synchronize(stream);  // What has started must not outlive a failed operation.
    relock();
    throw;
  }
}

EventHandle Lane::event_for(Ticket ticket) const {
  EventHandle event = marks_.covering(ticket);
  return event == nullptr && relies_on_marks() ? marks_.last() : event;
}

void Lane::wait_for(backend::Lane& other, Ticket ticket) {
  const Gpu::Call call(gpu_);
  call.require();
  auto& source = static_cast<Lane&>(other);
  const std::scoped_lock lock(mutex_, source.mutex_);
  if (source.reached_ >= ticket) return;
  mark_end();  // A later mark for the work so far would wait for `other` too.
  if (!source.relies_on_marks() && source.event_for(ticket) == nullptr) source.mark_end_or_finish();
  EventHandle event = source.event_for(ticket);
  if (event == nullptr) return;
  // A graph cannot wait for work outside it, so that has to end before the graph can be launched.
  const Result result = is_captured() ? driver.event_synchronize(event) : driver.stream_wait(stream_, event, 0);
  if (!is_kernel_fault(result)) check(result, "order two streams");
}

void Lane::help(Ticket ticket) noexcept {
  const Gpu::Call call(gpu_);
  if (!call) return;
  Lock lock(mutex_);
  if (reached_ >= ticket) return;
  EventHandle event = ticket < issued_ || relies_on_marks() ? event_for(ticket) : nullptr;
  if (event == nullptr && relies_on_marks()) return report(lock, issued_, gpu_.fault());
  if (event != nullptr && !marks_.pin(event)) return;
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
  Lock lock(mutex_);
  if (reached_ == issued_) return;
  Ticket ticket = reached_;
  const Result result = query(ticket);
  report(lock, ticket, result);
}

// Only a synchronisation makes the driver print what kernels have printed, so what has ended is also waited for.
Result Lane::query(Ticket& reached) noexcept {
  if (!relies_on_marks()) {
    const Result result = driver.stream_query(stream_);
    if (result == success) reached = issued_;
    if (result != not_ready) return result == success ? driver.stream_synchronize(stream_) : result;
  } else if (marks_.last() == nullptr) {
    reached = issued_;
    return gpu_.fault();
  }
  Result result = marks_.query(reached);
  if (result == success && reached > reached_) result = driver.event_synchronize(marks_.covering(reached));
  if (relies_on_marks() && reached >= marks_.last_ticket()) reached = issued_;
  mark_end();
  return result;
}

void Lane::watch() noexcept { monitor_.watch(*this); }

bool Lane::look() noexcept {
  poll();
  const std::lock_guard lock(mutex_);
  return reached_ < issued_ && observer_.awaited() <= issued_;
}

void Lane::close() noexcept {
  Lock lock(mutex_);
  // A user may have destroyed a stream that the lane has borrowed.
  Result result = is_shared_ && marks_.last() != nullptr ? driver.event_synchronize(marks_.last()) : success;
  if (result == success && !is_shared_) result = driver.stream_synchronize(own_stream_);
  report(lock, issued_, result);
  marks_.destroy();
  for (const Address block : scratch_blocks_) driver.free_device(block);
  driver.stream_destroy(own_stream_);
}

// Without the mark, a wait covers more work than it has to.
void Lane::mark_end() noexcept {
  if (reached_ < issued_ && !relies_on_marks()) marks_.mark(stream_, issued_);
}

void Lane::mark_end_or_finish() noexcept {
  if (reached_ < issued_ && !marks_.mark(stream_, issued_)) driver.stream_synchronize(stream_);
}

void* Lane::allocate_scratch(std::size_t bytes) {
  scratch_blocks_.reserve(scratch_blocks_.size() + 1);
  Address block = 0;
  check(driver.allocate_device(&block, bytes), "allocate memory for a reduction");
  scratch_blocks_.push_back(block);
  if (is_captured()) {
    gpu_.write(block, std::array<char, scratch_header_bytes>{}.data(), scratch_header_bytes);
  } else {
    check(driver.set8(block, 0, scratch_header_bytes, stream_), "clear memory for a reduction");
  }
  return reinterpret_cast<void*>(block);
}

// Unlocks. A failure ends all work that the stream has been given.
void Lane::report(Lock& lock, Ticket ticket, Result result) noexcept {
  if (is_about_capture(result)) {
    ticket = reached_;
  } else if (result != success) {
    gpu_.abort_if_asserted();
    ticket = issued_;
    try {
      if (reached_ < ticket) {
        throw Error(Fault::lost,
                    "CUDA could not finish its work, and the device is lost to this process: " + describe(result));
      }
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
