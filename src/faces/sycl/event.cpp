#include <atomic>

#include "core/schedule/waits.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl {
namespace {

using detail::guarded;
using detail::unwrap;
namespace core = sheaf::detail;

void require_submitted(const core::Event& source) {
  source.require_own();
  if (source.node != 0)
    detail::fail(errc::invalid, "the event stands for a node of a graph, which does not run by itself");
}

info::event_command_status status_of(const core::Event* source) {
  if (source == nullptr) return info::event_command_status::complete;
  require_submitted(*source);
  const core::Point point = source->point;
  if (core::query(point)) return info::event_command_status::complete;
  return point.timeline->has_started(point.ticket) ? info::event_command_status::running
                                                   : info::event_command_status::submitted;
}

}  // namespace

std::uint64_t detail::new_identity() noexcept {
  static constinit std::atomic<std::uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

std::pair<const void*, std::uint64_t> event::identity() const noexcept {
  const core::Event* source = unwrap(*this);
  if (source == nullptr) return {nullptr, serial_};
  if (!source->point) return {source, 0};
  return {source->point.timeline, source->point.ticket};
}

detail::fixed_array<event> event::list_dependencies() const {
  std::vector<event> events;
  const core::Event* source = unwrap(*this);
  if (source == nullptr) return {};
  for (const core::Point point : source->after) {
    if (core::is_complete(point)) continue;
    core::Ref<core::Event> twin = core::make<core::Event>(*source->sink);
    twin->point = point;
    twin->shares_point = true;
    events.push_back(detail::internals::make<event>(detail::to_handle(std::move(twin))));
  }
  return detail::fixed_array<event>(events);
}

backend event::get_backend() const noexcept {
  const core::Event* source = unwrap(*this);
  return source != nullptr && source->point ? detail::backend_of(source->point.timeline->device().platform())
                                            : device().get_backend();
}

void event::wait() const {
  const core::Event* source = unwrap(*this);
  if (source == nullptr) return;
  guarded([&] {
    require_submitted(*source);
    core::wait_for_command(source->point);
  });
}

void event::wait_and_throw() const {
  wait();
  if (const core::Event* source = unwrap(*this)) detail::deliver_errors(*source->sink);
}

void event::wait_for_all(detail::array_view<event> events) {
  for (const event& each : events) each.wait();
}

void event::wait_for_all_and_throw(detail::array_view<event> events) {
  wait_for_all(events);
  for (const event& each : events) each.wait_and_throw();
}

template <class Param>
typename Param::return_type event::get_info() const {
  return guarded([&] { return status_of(unwrap(*this)); });
}

template <class Param>
typename Param::return_type event::get_profiling_info() const {
  const core::Event* source = unwrap(*this);
  if (source == nullptr || !source->profile) {
    detail::fail(errc::invalid, "the event's queue was not made with property::queue::enable_profiling");
  }
  const core::backend::Timing& timing = source->profile->timing;
  if constexpr (std::is_same_v<Param, info::event_profiling::command_submit>) return timing.submit;
  wait();
  return std::is_same_v<Param, info::event_profiling::command_start> ? timing.start : timing.end;
}

#define SHEAF_FOR_EVENT(name, type) SHEAF_INSTANTIATE_INFO(event, get_info, event, name, )
#define SHEAF_FOR_PROFILING(name, type) SHEAF_INSTANTIATE_INFO(event, get_profiling_info, event_profiling, name, )
SHEAF_EVENT_INFO(SHEAF_FOR_EVENT)
SHEAF_EVENT_PROFILING_INFO(SHEAF_FOR_PROFILING)

}  // namespace sycl
