// Runs operations for a program built with ThreadSanitizer.
//
// The sanitizer only reports a race between two threads. So operations, and the two halves of each, take turns on a
// ring of threads that show it no ordering but the command's own.
#pragma once

#include "backends/api/operation.hpp"
#include "backends/cpu/pool.hpp"

namespace sheaf::detail::cpu {

inline constexpr unsigned witness_count = 15;

// Returns when the operation is done. Passes on what a kernel throws.
void perform_witnessed(Pool& witnesses, const backend::Operation& operation);

}  // namespace sheaf::detail::cpu
