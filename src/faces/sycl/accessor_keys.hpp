// The keys by which accessors are found in closures (see accessor_core.hpp).
#pragma once

#include <cstring>

#include <sycl/detail/accessor_core.hpp>

#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl::detail {

// A key is this pattern, which is no address and a NaN as a double, then the storage's id, then the placeholder bit.
inline constexpr std::uint64_t key_pattern = 0xFFF5'9E00'0000'0000;
inline constexpr std::uint64_t key_mask = 0xFFFF'FF00'0000'0000;
inline constexpr std::uint64_t local_key = 0xFFF5'9D3B'71C4'E2A6;

inline std::uint64_t key_of(const core::Storage& storage) { return key_pattern | storage.id() << 1; }
inline std::uint64_t id_in(std::uint64_t key) { return (key & ~key_mask) >> 1; }
// What stands for the storage in the sets of `command_group`.
inline std::uint64_t bit_of(const core::Storage& storage) { return std::uint64_t{1} << storage.id() % 64; }

// Calls `visit` for each accessor in the command's closure, local ones included. It may change the accessor.
template <class Visitor>
void for_each_accessor(const core::Command& command, Visitor visit) {
  auto* bytes = static_cast<char*>(command.operation.closure);
  const std::size_t size = command.operation.closure_size;
  for (std::size_t offset = 0; offset + sizeof(accessor_core) <= size; offset += alignof(accessor_core)) {
    std::uint64_t key = 0;
    std::memcpy(&key, bytes + offset + offsetof(accessor_core, key), sizeof(key));
    if ((key & key_mask) != key_pattern && key != local_key) continue;
    accessor_core accessor;
    std::memcpy(&accessor, bytes + offset, sizeof(accessor));
    visit(accessor);
    std::memcpy(bytes + offset, &accessor, sizeof(accessor));
  }
}

}  // namespace sycl::detail
