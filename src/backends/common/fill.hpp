// Fills memory with a pattern of any size, from a device's narrower fills and its copies.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/api/operation.hpp"

namespace sheaf::detail::backend {

// The least power of two, up to `widest`, that the fill's pattern repeats at and its destination is aligned to. Zero if
// there is none.
inline std::size_t period_of(const Operation& fill, std::size_t widest) {
  const auto* pattern = static_cast<const char*>(fill.closure);
  const std::size_t size = fill.closure_size;
  const auto destination = reinterpret_cast<std::uintptr_t>(fill.destination);
  for (std::size_t period = 1; period <= widest && size % period == 0 && destination % period == 0; period *= 2) {
    if (std::equal(pattern + period, pattern + size, pattern)) return period;
  }
  return 0;
}

// Repeats the `filled` bytes at `start` until there are `bytes`, with `copy(to, from, bytes)` for as long as that
// returns true. Each copy is twice the size of the last, until one has exceeded `longest`.
template <class Copy>
void repeat_by_doubling(char* start, std::size_t filled, std::size_t bytes, std::size_t longest, Copy copy) {
  for (std::size_t step = filled; filled < bytes; filled += step) {
    if (step <= longest) step = filled;
    if (!copy(start + filled, start, std::min(step, bytes - filled))) return;
  }
}

}  // namespace sheaf::detail::backend
