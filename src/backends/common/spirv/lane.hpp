// A lane on a SPIR-V device: a stream, and the events of its operations that have not been seen to end.
#pragma once

#include <deque>
#include <mutex>

#include "backends/common/monitor.hpp"
#include "backends/common/scratch.hpp"
#include "backends/common/spirv/accelerator.hpp"

namespace sheaf::detail::spirv {

class Lane final : public backend::Lane, private backend::Monitor::Subject {
 public:
  // The caller has a `Pass`.
  Lane(Accelerator& device, backend::Monitor& monitor, backend::LaneObserver& observer);

  void enqueue(backend::Operation& operation) override;
  void wait_for(backend::Lane& other, Ticket ticket) override;
  void help(Ticket ticket) noexcept override;
  void poll() noexcept override;
  void watch() noexcept override;

  void* stream() override;
  void share_stream() override;
  void finish_stream() override;
  void borrow_stream(void* stream) noexcept override;
  void return_stream() noexcept override;

  // While the device is closing: waits for the lane's work, and releases its stream.
  void close() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Pending {
    Ticket ticket;
    EventPointer event;
    backend::Timing* timing;
  };

  bool look() noexcept override;

  bool needs_event(const backend::Operation& operation) const;
  void* closure_room_for(const backend::Operation& operation);
  // The event that ends all work up to the ticket, or null if that has been retired.
  EventPointer event_for(Ticket ticket);
  bool has_ended(const Pending& operation) noexcept;
  void report(Lock& lock) noexcept;

  Accelerator& device_;
  backend::Monitor& monitor_;
  backend::LaneObserver& observer_;

  // A driver may keep a thread that gives it a command, so this is not the mutex that polls need. It comes first.
  std::mutex stream_mutex_;
  std::unique_ptr<Stream> stream_;
  bool has_new_waits_ = false;  // No event has been put behind the stream's last wait.
  // The lane's launches run one after the other, so they share these. Their blocks are released with the device.
  backend::Scratch scratch_;
  std::span<std::byte> closure_room_;
  // Users may have work of their own on the stream. Relaxed: they order that with their submissions themselves.
  std::atomic<bool> is_shared_{false};

  std::mutex mutex_;
  Ticket issued_ = 0;
  Ticket reached_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace sheaf::detail::spirv
