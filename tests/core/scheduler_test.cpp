// What the core does for speed and for memory, seen through the test back end.
#include <thread>

#include "core/allocation_hooks.hpp"
#include "core/process/root.hpp"
#include "core/program/kernel_names.hpp"
#include "core/schedule/timelines.hpp"
#include "support/fixtures.hpp"
#include "support/test_backend.hpp"

namespace sheaf::testing {
namespace {

using Scheduler = RuntimeTest;

const sycl::property::queue::in_order in_order;

sycl::device cpu() { return sycl::device(sycl::cpu_selector_v); }

std::uint64_t pending_commands() { return detail::count_objects()[static_cast<int>(detail::Kind::command)].live(); }

// Holds the test devices still while it lives.
struct Pause {
  Pause() { controls.is_paused = true; }
  Pause(const Pause&) = delete;
  ~Pause() { controls.is_paused = false; }
};

TEST_F(Scheduler, ALaunchAllocatesNothingInSteadyState) {
  if (detail::sanitizers::watch_memory()) GTEST_SKIP() << "nothing is pooled under a sanitizer";
  const sycl::queue queue(cpu(), in_order);
  sycl::buffer<int> buffer{sycl::range<1>(1)};
  const auto launch = [&](int count) {
    for (int index = 0; index < count; ++index) {
      queue.single_task([large = std::array<int, 200>{}] { static_cast<void>(large); });
      queue.submit([&](sycl::handler& group) {
        group.single_task([cell = sycl::accessor(buffer, group, sycl::write_only, sycl::no_init)] { cell[0] = 1; });
      });
    }
  };
  {
    const Gate gate(queue);  // So that the warm-up has more in flight than the measured part can have.
    launch(1200);
  }
  queue.wait();
  launch(100);
  queue.wait();
  const std::uint64_t before = allocation_count;
  launch(5000);
  queue.wait();
  EXPECT_EQ(allocation_count - before, 0U);
}

TEST_F(Scheduler, CheckingAKernelsAttributesAllocatesNothing) {
  if (detail::sanitizers::watch_memory()) GTEST_SKIP() << "nothing is pooled under a sanitizer";
  class Demanding;
  // This file is compiled without the plug-in, which would set these.
  detail::kernel_record& record = *detail::kernel_names::find(sycl::detail::kernel_name<Demanding>());
  record.required_group_size = 1;
  record.required_aspects = 1U << static_cast<int>(sycl::aspect::fp64);
  const sycl::queue queue(cpu(), in_order);
  const auto launch = [&](int count) {
    for (int index = 0; index < count; ++index) {
      queue.parallel_for<Demanding>(sycl::nd_range<1>(1, 1), [](sycl::nd_item<1>) {}).wait();
    }
  };
  launch(1200);
  const std::uint64_t before = allocation_count;
  launch(1000);
  EXPECT_LT(allocation_count - before, 100U);  // A worker that runs its first group makes a few.
}

TEST_F(Scheduler, AWaitOnTheSameLaneIsDroppedAndOneOnAnotherIsNative) {
  const sycl::queue first(in_order);
  const sycl::queue second(in_order);
  const std::size_t before = controls.lane_waits;
  const Pause pause;
  const sycl::event earlier = first.single_task([] {});
  first.single_task(earlier, [] {});
  EXPECT_EQ(controls.lane_waits, before);
  second.single_task(earlier, [] {});
  EXPECT_EQ(controls.lane_waits, before + 1);
}

TEST_F(Scheduler, ASubmitterFarAheadOfABusyDeviceIsSlowed) {
  const sycl::queue queue(in_order);
  std::atomic<int> submitted = 0;
  std::uint64_t most_pending = 0;
  for (; submitted < 6000; ++submitted) {
    // Each kernel outlasts a submission, so without a brake the backlog would only grow.
    queue.single_task([] { std::this_thread::sleep_for(std::chrono::microseconds(1)); });
    if (submitted % 100 == 0) most_pending = std::max(most_pending, pending_commands());
  }
  EXPECT_LT(most_pending, 4000U);
}

TEST_F(Scheduler, ABufferMovesOnlyWhenItMust) {
  const sycl::queue queue;
  std::vector<int> host(64, 1);
  sycl::buffer<int> buffer(host);
  const auto copies_for = [&](auto... how) {
    const std::size_t before = controls.copies;
    queue.submit([&](sycl::handler& group) { sycl::accessor(buffer, group, how...); }).wait();
    return controls.copies - before;
  };
  EXPECT_EQ(copies_for(sycl::read_only), 1U);
  EXPECT_EQ(copies_for(sycl::read_only_host_task), 0U);
  EXPECT_EQ(copies_for(sycl::read_write), 0U);
  EXPECT_EQ(copies_for(sycl::read_write_host_task), 1U);
  EXPECT_EQ(copies_for(sycl::write_only, sycl::no_init), 0U);
}

TEST_F(Scheduler, AKernelBehindATransferFromAnotherDeviceRunsOnItsOwn) {
  const sycl::queue on_cpu(cpu());
  const int initial = 40;
  sycl::buffer<int> buffer(&initial, 1);
  {
    const Gate gate(on_cpu);
    const Pause pause;
    for (const sycl::queue& queue : {sycl::queue(), on_cpu}) {
      queue.submit(
          [&](sycl::handler& group) { group.single_task([cell = sycl::accessor(buffer, group)] { ++cell[0]; }); });
    }
  }
  EXPECT_EQ(contents(buffer)[0], 42);
}

TEST_F(Scheduler, AnAllocationThatWouldFailWaitsForPendingFreesAndEmptiesThePool) {
  const sycl::queue queue(in_order);
  sycl::free(sycl::malloc_device(test_memory_bytes / 16, queue), queue);
  for (int round = 0; round < 3; ++round) {
    void* most = sycl::malloc_device(test_memory_bytes / 32 * 31, queue);
    ASSERT_NE(most, nullptr);
    queue.memset(most, round, 1 << 20);
    sycl::free(most, queue);
  }
}

TEST_F(Scheduler, AFreeUnderWorkThatNobodyWaitsForIsStillReleased) {
  const sycl::queue queue(in_order);
  constexpr std::size_t too_large_to_keep = test_memory_bytes / 2;
  {
    const Pause pause;
    void* block = sycl::malloc_device(too_large_to_keep, queue);
    queue.memset(block, 0, 1);
    sycl::free(block, queue);
    EXPECT_GE(controls.allocated_bytes, too_large_to_keep);
  }
  while (controls.allocated_bytes >= too_large_to_keep) std::this_thread::yield();
}

TEST_F(Scheduler, AFaultReachesTheHandlerAndLaterWorkRuns) {
  std::vector<std::string> errors;
  const sycl::queue queue(collect_into(errors), in_order);
  const HostArray<int> value(queue, 1);
  controls.faults_next = true;
  queue.fill(value.get(), 1, 1);
  queue.single_task([cell = value.get()] { *cell += 2; });
  queue.wait_and_throw();
  EXPECT_EQ(errors, std::vector<std::string>{"the test device faulted"});
  EXPECT_EQ(value[0], 2);
}

TEST_F(Scheduler, AParkedCommandThatTheDeviceRefusesFailsAsynchronously) {
  std::vector<std::string> errors;
  const sycl::queue queue(collect_into(errors), in_order);
  const HostArray<int> values(queue, 2);
  queue.fill(values.get(), 0, 2).wait();
  Gate gate(queue);
  queue.fill(&values[0], 1, 1);
  queue.fill(&values[1], 2, 1);
  controls.calls_until_failure = 1;
  gate.open();
  queue.wait_and_throw();
  EXPECT_EQ(errors.size(), 1U);
  EXPECT_EQ(values.values(), (std::vector<int>{0, 2}));
}

TEST_F(Scheduler, AHostAccessorWhoseTransferFailsLosesNothing) {
  const sycl::queue queue(in_order);
  sycl::buffer<int> buffer{sycl::range<1>(1)};
  queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(buffer, group), 42); }).wait();
  controls.faults_next = true;
  EXPECT_THROW(sycl::host_accessor{buffer}, sycl::exception);
  EXPECT_EQ(contents(buffer)[0], 42);
}

TEST_F(Scheduler, AnErrorWithNoHandlerEndsTheProgram) {
  const auto fail = [] {
    const sycl::queue queue(cpu());
    queue.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("nobody listens"); }); });
    queue.wait_and_throw();
  };
  EXPECT_DEATH(fail(), "no async_handler.*nobody listens");
}

}  // namespace
}  // namespace sheaf::testing
