// Tells the runtime when a shared library that includes this header is about to be unloaded.
#pragma once

#include <sheaf/detail/export.hpp>

namespace sheaf::detail {

// Waits for the commands that need the code of the library at this address, and withdraws its kernels and globals.
SHEAF_API void close_library(const void* address) noexcept;

// The low priority puts it after the library's static destructors, which may still launch kernels.
__attribute__((destructor(101))) static void close_this_library() {
  close_library(reinterpret_cast<const void*>(&close_this_library));
}

}  // namespace sheaf::detail
