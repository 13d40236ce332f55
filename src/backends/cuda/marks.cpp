#include "backends/cuda/marks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace sheaf::detail::cuda {

EventHandle Marks::take(bool timed) {
  std::vector<EventHandle>& spare = spare_[timed ? 1 : 0];
  for (auto event = spare.rbegin(); event != spare.rend(); ++event) {
    if (std::ranges::find(pinned_, *event) != pinned_.end()) continue;
    EventHandle taken = std::exchange(*event, spare.back());
    spare.pop_back();
    return taken;
  }
  const std::size_t room = std::bit_ceil(event_count_ + 1);
  marks_.reserve(room);
  for (std::vector<EventHandle>& events : spare_) events.reserve(room);
  EventHandle event = nullptr;
  check(driver.event_create(&event, timed ? 0 : event_untimed), "create an event");
  ++event_count_;
  return event;
}

bool Marks::mark(StreamHandle stream, Ticket ticket) noexcept {
  if (!marks_.empty() && marks_.back().ticket == ticket) return true;
  try {
    EventHandle event = take(false);
    if (driver.event_record(event, stream) != success) {
      spare_[0].push_back(event);
      return false;
    }
    marks_.push_back({ticket, event, nullptr, nullptr});
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void Marks::take_timed() {
  timed_.start = take(true);
  try {
    timed_.event = take(true);
  } catch (...) {
    spare_[1].push_back(timed_.start);
    throw;
  }
}

void Marks::start_timing(StreamHandle stream) {
  take_timed();
  driver.event_record(timed_.start, stream);
}

void Marks::end_timing(StreamHandle stream, Ticket ticket, backend::Timing& timing) noexcept {
  driver.event_record(timed_.event, stream);
  marks_.push_back({ticket, timed_.event, timed_.start, &timing});
}

void Marks::abandon_timing() noexcept { spare_[1].insert(spare_[1].end(), {timed_.start, timed_.event}); }

std::pair<EventHandle, EventHandle> Marks::add_timed(Ticket ticket, backend::Timing& timing) {
  take_timed();
  marks_.push_back({ticket, timed_.event, timed_.start, &timing});
  return {timed_.start, timed_.event};
}

void Marks::drop_after(Ticket ticket) noexcept {
  for (; last_ticket() > ticket; marks_.pop_back()) {
    spare_[1].insert(spare_[1].end(), {marks_.back().start, marks_.back().event});
  }
}

EventHandle Marks::placeholder() { return spare_[1].emplace_back(take(true)); }

EventHandle Marks::covering(Ticket ticket) const {
  const auto mark = std::ranges::lower_bound(marks_, ticket, {}, &Mark::ticket);
  return mark != marks_.end() ? mark->event : nullptr;
}

Result Marks::query(Ticket& reached) const {
  Result failure = success;
  const auto pending = std::ranges::partition_point(marks_, [&](const Mark& mark) {
    const Result result = driver.event_query(mark.event);
    if (result != success && result != not_ready) failure = result;
    return result == success;
  });
  if (pending != marks_.begin()) reached = std::prev(pending)->ticket;
  return failure;
}

void Marks::retire(Ticket ticket) noexcept {
  auto mark = marks_.begin();
  for (; mark != marks_.end() && mark->ticket <= ticket; ++mark) {
    spare_[mark->start != nullptr ? 1 : 0].push_back(mark->event);
    if (mark->start == nullptr) continue;
    spare_[1].push_back(mark->start);
    float milliseconds = 0;
    driver.event_elapsed(&milliseconds, mark->start, mark->event);
    mark->timing->start = std::max(gpu_.time_of(mark->start), mark->timing->submit);
    mark->timing->end = mark->timing->start + std::llround(milliseconds * 1e6);
  }
  marks_.erase(marks_.begin(), mark);
}

bool Marks::pin(EventHandle event) noexcept {
  try {
    pinned_.push_back(event);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void Marks::unpin(EventHandle event) noexcept { pinned_.erase(std::ranges::find(pinned_, event)); }

void Marks::destroy() noexcept {
  for (std::vector<EventHandle>& events : spare_) {
    for (EventHandle event : events) driver.event_destroy(event);
    events.clear();
  }
}

}  // namespace sheaf::detail::cuda
