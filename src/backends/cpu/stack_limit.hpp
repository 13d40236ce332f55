// How much stack work-items have.
#pragma once

#include <atomic>
#include <cstddef>

namespace sheaf::detail::cpu {

inline constexpr std::size_t least_stack_bytes = std::size_t{256} << 10;
// Every thread that runs kernels has this much stack to spare.
inline constexpr std::size_t max_stack_bytes = std::size_t{2} << 20;

// What the program has asked for, to recurse in. Relaxed: it is set before the launches that need it are submitted.
inline std::atomic<std::size_t> requested_stack_bytes{0};

}  // namespace sheaf::detail::cpu
