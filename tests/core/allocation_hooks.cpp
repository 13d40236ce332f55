#include "core/allocation_hooks.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "core/random_program.hpp"

namespace sheaf::testing {

constinit std::atomic<std::uint64_t> allocation_count{0};
constinit std::atomic<std::int64_t> allocations_until_failure{0};

}  // namespace sheaf::testing

// ThreadSanitizer's own definitions cannot be replaced.
#ifndef __SANITIZE_THREAD__

void* operator new(std::size_t size, std::align_val_t alignment) {
  using namespace sheaf::testing;
  allocation_count.fetch_add(1, std::memory_order_relaxed);
  if (is_in_runtime_call() && allocations_until_failure.fetch_sub(1) == 1) throw std::bad_alloc();
  void* block = nullptr;
  if (posix_memalign(&block, std::max(static_cast<std::size_t>(alignment), sizeof(void*)), size) != 0) {
    throw std::bad_alloc();
  }
  return block;
}

void* operator new(std::size_t size) { return operator new(size, std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__}); }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { std::free(block); }

#endif
