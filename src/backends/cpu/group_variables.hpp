// The work-group's variables of a fixed size, such as `__shared__` arrays. They get their addresses as a launch first
// asks for them, so all kernels that a thread runs use the same memory.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace sheaf::detail::cpu {

class GroupVariables {
 public:
  struct Variable {
    const void* key;
    void* address;
  };
  using Table = std::array<Variable, 4096>;

  // The table need not be initialised.
  GroupVariables(std::span<std::byte> memory, Table& table) : memory_(memory), variables_(table) {}

  void clear() noexcept;
  // Ends the program if there is no room. Under AddressSanitizer each variable lies between poisoned bytes.
  void* find(const void* key, std::size_t bytes, std::size_t alignment) noexcept;

 private:
  std::span<std::byte> memory_;
  Table& variables_;
  std::size_t used_ = 0;
  std::size_t count_ = 0;
};

}  // namespace sheaf::detail::cpu
