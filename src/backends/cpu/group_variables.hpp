// The work-group's variables of a fixed size, such as `__shared__` arrays. They get their addresses as a launch first
// asks for them, so all kernels that a thread runs use the same memory.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace sheaf::detail::cpu {

class GroupVariables {
 public:
  explicit GroupVariables(std::span<std::byte> memory) : memory_(memory) {}

  void clear() noexcept;
  // Ends the program if there is no room. Under AddressSanitizer each variable lies between poisoned bytes.
  void* find(const void* key, std::size_t bytes, std::size_t alignment) noexcept;

 private:
  struct Variable {
    const void* key;
    void* address;
  };

  std::span<std::byte> memory_;
  std::size_t used_ = 0;
  std::size_t count_ = 0;
  std::array<Variable, 4096> variables_;  // Left uninitialised beyond the count, so that its pages stay untouched.
};

}  // namespace sheaf::detail::cpu
