// A lane on an NVIDIA GPU: a stream, with an event recorded only where somebody needs one.
#pragma once

#include <mutex>
#include <vector>

#include "backends/common/monitor.hpp"
#include "backends/cuda/marks.hpp"

namespace sheaf::detail::cuda {

class Lane final : public backend::Lane, private backend::Monitor::Subject {
 public:
  // Called inside a `Gpu::Call`.
  Lane(Gpu& gpu, backend::Monitor& monitor, backend::LaneObserver& observer, backend::LaneOptions options);

  void enqueue(backend::Operation& operation) override;
  void wait_for(backend::Lane& other, Ticket ticket) override;
  void help(Ticket ticket) noexcept override;
  void poll() noexcept override;
  void watch() noexcept override;
  void* stream() override;
  void finish_stream() override;
  void borrow_stream(void* stream) noexcept override;
  void return_stream() noexcept override { borrow_stream(own_stream_); }

  // Waits for the stream and releases it, while the GPU is closing.
  void close() noexcept;

 private:
  bool look() noexcept override;

  void mark_end() noexcept;
  void lend_scratch(backend::Operation& operation);
  void report(std::unique_lock<std::mutex>& lock, Ticket ticket, Result result) noexcept;

  Gpu& gpu_;
  backend::Monitor& monitor_;
  backend::LaneObserver& observer_;
  StreamHandle own_stream_ = nullptr;

  std::mutex mutex_;
  StreamHandle stream_ = nullptr;  // Its own, or a user's.
  Ticket issued_ = 0;
  Ticket reached_ = 0;
  Marks marks_;
  // The last is in use. Earlier, smaller ones are kept, because freeing one would wait for the whole device.
  std::vector<Address> scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace sheaf::detail::cuda
