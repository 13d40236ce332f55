// Keeps a device's freed blocks for reuse, because asking a driver or the kernel costs many microseconds.
// Under a sanitizer it keeps nothing, and blocks have exactly the size that was asked for.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "backends/api/backend.hpp"
#include "core/object/backlog.hpp"

namespace sheaf::detail {

using backend::MemoryKind;

struct Block {
  void* address = nullptr;
  std::size_t capacity = 0;
  MemoryKind kind = MemoryKind::device;
};

class MemoryPool {
 public:
  explicit MemoryPool(backend::Device& device);

  // The address is null if there is no room, even after pending frees have completed and the pool has been emptied.
  // It may wait for work, so the caller holds no lock. `alignment` is a power of two.
  Block allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment);

  // No work uses the block.
  void release(Block block) noexcept;

  // The block will be released when some work completes. Then `release_expected` is called for it.
  void expect(Block block) noexcept { pending_.add(block.capacity); }
  void release_expected(Block block) noexcept;

  // Gives all unused blocks back to the device.
  void trim() noexcept;

  std::size_t cached_bytes();

 private:
  Block reuse(MemoryKind kind, std::size_t bytes, std::size_t alignment);
  void shrink_to(std::size_t bytes) noexcept;

  backend::Device& device_;
  const std::size_t limit_;  // On the bytes that are kept, and on those that wait to be freed.
  Backlog pending_;

  std::mutex mutex_;
  std::array<std::multimap<std::size_t, void*>, backend::memory_kind_count> cached_;  // By capacity.
  std::size_t cached_bytes_ = 0;
};

}  // namespace sheaf::detail
