#include "core/memory/memory_pool.hpp"

#include <algorithm>

#include "core/object/watchers.hpp"
#include "core/schedule/waits.hpp"
#include "support/sanitizers.hpp"

namespace sheaf::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto free_patience = 100ms;

std::size_t limit_for(const backend::Capabilities& device) {
  return std::min<std::size_t>(device.memory_bytes / 8, device.is_gpu ? 4ULL << 30 : 256 << 20);
}

}  // namespace

MemoryPool::MemoryPool(backend::Device& device) : device_(device), limit_(limit_for(device.capabilities())) {}

Block MemoryPool::allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  constexpr std::size_t granule = backend::base_alignment;
  if (bytes > SIZE_MAX / 2) return {};
  alignment = std::max(alignment, granule);
  bytes = std::max<std::size_t>(bytes, 1);
  if (!sanitizers::watch_memory()) bytes = (bytes + granule - 1) / granule * granule;

  Block block = reuse(kind, bytes, alignment);
  if (block.address == nullptr && pending_.keep_within(limit_, free_patience)) block = reuse(kind, bytes, alignment);
  if (block.address == nullptr) block = {device_.allocate(kind, bytes, alignment), bytes, kind};
  if (block.address == nullptr && bytes <= device_.capabilities().memory_bytes) {
    if (pending_.size() != 0) drain_runnable(Clock::now() + 1s);
    trim();
    block.address = device_.allocate(kind, bytes, alignment);
  }
  return block;
}

Block MemoryPool::reuse(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  const std::lock_guard lock(mutex_);
  auto& blocks = cached_[static_cast<std::size_t>(kind)];
  const auto best = blocks.lower_bound(bytes);
  if (best == blocks.end() || best->first - bytes > bytes / 4) return {};
  if (reinterpret_cast<std::uintptr_t>(best->second) % alignment != 0) return {};
  const Block block{best->second, best->first, kind};
  blocks.erase(best);
  cached_bytes_ -= block.capacity;
  return block;
}

void MemoryPool::release(Block block) noexcept {
  if (checker && checker->withholds(*this, block)) return;
  if (block.capacity > limit_ || sanitizers::watch_memory()) return device_.free(block.kind, block.address);
  shrink_to(limit_ - block.capacity);
  try {
    const std::lock_guard lock(mutex_);
    auto& blocks = cached_[static_cast<std::size_t>(block.kind)];
    // In front of its equals: the block that was freed last is the likeliest to be in a cache.
    blocks.emplace_hint(blocks.lower_bound(block.capacity), block.capacity, block.address);
    cached_bytes_ += block.capacity;
  } catch (const std::bad_alloc&) {
    device_.free(block.kind, block.address);
  }
}

void MemoryPool::release_expected(Block block) noexcept {
  release(block);
  pending_.remove(block.capacity);
}

void MemoryPool::trim() noexcept {
  if (checker) checker->give_back(*this);
  shrink_to(0);
}

std::size_t MemoryPool::cached_bytes() {
  const std::lock_guard lock(mutex_);
  return cached_bytes_;
}

// The largest blocks go first, which takes the fewest calls.
void MemoryPool::shrink_to(std::size_t bytes) noexcept {
  for (std::unique_lock lock(mutex_); cached_bytes_ > bytes; lock.lock()) {
    auto* blocks = std::ranges::max_element(
        cached_, {}, [](const auto& candidates) { return candidates.empty() ? 0 : candidates.rbegin()->first; });
    const auto largest = blocks->extract(std::prev(blocks->end()));
    cached_bytes_ -= largest.key();
    lock.unlock();
    device_.free(static_cast<MemoryKind>(blocks - cached_.begin()), largest.mapped());
  }
}

}  // namespace sheaf::detail
