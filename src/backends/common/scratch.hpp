// A lane's memory for `launch_shape::scratch_bytes`. Its launches run one after the other, so they share it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/api/operation.hpp"

namespace sheaf::detail::backend {

class Scratch {
 public:
  // Points the operation's closure at enough memory, if it wants any. `allocate(bytes)` gives a larger block, whose
  // first `scratch_header_bytes` are zero, or throws. The caller owns the blocks.
  template <class Allocate>
  void lend_to(Operation& operation, Allocate allocate) {
    if (operation.kind != Operation::Kind::launch || operation.shape.scratch_bytes == 0) return;
    if (bytes_ < operation.shape.scratch_bytes) {
      const std::size_t bytes = std::bit_ceil(std::max<std::size_t>(operation.shape.scratch_bytes, least_bytes));
      block_ = allocate(bytes);
      bytes_ = bytes;
    }
    std::memcpy(operation.closure, &block_, sizeof block_);
  }

 private:
  static constexpr std::size_t least_bytes = 16 * 1024;

  void* block_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace sheaf::detail::backend
