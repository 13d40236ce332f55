// Keeps a device's freed blocks for reuse, because asking a driver or the kernel costs many microseconds.
//
// A block that only one timeline still uses can be kept too, and is reused at once for later work on that timeline.
// Under a sanitizer nothing is reused, and blocks have exactly the size that was asked for.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "backends/api/backend.hpp"
#include "core/object/backlog.hpp"
#include "core/object/host_threads.hpp"
#include "core/object/progress.hpp"
#include "support/blocks.hpp"

namespace sheaf::detail {

using backend::MemoryKind;

struct Block {
  void* address = nullptr;
  std::size_t capacity = 0;
  MemoryKind kind = MemoryKind::device;
};

// Where the last work that uses a block ends.
struct Fence {
  const Progress* progress = nullptr;  // Null if no work does.
  Ticket ticket = 0;

  bool has_passed() const { return progress == nullptr || progress->completed() >= ticket; }
};

class MemoryPool final : private HostJob {
 public:
  // `drain` waits for the work that can run, when memory is short.
  MemoryPool(backend::Device& device, void (*drain)());

  // The address is null if there is no room, even after pending frees have completed and the pool has been emptied.
  // It may wait for work, so the caller holds no lock. `alignment` is a power of two. With a `stream`, the block is
  // only for what comes after the work that this has been given so far.
  Block allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment, const Progress* stream = nullptr);

  // No work uses the block. This never blocks: a host thread gives back what the pool has too much of, since a driver's
  // free may wait for the whole device.
  void release(Block block) noexcept;
  // The same, but if it returns false, the pool has too much and the caller calls `shrink` or `shrink_later`.
  bool keep(Block block) noexcept;
  // Takes a block that is in use until the fence. Returns false, having done nothing, if the pool has no room for it.
  bool keep_in_order(Block block, Fence fence) noexcept;

  // The block will be released when some work completes. Then `release_expected` is called for it.
  void expect(Block block) noexcept { pending_.add(block.capacity); }
  void release_expected(Block block) noexcept;

  // These give unused blocks back to the device: those beyond the pool's limit, or all.
  void shrink() noexcept { shrink_to(limit_); }
  void shrink_later() noexcept;
  void trim() noexcept;

  std::size_t cached_bytes();

 private:
  struct Cached {
    void* address;
    Fence fence;
  };
  using Blocks =
      std::multimap<std::size_t, Cached, std::less<>, blocks::Allocator<std::pair<const std::size_t, Cached>>>;

  Block reuse(MemoryKind kind, std::size_t bytes, std::size_t alignment, const Progress* stream);
  bool insert(Block block, Fence fence) noexcept;
  Block take_surplus(std::size_t kept_bytes) noexcept;
  void shrink_to(std::size_t bytes) noexcept;
  void run_on_host() noexcept override;

  backend::Device& device_;
  void (*const drain_)();
  const std::size_t limit_;  // On the bytes that are kept, and on those that wait to be freed.
  Backlog pending_;

  std::mutex shrinking_mutex_;  // Held while a block is neither the pool's nor the device's. It comes first.
  std::mutex mutex_;
  std::array<Blocks, backend::memory_kind_count> cached_;  // By capacity.
  std::size_t cached_bytes_ = 0;
  const void* newest_ = nullptr;
  bool is_posted_ = false;
};

}  // namespace sheaf::detail
