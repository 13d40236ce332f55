// The CPU device's memory, which is the host's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace sheaf::detail::cpu {

// Null if there is no room. `alignment` is a power of two.
void* allocate_block(std::size_t bytes, std::size_t alignment) noexcept;
void free_block(void* block, std::size_t bytes) noexcept;

// What the system could give without swapping.
std::optional<std::uint64_t> available_bytes();

}  // namespace sheaf::detail::cpu
