#include "core/schedule/context.hpp"

#include <algorithm>

#include "core/process/root.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

Context::Context(std::vector<Device*> devices, ErrorHandler handler, Kind kind)
    : Object(kind), devices_(std::move(devices)), handler_(std::move(handler)) {
  for (Device* device : devices_) {
    device->require_own();
    variables_.push_back(std::make_unique<Variables>(*device, kind == Kind::context ? Kind::device_global : kind));
  }
  Root::get().contexts().add(id_, *this);
}

Context::~Context() { Root::get().contexts().remove(id_); }

bool Context::has(const Device& device) const { return std::ranges::find(devices_, &device) != devices_.end(); }

void Context::describe(Description& description) const {
  if (handler_) description.holds_closure("async handler", handler_.get(), sizeof(*handler_));
}

Variables& Context::variables(const Device& device) {
  return *variables_[std::ranges::find(devices_, &device) - devices_.begin()];
}

void Context::withdraw(const Library& library) noexcept {
  modules_.withdraw(library);
  for (const auto& variables : variables_) variables->withdraw(library);
}

void Context::add_timeline(Timeline& timeline) {
  const std::lock_guard lock(mutex_);
  timeline.place_in_context = timelines_.size();
  timelines_.push_back(&timeline);
}

void Context::remove_timeline(Timeline& timeline) noexcept {
  const std::lock_guard lock(mutex_);
  timelines_.back()->place_in_context = timeline.place_in_context;
  timelines_[timeline.place_in_context] = timelines_.back();
  timelines_.pop_back();
}

Points Context::busy_points() {
  Points points;
  const std::lock_guard lock(mutex_);
  for (const Timeline* timeline : timelines_) {
    if (const Point end = timeline->end(); !is_complete(end)) points.push_back(end);
  }
  return points;
}

Points Context::points_of(std::uint64_t queue_id) {
  Points points;
  const std::lock_guard lock(mutex_);
  for (const Timeline* timeline : timelines_) {
    if (timeline->queue_id() == queue_id) points.push_back(timeline->end());
  }
  return points;
}

}  // namespace sheaf::detail
