#include "backends/level_zero/events.hpp"

#include <algorithm>

#include "support/waiting.hpp"

namespace sheaf::detail::level_zero {

DeviceClock::DeviceClock(ze_device_handle_t device, double ns_per_tick, std::uint32_t tick_bits)
    : device_(device),
      ns_per_tick_(ns_per_tick),
      tick_mask_(tick_bits == 0 || tick_bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << tick_bits) - 1) {}

DeviceClock::Reading DeviceClock::recent() {
  // The clocks drift apart by about a microsecond in this time.
  constexpr std::uint64_t longest_use_ns = 10'000'000;
  const std::lock_guard lock(mutex_);
  Reading fresh{now_ns()};
  if (fresh.host_ns - last_.host_ns < longest_use_ns) return last_;
  std::uint64_t drivers_host_ns = 0;  // It is not on our clock.
  check(driver.read_clocks(device_, &drivers_host_ns, &fresh.ticks), "read the device's clock");
  fresh.host_ns += (now_ns() - fresh.host_ns) / 2;
  last_ = fresh;
  return fresh;
}

std::uint64_t DeviceClock::ns_between(std::uint64_t earlier_ticks, std::uint64_t later_ticks) const {
  return static_cast<std::uint64_t>(static_cast<double>((later_ticks - earlier_ticks) & tick_mask_) * ns_per_tick_);
}

EventPool::Slot& EventPool::add_slot() {
  if (slots_.size() == batches_.size() * batch_size) {
    const CounterBasedPool counter_based;
    auto description = tagged<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, &counter_based);
    description.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    description.count = batch_size;
    ze_device_handle_t device = target_.device;
    ze_event_pool_handle_t pool = nullptr;
    check(driver.pool_create(target_.context, &description, 1, &device, &pool), "create a pool of events");
    batches_.push_back({decltype(Batch::pool)(pool)});
  }
  Batch& batch = batches_.back();
  auto description = tagged<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  description.index = slots_.size() % batch_size;
  description.signal = ZE_EVENT_SCOPE_FLAG_HOST;  // Otherwise what a kernel wrote may stay in the device's caches.
  ze_event_handle_t event = nullptr;
  check(driver.event_create(batch.pool.get(), &description, &event), "create an event");
  slots_.push_back({decltype(Slot::event)(event), &batch, description.index});
  return slots_.back();
}

std::shared_ptr<Event> EventPool::take() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    if (free_.capacity() <= slots_.size()) free_.reserve(2 * slots_.size() + batch_size);
    free_.push_back(&add_slot());
  }
  auto event = std::make_shared<Event>(*this, *free_.back());
  free_.pop_back();
  return event;
}

std::shared_ptr<Event> EventPool::take_timed() {
  std::shared_ptr<Event> event = take();
  if (Batch& batch = *event->slot_.batch; batch.ticks == nullptr) {
    const auto description = tagged<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    void* block = nullptr;
    check(driver.allocate_host(target_.context, &description, batch_size * sizeof(Ticks), alignof(Ticks), &block),
          "allocate memory for profiling");
    batch.ticks = static_cast<Ticks*>(block);
  }
  event->reading_ = clock_.recent();
  event->queued_ns_ = now_ns();
  return event;
}

void EventPool::give_back(Slot& slot) noexcept {
  const std::lock_guard lock(mutex_);
  free_.push_back(&slot);
}

EventPool::~EventPool() {
  for (const Batch& batch : batches_) {
    if (batch.ticks != nullptr) driver.free(target_.context, batch.ticks);
  }
}

bool Event::has_ended() {
  const ze_result_t result = driver.event_query(handle());
  if (result == ZE_RESULT_NOT_READY) return false;
  // Without a loader nothing more will be heard of the command, and nobody must wait for it.
  if (result != ZE_RESULT_SUCCESS && !is_torn_down()) raise(result, "finish a command");
  return true;
}

void Event::wait() noexcept { driver.event_wait(handle(), UINT64_MAX); }

void Event::read_times(backend::Timing& timing) noexcept {
  const std::uint64_t now = now_ns();
  timing.start = timing.end = now;
  if (is_torn_down()) return;
  const DeviceClock& clock = pool_.clock_;
  const auto [start, end] = ticks();
  const std::uint64_t start_ns = reading_.host_ns + clock.ns_between(reading_.ticks, start);
  timing.start = std::clamp(start_ns, queued_ns_, now);
  timing.end = std::clamp(start_ns + clock.ns_between(start, end), timing.start, now);
}

}  // namespace sheaf::detail::level_zero
