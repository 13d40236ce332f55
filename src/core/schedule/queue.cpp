#include "core/schedule/queue.hpp"

#include <algorithm>
#include <span>

#include "core/memory/device.hpp"
#include "core/schedule/submission.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

// Timelines that have been let go with work on them: those of single commands, and those of dropped queues.
constexpr std::uint64_t most_draining = 128;

Variables& variables_of(Context& context, Device& device) {
  context.require_own();
  if (!context.has(device)) throw Error(Fault::invalid, "the queue's device is not one of its context's devices");
  return context.variables(device);
}

}  // namespace

Queue::Queue(Context& context, Device& device, QueueOptions options, const ErrorHandler& handler, Kind kind)
    : Object(kind),
      context_(context),
      device_(device),
      options_(options),
      sink_(make<ErrorSink>(handler ? handler : context.handler())),
      variables_(variables_of(context, device)) {
  add_timeline();
  if (kind != Kind::internal) device.is_in_use.store(true, std::memory_order_relaxed);
}

Queue::~Queue() {
  for (Timeline* timeline : std::span(timelines_.data(), timeline_count_.load())) timeline->release();
  try {
    if (!sink_->handler()) return;
    if (Errors errors = sink_->take(); !errors.empty()) (*sink_->handler())(std::move(errors));
  } catch (const std::exception& thrown) {
    warn("an async handler threw while its queue was being destroyed:");
    warn(thrown.what());
  } catch (...) {
    warn("an async handler threw while its queue was being destroyed");
  }
}

void Queue::describe(Description& description) const {
  description.holds(context_.get());
  description.holds(sink_.get());
}

Point Queue::enqueue(CommandPtr& command) {
  if (options_.is_in_order) {
    command->is_in_order = true;
    return timelines_.front()->submit(command);
  }
  if (has_barrier_.load(std::memory_order_relaxed)) {
    const std::lock_guard lock(mutex_);
    command->depend_on(barrier_);
  }
  if (has_extra_timelines_.load(std::memory_order_relaxed)) {
    for (const Point point : command->after) {
      // The queue's extra timelines include those that fetch its buffers from other devices.
      if (&point.timeline->device() != &device_) continue;
      if (const Point extended = point.timeline->extend(id_, point.ticket, command)) return extended;
    }
  }
  if (command->place == Command::Place::lane) {
    Timeline& timeline = pick(*command);
    if (timeline.can_issue(*command)) return timeline.submit(command);
  }
  has_extra_timelines_.store(true, std::memory_order_relaxed);
  return Timeline::submit_alone(device_, submitter(), command);
}

Point Queue::submit(CommandPtr& command, Sequence* sequence) {
  if (device_.linger_if_closed())
    throw Error(Fault::shut_down, "the process is exiting, and the device's driver has been closed");
  if (checker) checker->submitting(*command, *context_, nullptr);
  const Point point = sequence != nullptr ? sequence->enqueue(*this, command) : enqueue(command);
  keep_pace(point);
  return point;
}

// Behind what the command depends on, where waiting costs nothing; or else where it waits for the least.
Timeline& Queue::pick(const Command& command) {
  const std::span own(timelines_.data(), timeline_count_.load(std::memory_order_acquire));
  for (const Point point : command.after) {
    if (std::ranges::find(own, point.timeline) == own.end()) continue;
    if (point == point.timeline->end() || !is_complete(point)) return *point.timeline;
  }
  if (const auto idle = std::ranges::find_if(own, &Timeline::is_idle); idle != own.end()) return **idle;
  if (own.size() < most_timelines) return add_timeline();
  return *own[turn_.fetch_add(1, std::memory_order_relaxed) % most_timelines];
}

Timeline& Queue::add_timeline() {
  const std::lock_guard lock(mutex_);
  const unsigned count = timeline_count_.load(std::memory_order_relaxed);
  if (count == most_timelines) return *timelines_.back();
  timelines_[count] = &Timeline::lease(device_, submitter(), options_.lane);
  timeline_count_.store(count + 1, std::memory_order_release);
  return *timelines_[count];
}

void Queue::keep_pace(Point submitted) noexcept {
  if (shares_lane_.load(std::memory_order_relaxed) && options_.is_in_order) first_timeline().flush();
  detail::keep_pace(submitted);
  Backlog& draining = context_->draining();
  draining.keep_within(most_draining, std::chrono::milliseconds(10));
}

Points Queue::ends() {
  require_own();
  if (has_extra_timelines_.load(std::memory_order_relaxed)) return context_->points_of(id_);
  Points points;
  for (const Timeline* timeline : std::span(timelines_.data(), timeline_count_.load(std::memory_order_acquire))) {
    points.push_back(timeline->end());
  }
  return points;
}

void Queue::set_barrier(Point point) {
  const std::lock_guard lock(mutex_);
  barrier_ = point;
  has_barrier_.store(true, std::memory_order_relaxed);
}

backend::Lane& Queue::share_lane() {
  require_own();
  backend::Lane& lane = first_timeline().shared_lane();
  lane.share_stream();
  shares_lane_.store(true, std::memory_order_relaxed);
  if (options_.is_in_order) first_timeline().flush();
  return lane;
}

void Queue::finish_shared_lane() {
  if (shares_lane_.load(std::memory_order_relaxed)) timelines_.front()->lane().finish_stream();
}

void Queue::wait() {
  if (options_.is_in_order && !has_extra_timelines_.load(std::memory_order_relaxed)) {
    require_own();
    wait_for_timeline(first_timeline().end());
  } else {
    for (const Point end : ends()) wait_for_timeline(end);
  }
  finish_shared_lane();
  sanitizers::acquire(sink_.get());
}

}  // namespace sheaf::detail
