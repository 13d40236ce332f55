// Random programs give the model's results and leave nothing behind, whichever call or allocation fails.
#include <thread>

#include "core/allocation_hooks.hpp"
#include "core/launch_window.hpp"
#include "core/process/root.hpp"
#include "core/random_program.hpp"
#include "support/fixtures.hpp"
#include "support/test_backend.hpp"

namespace sheaf::testing {
namespace {

using RandomPrograms = OnDevice;
SHEAF_ON_ALL_BACKENDS(RandomPrograms);

std::vector<sycl::device> with_cpu_and_test_device(const sycl::device& first) {
  return {first, first, find_device("cpu").value_or(first), find_device("test", 1).value_or(first)};
}

TEST_P(RandomPrograms, MatchTheModelOnSeveralThreadsAtOnce) {
  const std::vector<sycl::device> devices = with_cpu_and_test_device(device());
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    const LaunchWindow window(std::chrono::microseconds(seed % 2 == 0 ? 25 : 5000));
    controls.seed = seed;
    std::array<std::jthread, 3> threads;
    for (std::uint32_t thread = 0; thread < threads.size(); ++thread) {
      threads[thread] = std::jthread([&, thread] {
        const ProgramOutcome outcome = run_random_program(devices, seed * 10 + thread, 300);
        EXPECT_GT(outcome.checks, 10);
        EXPECT_EQ(outcome.mismatches + outcome.refusals + outcome.asynchronous_errors, 0) << "seed " << seed;
      });
    }
  }
}

// Runs one program again and again, with the first, second, third ... step of the countdown failing.
void sweep(std::atomic<std::int64_t>& countdown) {
  const std::vector<sycl::device> devices = with_cpu_and_test_device(sycl::device());
  const LaunchWindow window(std::chrono::milliseconds(5));
  const std::size_t chains_before = controls.chains_sent;
  int refusals = 0;
  for (std::int64_t failing = 1;; ++failing) {
    countdown = failing;
    ::testing::internal::CaptureStderr();
    const ProgramOutcome outcome = run_random_program(devices, 7, 120);
    // A destructor has nobody to throw to, so it prints what it could not do.
    const bool has_warned = !::testing::internal::GetCapturedStderr().empty();
    const bool has_failed = countdown.exchange(0) <= 0;
    refusals += outcome.refusals;
    if (outcome.asynchronous_errors == 0 && !has_warned) {
      ASSERT_EQ(outcome.mismatches, 0) << "with failure " << failing;
    }
    ASSERT_EQ(live_objects_text(), "") << "with failure " << failing;
    for (const auto& device : detail::Root::get().adapters().front()->all_devices()) device->memory().trim();
    ASSERT_EQ(controls.allocated_bytes, 0U) << "with failure " << failing;
    ASSERT_EQ(controls.live_chains, 0U) << "with failure " << failing;
    if (!has_failed) break;
  }
  EXPECT_GT(refusals, 5);
  EXPECT_GT(controls.chains_sent, chains_before);
}

using FailureSweep = RuntimeTest;

TEST_F(FailureSweep, EachBackEndCallMayFail) { sweep(controls.calls_until_failure); }

TEST_F(FailureSweep, EachAllocationMayFail) {
  if (SHEAF_BUILT_WITH_TSAN) GTEST_SKIP() << "ThreadSanitizer's operator new cannot be replaced";
  sweep(allocations_until_failure);
}

}  // namespace
}  // namespace sheaf::testing
