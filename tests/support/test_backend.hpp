// A back end for tests. It has memory of its own, completes its lanes' work in a seeded random order, reports only when
// asked to, as a GPU does, and fails calls on demand. So it takes the transfer and error paths where there is no GPU.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "backends/api/backend.hpp"

namespace sheaf::testing {

inline constexpr std::size_t test_memory_bytes = 64 << 20;

// Two devices, named "test".
detail::backend::Backend test_backend();

// Shared by all test devices.
struct TestControls {
  std::atomic<std::uint32_t> seed{1};
  // Counts down with each call that can fail. The call that takes it from 1 to 0 fails.
  std::atomic<std::int64_t> calls_until_failure{0};
  // The next operation to run does nothing, and faults.
  std::atomic<bool> faults_next{false};
  // If not null, each free calls it first.
  std::atomic<void (*)()> before_free{nullptr};
  // No operation starts.
  std::atomic<bool> is_paused{false};
  // What lanes say when they are asked whether they are busy.
  enum class Load : std::uint8_t { as_it_is, busy, idle };
  std::atomic<Load> load{Load::as_it_is};

  std::atomic<std::size_t> allocated_bytes{0};
  std::atomic<std::size_t> loaded_modules{0};
  std::atomic<std::size_t> copies{0};
  std::atomic<std::size_t> lane_waits{0};
  std::atomic<std::size_t> launches{0};  // That lanes have been given, in chains too.
  std::atomic<std::size_t> chains_sent{0};
  std::atomic<std::size_t> live_chains{0};
};

extern TestControls controls;

}  // namespace sheaf::testing
