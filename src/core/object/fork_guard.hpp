// What the runtime does about `fork`.
//
// The child has none of the parent's threads, and any lock may have been held by one of them. So it touches nothing
// that it inherited: using an inherited object throws, dropping one does nothing, and new objects hang off a new root.
#pragma once

#include <cstdint>

namespace sheaf::detail {

// The number of forks between the first process and this one. Only a new child, which has one thread, writes it.
extern std::uint16_t fork_depth;

// Remembers which process made an object.
class ForkGuard {
 public:
  bool is_inherited() const { return depth_ != fork_depth; }

  void require_own() const {
    if (is_inherited()) [[unlikely]] {
      refuse();
    }
  }

 private:
  [[noreturn]] static void refuse();

  std::uint16_t depth_ = fork_depth;
};

}  // namespace sheaf::detail
