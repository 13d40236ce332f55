#include "core/schedule/context.hpp"

#include <algorithm>

#include "core/object/registry.hpp"
#include "core/schedule/programs.hpp"

namespace sheaf::detail {

Context::Context(std::vector<Device*> devices, ErrorHandler handler, Kind kind)
    : Object(kind), devices_(std::move(devices)), handler_(std::move(handler)) {
  for (Device* device : devices_) {
    device->require_own();
    variables_.push_back(std::make_unique<Variables>(*device, kind == Kind::context ? Kind::device_global : kind));
  }
  registry_of<Context>().add(id_, *this);
}

Context::~Context() {
  registry_of<Context>().remove(id_);
  for (const auto& variables : variables_) {
    variables->withdraw_all();
    unbind_programs(*variables);
  }
}

void Context::release_without_blocking() noexcept {
  if (!release_unless_last()) host_threads().post(*this);
}

bool Context::has(const Device& device) const { return std::ranges::find(devices_, &device) != devices_.end(); }

void Context::describe(Description& description) const {
  if (handler_) description.holds_closure("async handler", handler_.get(), sizeof(*handler_));
}

Variables& Context::variables(const Device& device) {
  return *variables_[std::ranges::find(devices_, &device) - devices_.begin()];
}

void Context::withdraw(const Library& library) noexcept {
  for (const auto& variables : variables_) variables->withdraw(library);
}

void Context::swap_places(std::size_t one, std::size_t other) noexcept {
  std::swap(timelines_[one], timelines_[other]);
  timelines_[one]->in_context.place = one;
  timelines_[other]->in_context.place = other;
}

void Context::add_timeline(Timeline& timeline) {
  const std::lock_guard lock(mutex_);
  timeline.in_context = {timelines_.size(), timeline.end().ticket};
  timelines_.push_back(&timeline);
  swap_places(timeline.in_context.place, active_count_++);
}

void Context::remove_timeline(Timeline& timeline) noexcept {
  const std::lock_guard lock(mutex_);
  if (timeline.in_context.place < active_count_) swap_places(timeline.in_context.place, --active_count_);
  swap_places(timeline.in_context.place, timelines_.size() - 1);
  timelines_.pop_back();
}

void Context::activate(Timeline& timeline) noexcept {
  const std::lock_guard lock(mutex_);
  swap_places(timeline.in_context.place, active_count_++);
}

ContextProgress& Context::note_work() {
  const std::lock_guard lock(mutex_);
  for (std::size_t place = active_count_; place-- != 0;) {
    Timeline& timeline = *timelines_[place];
    const Point end = timeline.end();
    if (end.ticket != timeline.in_context.noted) {
      if (!is_complete(end)) progress_->append(end);
      timeline.in_context.noted = end.ticket;
    } else if (timeline.try_deactivate(end.ticket)) {
      swap_places(place, --active_count_);
    }
  }
  return *progress_;
}

bool Context::is_busy_except(const Timeline& timeline) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(timelines_,
                             [&](const Timeline* other) { return other != &timeline && !other->is_idle(); });
}

Points Context::busy_points() {
  Points points;
  const std::lock_guard lock(mutex_);
  for (const Timeline* timeline : timelines_) {
    if (const Point end = timeline->end(); !is_complete(end)) points.push_back(end);
  }
  return points;
}

Points Context::points_of(QueueId queue) {
  Points points;
  const std::lock_guard lock(mutex_);
  for (const Timeline* timeline : timelines_) {
    if (timeline->queue_id() == queue) points.push_back(timeline->end());
  }
  return points;
}

}  // namespace sheaf::detail
