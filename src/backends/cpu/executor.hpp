// Runs part of a launch on the calling thread.
#pragma once

#include <cstdint>

#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail::cpu {

inline constexpr std::uint64_t local_memory_bytes = 256 * 1024;

// Runs the units [begin, end), through the kernel's span function if it has one and else on fibers. Any thread may
// call this at any time in its life, its thread-local destructors included, but not from inside a kernel. The
// thread's stacks and local memory are kept for its next call, and released when it ends.
// Throws std::bad_alloc if they cannot be had; the launch is then incomplete, and the thread can still be used.
void run_units(const kernel_record& kernel, const void* closure, const launch_shape& shape, std::uint64_t begin,
               std::uint64_t end);

// Runs the work-groups [begin, end) of the launch that this thread is in on fibers: for a span function that cannot
// handle the launch's shape. Throws std::bad_alloc, as `run_units` does.
void run_on_fibers(item_function item, const void* closure, std::uint64_t begin, std::uint64_t end);

}  // namespace sheaf::detail::cpu
