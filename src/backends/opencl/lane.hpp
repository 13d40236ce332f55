// A lane on an OpenCL device: an in-order queue, and the events of its commands that have not been seen to end.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "backends/common/monitor.hpp"
#include "backends/opencl/accelerator.hpp"

namespace sheaf::detail::opencl {

class Lane final : public backend::Lane, private backend::Monitor::Subject {
 public:
  // The caller has a `Pass`.
  Lane(Accelerator& device, backend::Monitor& monitor, backend::LaneObserver& observer);

  void enqueue(backend::Operation& operation) override;
  void wait_for(backend::Lane& other, Ticket ticket) override;
  void help(Ticket ticket) noexcept override;
  void poll() noexcept override;
  void watch() noexcept override;

  // Waits for the queue and releases it, while the device is closing.
  void close() noexcept;

 private:
  struct Pending {
    Ticket ticket;
    EventHandle event;
    backend::Timing* timing;
    std::uint64_t queued_ns;  // On the host's clock, if there is a `timing`.
  };

  bool look() noexcept override;

  // The event that ends all work up to the ticket, or null if that has been retired.
  EventHandle event_for(Ticket ticket) const;
  void hold_back_for(EventHandle event);
  void start_timing();
  void lend_scratch(backend::Operation& operation);
  void retire_front(Result status) noexcept;
  void report(std::unique_lock<std::mutex>& lock) noexcept;

  Accelerator& device_;
  backend::Monitor& monitor_;
  backend::LaneObserver& observer_;

  std::mutex mutex_;
  QueueHandle queue_;
  bool is_timed_ = false;
  Ticket issued_ = 0;
  Ticket reached_ = 0;
  std::deque<Pending> pending_;
  std::vector<EventHandle> awaited_;  // By the next command.
  void* scratch_ = nullptr;           // Smaller ones, which work may still use, are released with the device.
  std::size_t scratch_bytes_ = 0;
};

}  // namespace sheaf::detail::opencl
