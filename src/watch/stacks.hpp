// Call stacks, cheap enough to take at every launch.
//
// Unwinding takes microseconds, so it is done once for each stack. It finds where each return address lies. A later
// call with the same stack pointer reads those slots again, innermost first, and if they are unchanged it has the same
// stack. Stacks are interned, as offsets in files so that they outlast a library, and are never freed.
#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/waiting.hpp"
#include "watch/journal.hpp"

namespace sheaf::detail::watch {

struct Frame {
  const std::string* file;
  std::uintptr_t offset;

  auto operator<=>(const Frame&) const = default;
};

// Innermost first, without this library's own frames.
using Stack = std::vector<Frame>;

// Empty for null.
journal::Addresses addresses_of(const Stack* stack);

// Threads are dealt out among this many copies of what they would otherwise contend for.
inline constexpr std::size_t shard_count = 32;
std::size_t own_shard();

class Stacks {
 public:
  const Stack* capture();

  // Another library may come to have a closed one's addresses.
  void forget_addresses() noexcept;

 private:
  // A return address, and where it lay. The slot is null if that is not known.
  struct Return {
    const std::uintptr_t* slot;
    std::uintptr_t address;
  };

  // The stacks that have been seen form trees, whose roots are their innermost frames.
  struct Step {
    Return where;
    Step* sibling;
    Step* caller = nullptr;
    const Stack* stack = nullptr;  // In the outermost.
  };

  struct alignas(cache_line) Cache {
    const Stack* find(const std::uintptr_t* innermost) const;
    void add(std::span<const Return> returns, const Stack* stack);
    static std::size_t bucket_of(const std::uintptr_t* slot);

    std::atomic<bool> is_busy{false};  // Acquires and releases the rest. Whoever finds it set does without.
    unsigned generation = 0;
    std::array<Step*, 64> roots{};
    std::deque<Step> steps;
  };

  static std::vector<Return> unwind(const std::uintptr_t* innermost);
  const Stack* intern(std::span<const Return> returns);

  std::array<Cache, shard_count> caches_;
  std::atomic<unsigned> generation_{0};  // Relaxed: loading the next library orders it.

  std::mutex mutex_;
  std::map<std::string, const std::string*> loaded_;  // By the loader's name, which may be relative.
  std::set<std::string> files_;
  std::set<Stack> stacks_;
};

}  // namespace sheaf::detail::watch
