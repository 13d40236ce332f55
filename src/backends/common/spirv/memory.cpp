#include "backends/common/spirv/memory.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace sheaf::detail::spirv {

using backend::MemoryKind;

void* Memory::allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  if (bytes > SIZE_MAX / 4 || alignment > driver_.info.memory_bytes) return nullptr;
  // Only host memory can be larger than the device's.
  if (kind != MemoryKind::host && bytes > driver_.info.memory_bytes) return nullptr;
  const std::size_t native_alignment = std::min(alignment, driver_.widest_alignment);
  void* base = driver_.allocate(kind, bytes + alignment - native_alignment, native_alignment);
  if (base == nullptr) return nullptr;

  void* aligned = reinterpret_cast<void*>((reinterpret_cast<std::uintptr_t>(base) + alignment - 1) & ~(alignment - 1));
  try {
    const std::lock_guard lock(blocks_mutex_);
    blocks_.emplace(aligned, Block{base, kind});
  } catch (...) {
    driver_.free(base);
    throw;
  }
  return aligned;
}

void Memory::free(void* block) noexcept {
  std::unique_lock lock(blocks_mutex_);
  void* base = blocks_.extract(block).mapped().base;
  lock.unlock();
  driver_.free(base);
}

void Memory::write(void* destination, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(stream_mutex_);
  if (!stream_) stream_ = driver_.open_stream();
  EventPointer done;
  stream_->begin(false);
  stream_->copy(destination, source, bytes, &done);
  while (!done->has_ended()) done->wait();
}

void* Memory::require(MemoryKind kind, std::size_t bytes) {
  void* block = allocate(kind, bytes, backend::base_alignment);
  if (block == nullptr) throw Error(Fault::out_of_memory, driver_.info.name + " has no memory left for the runtime");
  return block;
}

void* Memory::require_with(std::size_t bytes, std::span<const std::byte> contents) {
  void* block = require(MemoryKind::device, bytes);
  try {
    write(block, contents.data(), contents.size());
  } catch (...) {
    free(block);
    throw;
  }
  return block;
}

bool Memory::close() noexcept {
  std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.kind == MemoryKind::device) driver_.free(entry.second.base);
    return entry.second.kind == MemoryKind::device;
  });
  return blocks_.empty();
}

}  // namespace sheaf::detail::spirv
