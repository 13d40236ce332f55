// Address space for stacks and local memory, with guard regions.
//
// It bypasses malloc, so that pages cost nothing until touched, and so that a forked child, which has lost the threads
// that owned them, has no leak to report.
#pragma once

#include <cstddef>

namespace sheaf::detail::cpu {

// A multiple of every page size, and more than most frames could step over.
inline constexpr std::size_t guard_bytes = std::size_t{64} * 1024;

// Throws std::bad_alloc.
std::byte* map_memory(std::size_t bytes);
// `split_guards` is how many calls of `install_guard` inside the mapping returned true.
void unmap_memory(void* start, std::size_t bytes, unsigned split_guards) noexcept;

// Makes `guard_bytes` fault on access, and says whether that split the mapping. Linux before 6.13 has no other way,
// and allows a process some 65,000 mappings, so there only the first few thousand guards are installed.
bool install_guard(std::byte* start) noexcept;

}  // namespace sheaf::detail::cpu
