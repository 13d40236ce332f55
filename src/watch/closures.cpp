#include "watch/closures.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

extern "C" {
__attribute__((weak, visibility("default"))) int __sanitizer_get_ownership(const void* block);
__attribute__((weak, visibility("default"))) std::size_t __sanitizer_get_allocated_size(const void* block);
}

namespace sheaf::detail::watch {
namespace {

using Word = std::uintptr_t;

constexpr unsigned most_depth = 8;
constexpr std::size_t most_blocks = 4096;
constexpr std::size_t most_bytes = 1 << 18;  // In all of one closure's blocks.
constexpr std::size_t guessed_size = 64;     // Of a block from an allocator that does not tell.

// Returns the number of bytes that could be read.
std::size_t read_safely(Word address, void* into, std::size_t size) {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return std::max<ssize_t>(process_vm_readv(gettid(), &local, 1, &remote, 1, 0), 0);
}

// In glibc's heap a block follows a word with its size and three flags, and the next such word says that it is in use.
std::size_t size_in_glibc(Word block) {
  Word header = 0;
  read_safely(block - sizeof(Word), &header, sizeof(header));
  const Word size = header & ~Word{7};
  if (size < 4 * sizeof(Word) || size % 16 != 0 || size > most_bytes || (header & 2) != 0) return 0;
  Word next = 0;
  read_safely(block - sizeof(Word) + size, &next, sizeof(next));
  return (next & 1) != 0 ? size - sizeof(Word) : 0;
}

bool heap_is_glibcs() {
  constexpr std::size_t size = 200;
  void* volatile probe = std::malloc(size);
  const std::size_t found = size_in_glibc(reinterpret_cast<Word>(probe));
  std::free(probe);
  return found >= size && found <= size + 32;
}

// Zero if the word is not the address of a block.
std::size_t size_of_block(Word word) {
  if (word % 16 != 0 || word < 1 << 16 || word >> 56 != 0) return 0;
  if (&__sanitizer_get_ownership != nullptr) {
    const auto* block = reinterpret_cast<const void*>(word);
    return __sanitizer_get_ownership(block) != 0 ? __sanitizer_get_allocated_size(block) : 0;
  }
  static const bool is_glibc = heap_is_glibcs();
  return is_glibc ? size_in_glibc(word) : guessed_size;
}

}  // namespace

std::vector<Sighting> search_closure(const void* bytes, std::size_t size,
                                     const std::function<Owner(const void*)>& owner_of) {
  struct Region {
    Word address;
    std::size_t size;
    unsigned depth;
  };
  std::vector<Region> regions{{reinterpret_cast<Word>(bytes), size, 0}};
  std::unordered_set<Word> seen;
  std::size_t bytes_left = most_bytes;
  std::vector<Sighting> sightings;
  std::vector<Word> words;
  for (std::size_t next = 0; next < regions.size(); ++next) {
    const Region region = regions[next];
    words.resize(region.size / sizeof(Word));
    words.resize(read_safely(region.address, words.data(), words.size() * sizeof(Word)) / sizeof(Word));
    const auto is_hidden = [&](Word word) {
      return owner_of(reinterpret_cast<const void*>(word)) == Owner::runtime_only;
    };
    if (region.depth != 0 && std::ranges::any_of(words, is_hidden)) continue;
    for (std::size_t index = 0; index < words.size(); ++index) {
      const Word word = words[index];
      if (const auto* address = reinterpret_cast<const void*>(word); owner_of(address) != Owner::unknown) {
        sightings.push_back({region.address + index * sizeof(Word), address, region.depth});
      } else if (region.depth < most_depth && regions.size() < most_blocks && seen.insert(word).second) {
        const std::size_t block_size = size_of_block(word);
        if (block_size == 0 || block_size > bytes_left) continue;
        bytes_left -= block_size;
        regions.push_back({word, block_size, region.depth + 1});
      }
    }
  }
  return sightings;
}

}  // namespace sheaf::detail::watch
