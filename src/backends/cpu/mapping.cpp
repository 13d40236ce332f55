// Anonymous mappings and their guards on Linux.
#include "backends/cpu/mapping.hpp"

#include <sys/mman.h>

#include <atomic>
#include <new>

namespace sheaf::detail::cpu {
namespace {

constexpr int madv_guard_install = 102;  // Missing from older C libraries.

// Each takes two mappings, so this is a quarter of the default vm.max_map_count. A plain count: relaxed.
std::atomic<int> split_guards_left{8192};

}  // namespace

std::byte* map_memory(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, bytes, MADV_NOHUGEPAGE);  // Most of it is never touched.
  return static_cast<std::byte*>(start);
}

void unmap_memory(void* start, std::size_t bytes, unsigned split_guards) noexcept {
  munmap(start, bytes);
  split_guards_left.fetch_add(static_cast<int>(split_guards), std::memory_order_relaxed);
}

bool install_guard(std::byte* start) noexcept {
  if (madvise(start, guard_bytes, madv_guard_install) == 0) return false;
  if (split_guards_left.fetch_sub(1, std::memory_order_relaxed) > 0 && mprotect(start, guard_bytes, PROT_NONE) == 0) {
    return true;
  }
  split_guards_left.fetch_add(1, std::memory_order_relaxed);
  return false;
}

}  // namespace sheaf::detail::cpu
