// Small blocks for commands, closures and events, so that a launch in steady state allocates nothing.
//
// Each thread keeps a few blocks of each size and trades them in batches with a bounded depot. Any thread may release
// any block, at any time in its life. Under a sanitizer every block comes from the heap and goes back to it.
#pragma once

#include <cstddef>

namespace sheaf::detail::blocks {

inline constexpr std::size_t alignment = 64;

// Throws std::bad_alloc.
void* allocate(std::size_t size);
void release(void* block, std::size_t size) noexcept;

// Returns the depot's blocks and the calling thread's to the heap.
void trim() noexcept;

// In the child of a fork: forgets the depot, which another thread may have been changing.
void reset_after_fork() noexcept;

// A base for classes whose objects live in blocks.
struct Pooled {
  static void* operator new(std::size_t size) { return allocate(size); }
  static void operator delete(void* block, std::size_t size) noexcept { release(block, size); }
};

// For the nodes of maps.
template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other>
  Allocator(const Allocator<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(blocks::allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { release(block, count * sizeof(T)); }
  bool operator==(const Allocator&) const = default;
};

}  // namespace sheaf::detail::blocks
