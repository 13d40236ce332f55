// One stream's events, and the times that its operations take.
//
// The events are counter-based, so one may be signalled anew as soon as the host has no more use for it, even if
// another list still waits for its last signal.
#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include "backends/common/spirv/driver.hpp"
#include "backends/level_zero/driver.hpp"

namespace sheaf::detail::level_zero {

// Relates a device's clock to the host's.
class DeviceClock {
 public:
  // The same moment on both.
  struct Reading {
    std::uint64_t host_ns = 0;
    std::uint64_t ticks = 0;
  };

  DeviceClock(ze_device_handle_t device, double ns_per_tick, std::uint32_t tick_bits);

  // One that is not too old. Operations that share a reading keep their order to the tick.
  Reading recent();
  // The device's counter wraps, after minutes on some GPUs.
  std::uint64_t ns_between(std::uint64_t earlier_ticks, std::uint64_t later_ticks) const;

 private:
  ze_device_handle_t device_;
  double ns_per_tick_;
  std::uint64_t tick_mask_;
  std::mutex mutex_;
  Reading last_;
};

class Event;

class EventPool {
 public:
  EventPool(const Target& target, DeviceClock& clock) : target_(target), clock_(clock) {}
  EventPool(const EventPool&) = delete;
  ~EventPool();

  // One thread at a time takes events. Any may drop them.
  std::shared_ptr<Event> take();
  std::shared_ptr<Event> take_timed();

 private:
  friend class Event;
  using Ticks = std::array<std::uint64_t, 2>;
  static constexpr std::uint32_t batch_size = 64;

  struct Batch {
    Owned<ze_event_pool_handle_t, &Driver::pool_destroy> pool;
    Ticks* ticks = nullptr;  // For each of its events, in host memory, once one of them has been timed.
  };
  struct Slot {
    Owned<ze_event_handle_t, &Driver::event_destroy> event;
    Batch* batch;
    std::uint32_t index;
  };

  Slot& add_slot();
  void give_back(Slot& slot) noexcept;

  const Target& target_;
  DeviceClock& clock_;
  std::deque<Batch> batches_;
  std::deque<Slot> slots_;  // They go before their batches.
  std::mutex mutex_;
  std::vector<Slot*> free_;  // It has room for all.
};

class Event final : public spirv::Event {
 public:
  Event(EventPool& pool, EventPool::Slot& slot) : pool_(pool), slot_(slot) {}
  Event(const Event&) = delete;
  ~Event() override { pool_.give_back(slot_); }

  bool has_ended() override;
  void wait() noexcept override;
  void read_times(backend::Timing& timing) noexcept override;

  ze_event_handle_t handle() const { return slot_.event.get(); }
  // Where the device is to write its clock before and after a timed operation.
  EventPool::Ticks& ticks() const { return slot_.batch->ticks[slot_.index]; }

 private:
  friend class EventPool;

  EventPool& pool_;
  EventPool::Slot& slot_;
  DeviceClock::Reading reading_;
  std::uint64_t queued_ns_ = 0;
};

}  // namespace sheaf::detail::level_zero
