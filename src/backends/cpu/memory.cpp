#include "backends/cpu/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <string>

#include "support/sanitizers.hpp"

namespace sheaf::detail::cpu {
namespace {

constexpr std::size_t huge_page = 2 << 20;

// Once the C library has freed a large block, it takes later ones from its heap, where the program's small objects pin
// them. A sanitizer follows only what the C library gives.
bool has_own_mapping(std::size_t bytes) { return bytes >= 128 * 1024 && !sanitizers::watch_memory(); }

void* map_block(std::size_t bytes, std::size_t alignment) {
  const std::size_t page = getpagesize();
  bytes = (bytes + page - 1) / page * page;
  const std::size_t mapped_bytes = bytes + std::max(alignment, page) - page;
  void* const start = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  void* block = start;
  std::size_t rest = mapped_bytes;
  std::align(alignment, bytes, block, rest);
  if (block != start) munmap(start, mapped_bytes - rest);
  if (rest != bytes) munmap(static_cast<char*>(block) + bytes, rest - bytes);
  if (bytes >= 2 * huge_page) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

}  // namespace

void* allocate_block(std::size_t bytes, std::size_t alignment) noexcept {
  if (has_own_mapping(bytes)) return map_block(bytes, alignment);
  const sanitizers::Hidden hidden;
  void* block = nullptr;
  return posix_memalign(&block, alignment, bytes) == 0 ? block : nullptr;
}

void free_block(void* block, std::size_t bytes) noexcept {
  const sanitizers::Hidden hidden;
  if (has_own_mapping(bytes)) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
}

std::optional<std::uint64_t> available_bytes() {
  std::ifstream file("/proc/meminfo");
  std::uint64_t kibibytes = 0;
  for (std::string name; file >> name >> kibibytes; file.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (name == "MemAvailable:") return kibibytes * 1024;
  }
  return std::nullopt;
}

}  // namespace sheaf::detail::cpu
