// Replaces the global `operator new`, to count the process's allocations and to make one of them fail.
#pragma once

#include <atomic>
#include <cstdint>

namespace sheaf::testing {

extern std::atomic<std::uint64_t> allocation_count;

// Counts down with each allocation in a random program's calls. The one that takes it from 1 to 0 throws.
extern std::atomic<std::int64_t> allocations_until_failure;

}  // namespace sheaf::testing
