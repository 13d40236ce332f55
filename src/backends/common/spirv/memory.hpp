// One device's allocations. Each call needs a `Pass` of the device's gate, or else the gate to be closing.
#pragma once

#include <map>
#include <mutex>

#include "backends/common/spirv/driver.hpp"

namespace sheaf::detail::spirv {

class Memory {
 public:
  explicit Memory(Driver& driver) : driver_(driver) {}

  // Returns null if there is no room.
  void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment);
  void free(void* block) noexcept;
  // Returns when the copy is done.
  void write(void* destination, const void* source, std::size_t bytes);

  // For the runtime's own use: these throw if there is no room.
  void* require(backend::MemoryKind kind, std::size_t bytes);
  // Device memory that starts with a copy of `contents`.
  void* require_with(std::size_t bytes, std::span<const std::byte> contents);

  // Releases the stream that `write` uses.
  void close_stream() noexcept { stream_.reset(); }
  // Frees all but host and shared memory, which later destructors may still read. Returns whether that was all.
  bool close() noexcept;

 private:
  struct Block {
    void* base;
    backend::MemoryKind kind;
  };

  Driver& driver_;
  std::mutex blocks_mutex_;
  std::map<void*, Block> blocks_;
  std::mutex stream_mutex_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace sheaf::detail::spirv
