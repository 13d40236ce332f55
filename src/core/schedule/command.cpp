#include "core/schedule/command.hpp"

#include <algorithm>

#include "core/schedule/timeline.hpp"

namespace sheaf::detail {
namespace {

thread_local const Command* task_of_this_thread = nullptr;
thread_local bool this_thread_is_releasing = false;

}  // namespace

Command::~Command() {
  if (destroy != nullptr) destroy(operation.closure);  // It was never submitted.
  free_closure();
  if (ordering) {
    const sanitizers::Hidden hidden;
    ordering.reset();
  }
}

void* Command::allocate_closure(std::size_t size, std::size_t alignment) {
  free_closure();
  operation.closure_size = size;
  if (size <= sizeof(small_closure_) && alignment <= 16) return operation.closure = small_closure_;
  std::size_t room = size + (alignment > blocks::alignment ? alignment : 0);
  void* start = block_ = blocks::allocate(room);
  block_size_ = room;
  return operation.closure = std::align(alignment, size, start, room);
}

void Command::free_closure() noexcept {
  if (block_ != nullptr) blocks::release(std::exchange(block_, nullptr), block_size_);
}

void Command::depend_on(Point point) {
  if (!point) return;
  const auto same = std::ranges::find(after, point.timeline, &Point::timeline);
  if (same == after.end()) {
    after.push_back(point);
  } else {
    same->ticket = std::max(same->ticket, point.ticket);
  }
}

Profile& Command::profile() {
  if (!profile_) profile_ = make<Profile>();
  operation.timing = &profile_->timing;
  return *profile_;
}

void Command::cancel() noexcept {
  place = Place::host;
  call = nullptr;
  kernel = nullptr;
  batched_kernels = {};
  operation.native_call = nullptr;
}

const Command* Command::running_task() { return task_of_this_thread; }

bool Command::is_releasing() { return this_thread_is_releasing; }

void Command::wake() noexcept { host_threads().post(*this); }

void Command::run_on_host() noexcept {
  if (place == Place::host) {
    run_task();
    if (destroy == nullptr) host_threads().about_to_finish();
    if (!timeline->finish_on_host(*this)) return;
  }
  if (ordering) ordering->after.front() = timeline;  // The destructor comes after the command itself.
  {
    const sanitizers::Shown shown(ordering.get());
    this_thread_is_releasing = true;
    if (destroy != nullptr) destroy(operation.closure);
    this_thread_is_releasing = false;
  }
  timeline->retire(*this);
}

void Command::run_task() noexcept {
  if (operation.timing != nullptr) operation.timing->start = now_ns();
  {
    const sanitizers::Shown shown(ordering.get());
    task_of_this_thread = this;
    std::exception_ptr failure;
    try {
      if (call != nullptr) call(operation.closure);
    } catch (...) {
      failure = std::current_exception();
    }
    if (failure) timeline->failed(std::move(failure));
    task_of_this_thread = nullptr;
  }
  if (operation.timing != nullptr) operation.timing->end = now_ns();
}

}  // namespace sheaf::detail
