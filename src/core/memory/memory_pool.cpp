#include "core/memory/memory_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/object/watchers.hpp"
#include "support/sanitizers.hpp"

namespace sheaf::detail {
namespace {

constexpr auto free_patience = std::chrono::milliseconds(100);
// So that the blocks which other timelines still use cannot make a search long.
constexpr int most_candidates = 16;

std::size_t limit_for(const backend::Capabilities& device) {
  return std::min<std::size_t>(device.memory_bytes / 8, device.is_gpu ? 4ULL << 30 : 256 << 20);
}

}  // namespace

MemoryPool::MemoryPool(backend::Device& device, void (*drain)())
    : device_(device), drain_(drain), limit_(limit_for(device.capabilities())) {}

Block MemoryPool::allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment, const Progress* stream) {
  constexpr std::size_t granule = backend::base_alignment;
  if (bytes > SIZE_MAX / 2) return {};
  alignment = std::max(alignment, granule);
  bytes = std::max<std::size_t>(bytes, 1);
  if (!sanitizers::watch_memory()) bytes = (bytes + granule - 1) / granule * granule;

  Block block = reuse(kind, bytes, alignment, stream);
  if (block.address == nullptr && pending_.keep_within(limit_, free_patience))
    block = reuse(kind, bytes, alignment, stream);
  if (block.address == nullptr) block = {device_.allocate(kind, bytes, alignment), bytes, kind};
  if (block.address != nullptr || bytes > device_.capabilities().memory_bytes) return block;

  trim();
  if (pending_.size() != 0 || cached_bytes() != 0) drain_();
  trim();
  block.address = device_.allocate(kind, bytes, alignment);
  return block;
}

Block MemoryPool::reuse(MemoryKind kind, std::size_t bytes, std::size_t alignment, const Progress* stream) {
  if (sanitizers::watch_memory()) return {};
  const std::lock_guard lock(mutex_);
  Blocks& blocks = cached_[static_cast<std::size_t>(kind)];
  auto candidate = blocks.lower_bound(bytes);
  for (int seen = 0; seen < most_candidates && candidate != blocks.end(); ++seen, ++candidate) {
    const auto [capacity, cached] = *candidate;
    if (capacity - bytes > bytes / 4) break;
    if (reinterpret_cast<std::uintptr_t>(cached.address) % alignment != 0) continue;
    if (cached.fence.progress != stream && !cached.fence.has_passed()) continue;
    blocks.erase(candidate);
    cached_bytes_ -= capacity;
    return {cached.address, capacity, kind};
  }
  return {};
}

// With the mutex held.
bool MemoryPool::insert(Block block, Fence fence) noexcept {
  Blocks& blocks = cached_[static_cast<std::size_t>(block.kind)];
  try {
    // In front of its equals: the block that was freed last is the likeliest to be in a cache.
    blocks.emplace_hint(blocks.lower_bound(block.capacity), block.capacity, Cached{block.address, fence});
  } catch (const std::bad_alloc&) {
    return false;
  }
  cached_bytes_ += block.capacity;
  newest_ = block.address;
  return true;
}

bool MemoryPool::keep(Block block) noexcept {
  if (checker && checker->withholds(*this, block)) return true;
  const bool is_watched = sanitizers::watch_memory();
  if (!is_watched || !device_.capabilities().uses_host_memory) {
    const std::lock_guard lock(mutex_);
    if (insert(block, {})) return !is_watched && cached_bytes_ <= limit_;
  }
  device_.free(block.kind, block.address, block.capacity);
  return true;
}

bool MemoryPool::keep_in_order(Block block, Fence fence) noexcept {
  if (checker || sanitizers::watch_memory()) return false;
  const std::lock_guard lock(mutex_);
  return cached_bytes_ + block.capacity <= limit_ && insert(block, fence);
}

void MemoryPool::release(Block block) noexcept {
  if (!keep(block)) shrink_later();
}

void MemoryPool::release_expected(Block block) noexcept {
  release(block);
  pending_.remove(block.capacity);
}

void MemoryPool::shrink_later() noexcept {
  if (device_.capabilities().uses_host_memory) return shrink();
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_posted_, true)) host_threads().post(*this);
}

void MemoryPool::run_on_host() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_posted_ = false;
  }
  shrink();
}

void MemoryPool::trim() noexcept {
  if (checker) checker->give_back(*this);
  shrink_to(0);
}

std::size_t MemoryPool::cached_bytes() {
  const std::lock_guard lock(mutex_);
  return cached_bytes_;
}

// The largest blocks go first, which takes the fewest calls. The newest is the likeliest to be wanted, so it stays if
// it can.
Block MemoryPool::take_surplus(std::size_t kept_bytes) noexcept {
  const std::lock_guard lock(mutex_);
  if (cached_bytes_ <= kept_bytes) return {};
  const auto can_go = [&](const Blocks::value_type& entry) {
    return entry.second.fence.has_passed() && (entry.second.address != newest_ || entry.first > kept_bytes);
  };
  Block largest;
  Blocks::iterator place;
  for (std::size_t kind = 0; kind < cached_.size(); ++kind) {
    const auto found = std::find_if(cached_[kind].rbegin(), cached_[kind].rend(), can_go);
    if (found == cached_[kind].rend() || found->first <= largest.capacity) continue;
    largest = {found->second.address, found->first, static_cast<MemoryKind>(kind)};
    place = std::prev(found.base());
  }
  if (largest.address != nullptr) cached_[static_cast<std::size_t>(largest.kind)].erase(place);
  cached_bytes_ -= largest.capacity;
  return largest;
}

void MemoryPool::shrink_to(std::size_t bytes) noexcept {
  if (sanitizers::watch_memory()) bytes = 0;
  const std::lock_guard shrinking(shrinking_mutex_);
  for (Block block = take_surplus(bytes); block.address != nullptr; block = take_surplus(bytes)) {
    device_.free(block.kind, block.address, block.capacity);
  }
}

}  // namespace sheaf::detail
