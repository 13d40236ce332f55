// However a program ends or forks, nothing hangs, crashes or is lost. Each test is a process of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "support/fixtures.hpp"
#include "support/sanitizers.hpp"

namespace sheaf::testing {
namespace {

using Exit = OnDevice;
SHEAF_ON_ALL_BACKENDS(Exit);

using ::testing::ExitedWithCode;

// Made before the runtime starts, so destroyed after its exit hook.
struct Late {
  std::function<void()> action;
  ~Late() {
    if (action) action();
  }
} late;

void say(int value) { std::fprintf(stderr, "value %d\n", value); }

void increment(const sycl::queue& queue, sycl::buffer<int>& buffer) {
  queue.submit([&](sycl::handler& group) { group.single_task([cell = sycl::accessor(buffer, group)] { ++cell[0]; }); });
}

TEST_P(Exit, ALateDestructorFindsWhatTheDeviceWrote) {
  const auto program = [&] {
    const int initial = 41;
    sycl::buffer<int> buffer(&initial, 1);
    increment(in_order(), buffer);
    late.action = [buffer]() mutable {
      increment(sycl::queue(sycl::cpu_selector_v), buffer);
      say(contents(buffer)[0]);
    };
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "value 43");
}

TEST_P(Exit, ALateDestructorMayUseAQueueWithoutAnException) {
  const auto program = [&] {
    const sycl::queue queue = in_order();
    late.action = [queue, cell = sycl::malloc_device<int>(1, queue)] {
      queue.single_task([=] { *cell = 1; });
      queue.submit([](sycl::handler& group) { group.host_task([] { say(1); }); }).wait();
      sycl::free(cell, queue);
    };
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "value 1");
}

TEST_P(Exit, RunnableWorkFinishesAndBlockedWorkDoesNotHoldItUp) {
  const auto program = [&] {
    static sycl::buffer<int> buffer{sycl::range<1>(1)};
    late.action = [held = sycl::host_accessor(buffer)] {};
    increment(in_order(), buffer);
    const sycl::queue queue = in_order();
    queue.single_task([] {});
    queue.submit([&](sycl::handler& group) {
      group.host_task([queue] { queue.submit([](sycl::handler& next) { next.host_task([] { say(2); }); }); });
    });
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "value 2");
}

TEST_P(Exit, AHostTaskMayCallExit) {
  const auto program = [&] {
    static int value = 0;
    static sycl::buffer<int> buffer(&value, 1);
    const sycl::queue queue = in_order();
    Gate gate(queue);
    queue.submit([](sycl::handler& group) { group.host_task([] { std::exit(7); }); });
    increment(queue, buffer);
    gate.open();
    for (;;) pause();
  };
  EXPECT_EXIT(program(), ExitedWithCode(7), "");
}

TEST_P(Exit, ThreadsMayGoOnSubmitting) {
  const auto program = [&] {
    static std::atomic<int> rounds = 0;
    for (int thread = 0; thread < 2; ++thread) {
      std::thread([target = device()] {
        for (;; ++rounds) {
          const sycl::queue queue(target);
          sycl::buffer<int> buffer{sycl::range<1>(1)};
          increment(queue, buffer);
          queue.wait();
        }
      }).detach();
    }
    while (rounds < 50) std::this_thread::yield();
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "");
}

TEST_P(Exit, AForkedChildRefusesWhatItInheritedAndCanStartAfresh) {
  if (SHEAF_BUILT_WITH_TSAN) GTEST_SKIP() << "ThreadSanitizer does not let a forked child start threads";
  const int initial = 1;
  const sycl::queue queue = in_order();
  sycl::buffer<int> inherited(&initial, 1);
  increment(queue, inherited);
  queue.wait();
  const pid_t child = fork();
  if (child == 0) {
    const bool refuses = error_of([&] { increment(queue, inherited); }) == sycl::errc::runtime &&
                         error_of([&] { contents(inherited); }) == sycl::errc::runtime;
    sycl::buffer<int> fresh(&initial, 1);
    increment(sycl::queue(sycl::cpu_selector_v), fresh);
    _exit(refuses && contents(fresh)[0] == 2 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(contents(inherited)[0], 2);
}

TEST(ExitWithABlockedHostTask, GivesUpAfterAWhile) {
  const auto program = [] {
    sycl::queue(sycl::cpu_selector_v).submit([](sycl::handler& group) { group.host_task([] { pause(); }); });
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "");
}

}  // namespace
}  // namespace sheaf::testing
