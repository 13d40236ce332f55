// Runs a seeded random program of queues, buffers, events, host tasks, allocations and frees, and checks it against a
// sequential model. Handles are dropped in any order, some on other threads and some by the closures of host tasks.
#pragma once

#include <cstdint>
#include <vector>

#include <sycl/device.hpp>

namespace sheaf::testing {

struct ProgramOutcome {
  int checks = 0;
  int mismatches = 0;
  // Steps that threw. They are left out of the model, so a failed step must have had no effect.
  int refusals = 0;
  // After one of these, results are undefined, and mismatches mean nothing.
  int asynchronous_errors = 0;
};

ProgramOutcome run_random_program(const std::vector<sycl::device>& devices, std::uint32_t seed, int steps);

// Whether the calling thread is in one of the program's calls to the runtime, where an allocation may be made to fail.
bool is_in_runtime_call();

}  // namespace sheaf::testing
