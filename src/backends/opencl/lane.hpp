// A lane on an OpenCL device: an in-order queue, and the events of its commands that have not been seen to end.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "backends/common/monitor.hpp"
#include "backends/common/scratch.hpp"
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
    cl_event event;
    backend::Timing* timing;
    std::uint64_t queued_ns;  // On the host's clock, if there is a `timing`.
  };

  bool look() noexcept override;

  // The event that ends all work up to the ticket, or null if that has been retired.
  cl_event event_for(Ticket ticket) const;
  void hold_back_for(cl_event event);
  void start_timing();
  void call_native(std::unique_lock<std::mutex>& lock, backend::Operation& operation);
  void add_pending(backend::Operation& operation);
  void retire_front(cl_int status) noexcept;
  void report(std::unique_lock<std::mutex>& lock) noexcept;

  Accelerator& device_;
  backend::Monitor& monitor_;
  backend::LaneObserver& observer_;

  std::mutex mutex_;
  cl_command_queue queue_;
  bool is_timed_ = false;
  Ticket issued_ = 0;
  Ticket reached_ = 0;
  std::deque<Pending> pending_;
  std::vector<cl_event> awaited_;  // By the next command.
  backend::Scratch scratch_;       // Its blocks are released with the device.
};

}  // namespace sheaf::detail::opencl
