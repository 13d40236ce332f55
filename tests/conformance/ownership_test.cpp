// On every back end, closures may own anything, and completion alone releases them.
#include <latch>
#include <thread>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

using Ownership = OnDevice;
SHEAF_ON_ALL_BACKENDS(Ownership);

// Calls the action when its last copy goes.
template <class Action>
std::shared_ptr<void> on_release(Action action) {
  return {nullptr, [action](void*) mutable { action(); }};
}

template <class Task>
sycl::event host_task(const sycl::queue& queue, Task task) {
  return queue.submit([&](sycl::handler& group) { group.host_task(std::move(task)); });
}

TEST_P(Ownership, AWaitReturnsOnlyWhenTheClosureHasGone) {
  for (const sycl::queue& queue : {in_order(), out_of_order()}) {
    for (int round = 0; round < 20; ++round) {
      std::atomic<int> released = 0;
      const auto slowly = [&] {
        std::this_thread::yield();
        ++released;
      };
      host_task(queue, [kept = on_release(slowly)] {}).wait();
      ASSERT_EQ(released, 1);
      host_task(queue, [kept = on_release(slowly)] {});
      queue.wait();
      ASSERT_EQ(released, 2);
    }
  }
}

TEST_P(Ownership, AKernelsClosureIsReleasedWithNoWait) {
  const sycl::queue queue = in_order();
  std::promise<void> released;
  queue.single_task([kept = on_release([&] { released.set_value(); })] { static_cast<void>(kept); });
  released.get_future().wait();
  queue.wait();
}

TEST_P(Ownership, AClosuresDestructorMaySubmitToItsQueueAndWait) {
  const sycl::queue queue = in_order();
  const HostArray<int> value(queue, 1);
  Gate gate(queue);
  host_task(queue, [kept = on_release([queue, cell = value.get()] {
                      queue.single_task([=] { *cell = 42; });
                      queue.wait();
                    })] {});
  gate.open();
  queue.wait();
  EXPECT_EQ(value[0], 42);
}

TEST_P(Ownership, AHostTaskMayHoldTheLastCopyOfABufferThatLaterWorkUses) {
  const sycl::queue queue = in_order();
  int value = 1;
  Gate gate(queue);
  {
    sycl::buffer<int> buffer(&value, 1);
    queue.submit([&](sycl::handler& group) {
      group.host_task([buffer, cell = sycl::accessor(buffer, group, sycl::read_write_host_task)] { cell[0] += 20; });
    });
    queue.submit(
        [&](sycl::handler& group) { group.single_task([cell = sycl::accessor(buffer, group)] { cell[0] *= 2; }); });
  }
  gate.open();
  queue.wait();
  EXPECT_EQ(value, 42);
}

TEST_P(Ownership, HostTasksThatWaitForEachOtherAllGetThreads) {
  const sycl::queue queue = out_of_order();
  std::latch arrived(40);
  for (int task = 0; task < 40; ++task) host_task(queue, [&] { arrived.arrive_and_wait(); });
  queue.wait();
  EXPECT_TRUE(arrived.try_wait());
}

TEST_P(Ownership, AHostTaskThatWaitsForItselfGetsAnErrorNotADeadlock) {
  std::vector<std::string> errors;
  const sycl::queue queue(device(), collect_into(errors));
  host_task(queue, [queue] { queue.wait(); }).wait_and_throw();
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_NE(errors[0].find("a host task waited"), std::string::npos);
}

TEST_P(Ownership, AnErrorReachesItsHandlerAfterTheQueueHasGone) {
  std::vector<std::string> errors;
  std::optional<sycl::queue> queue(std::in_place, sycl::context(device(), collect_into(errors)), device(),
                                   sycl::property::queue::in_order{});
  Gate gate(*queue);
  const sycl::event failing = host_task(*queue, [] { throw std::runtime_error("from the task"); });
  queue.reset();
  gate.open();
  failing.wait_and_throw();
  failing.wait_and_throw();
  EXPECT_EQ(errors, std::vector<std::string>{"from the task"});
}

TEST_P(Ownership, AQueueThatGoesHandsOverTheErrorsThatItHas) {
  std::vector<std::string> errors;
  host_task(sycl::queue(device(), collect_into(errors)), [] {}).wait();
  {
    const sycl::queue queue(device(), collect_into(errors));
    host_task(queue, [] { throw std::runtime_error("unclaimed"); }).wait();
  }
  EXPECT_EQ(errors, std::vector<std::string>{"unclaimed"});
}

TEST_P(Ownership, AHandlerThatOutlivesItsQueueMayBlockWhenItGoes) {
  std::promise<void> gone;
  const sycl::queue other = in_order();
  {
    const sycl::queue queue(device(), [kept = on_release([&] {
                                         host_task(other, [] {}).wait();
                                         gone.set_value();
                                       })](const sycl::exception_list&) {});
    queue.single_task([] {});
  }
  gone.get_future().wait();
}

TEST_P(Ownership, SubmittingFarAheadOfABlockedHostTaskDoesNotDeadlock) {
  const sycl::queue queue = in_order();
  const HostArray<int> count(queue, 1);
  const auto increment = [cell = count.get()] { ++*cell; };
  Gate gate(queue);
  for (int launch = 0; launch < 5000; ++launch) queue.single_task(increment);
  sycl::event last = queue.single_task(increment);
  for (int launch = 0; launch < 300; ++launch) last = out_of_order().single_task(last, increment);
  gate.open();
  last.wait();
  EXPECT_EQ(count[0], 5301);
}

}  // namespace
}  // namespace sheaf::testing
