// Shared libraries that hold kernels. core/process/libraries.cpp has what happens when one is closed.
#pragma once

#include <cstdint>

namespace sheaf::detail {

// The addresses that a library is mapped at.
struct Library {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool contains(const void* address) const { return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin; }
};

}  // namespace sheaf::detail
