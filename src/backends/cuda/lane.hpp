// A lane on an NVIDIA GPU: a stream, with an event recorded only where somebody needs one.
//
// A stream that users share is different. They may begin to capture it at any moment, and then a query or a wait would
// spoil their capture. So only `enqueue` touches it, and records an event behind each operation that is not captured;
// all else is learnt from those events.
#pragma once

#include <mutex>
#include <vector>

#include "backends/common/monitor.hpp"
#include "backends/common/scratch.hpp"
#include "backends/cuda/batches.hpp"
#include "backends/cuda/marks.hpp"

namespace sheaf::detail::cuda {

class Lane final : public backend::Lane, private backend::Chains, private backend::Monitor::Subject {
 public:
  // Called inside a `Gpu::Call`.
  Lane(Gpu& gpu, Batches& batches, backend::Monitor& monitor, backend::LaneObserver& observer,
       backend::LaneOptions options);

  void enqueue(backend::Operation& operation) override;
  void wait_for(backend::Lane& other, Ticket ticket) override;
  void help(Ticket ticket) noexcept override;
  void poll() noexcept override;
  void watch() noexcept override;
  backend::Chains* chains() override { return is_in_partition_ ? nullptr : this; }
  void* stream() override;
  void share_stream() override;
  void finish_stream() override;
  void borrow_stream(void* stream) noexcept override;
  void return_stream() noexcept override;

  // Waits for the stream and releases it, while the GPU is closing.
  void close() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool look() noexcept override;

  // In lane_chains.cpp.
  bool can_chain(const backend::Operation& launch) noexcept override;
  std::unique_ptr<backend::Chain> make_chain(std::span<const backend::ChainLink> links) override;
  void enqueue_chain(backend::Chain& chain, std::span<backend::Operation* const> launches) override;
  void skip(Ticket ticket) noexcept override;
  bool is_busy() noexcept override;

  // If so, the stream is left alone, and all that was issued has ended once the last mark has passed.
  bool relies_on_marks() const { return is_shared_ || is_issuing_unlocked_; }
  bool is_captured() const;
  // The event that says that the ticket has been reached. Null if none does, or if none is needed.
  EventHandle event_for(Ticket ticket) const;

  void mark_end() noexcept;
  void mark_end_or_finish() noexcept;
  void* allocate_scratch(std::size_t bytes);
  Result issue_unlocked(Lock& lock, const backend::Operation& operation, bool is_captured);
  Result query(Ticket& reached) noexcept;
  void report(Lock& lock, Ticket ticket, Result result) noexcept;

  Gpu& gpu_;
  Batches& batches_;
  backend::Monitor& monitor_;
  backend::LaneObserver& observer_;
  const bool is_in_partition_;  // A graph's nodes would run on the whole device.
  StreamHandle own_stream_ = nullptr;

  std::mutex mutex_;
  StreamHandle stream_ = nullptr;  // Its own, or a user's.
  bool is_shared_ = false;
  bool is_issuing_unlocked_ = false;
  Ticket issued_ = 0;
  Ticket reached_ = 0;
  Marks marks_;
  backend::Scratch scratch_;
  // Those that have been outgrown are kept, because freeing one would wait for the whole device.
  std::vector<Address> scratch_blocks_;
};

}  // namespace sheaf::detail::cuda
