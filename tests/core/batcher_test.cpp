// Launches that repeat go to the test back end in chains, and nothing but speed could show it.
#include <functional>
#include <thread>

#include <sheaf/detail/libraries/commands.hpp>

#include "core/launch_window.hpp"
#include "core/process/shutdown.hpp"
#include "support/fixtures.hpp"
#include "support/test_backend.hpp"

namespace sheaf::testing {
namespace {

using namespace std::chrono_literals;

const sycl::property::queue::in_order in_order;

// Each launch folds its number into one cell, so any loss or change of order shows.
class Loop {
 public:
  explicit Loop(const sycl::queue& given = sycl::queue(in_order)) : queue(given), cell_(queue, 1) {}

  template <unsigned Kernel = 0>
  sycl::event launch() {
    const unsigned number = ++count_;
    sycl::event event = queue.single_task([cell = cell_.get(), number] { *cell = *cell * 3 + number + Kernel; });
    expected_ = expected_ * 3 + number + Kernel;
    return event;
  }

  void launch(int count) {
    for (int index = 0; index < count; ++index) launch();
  }

  // Leaves the loop where a chain has just been sent.
  void launch_until_chained(const std::function<void()>& step) {
    for (const std::size_t before = controls.chains_sent; controls.chains_sent == before;) step();
  }
  void launch_until_chained() {
    launch_until_chained([&] { launch(); });
  }

  std::size_t gathered() const { return count_ - (controls.launches - launches_before_); }

  bool is_right() {
    queue.wait();
    return cell_[0] == expected_;
  }

  sycl::queue queue;

 private:
  HostArray<unsigned> cell_;
  const std::size_t launches_before_ = controls.launches;
  unsigned count_ = 0;
  unsigned expected_ = 0;
};

// Lanes stay busy, so that what is gathered does not depend on how soon the device's thread runs.
class Chains : public RuntimeTest {
 protected:
  Chains() { controls.load = TestControls::Load::busy; }
  ~Chains() override { controls.load = TestControls::Load::as_it_is; }

 private:
  const LaunchWindow window_{60s};
};

TEST_F(Chains, CarryASequenceOfKernelsWithChangingArguments) {
  Loop loop;
  const auto step = [&] {
    loop.launch<0>();
    loop.launch<1>();
    loop.launch<1>();
    loop.launch<2>();
    loop.launch<3>();
  };
  loop.launch_until_chained(step);
  const std::size_t before = controls.chains_sent;
  for (int round = 0; round < 9; ++round) step();
  EXPECT_EQ(controls.chains_sent - before, 3U);
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, TakeALongSequenceInPieces) {
  Loop loop;
  const auto layer = [&] {
    loop.launch<1>();
    loop.launch(21);
  };
  loop.launch_until_chained(layer);
  EXPECT_EQ(controls.live_chains, 3U);
  for (int index = 0; index < 5 * 22; ++index) {
    if (index % 22 == 0)
      loop.launch<1>();
    else
      loop.launch();
    ASSERT_LT(loop.gathered(), 8U);
  }
  EXPECT_TRUE(loop.is_right());

  // It is known again before it has run twice, though other launches come first.
  const std::size_t before = controls.chains_sent;
  loop.launch<2>();
  layer();
  layer();
  EXPECT_GT(controls.chains_sent, before);
  EXPECT_TRUE(loop.is_right());
  EXPECT_EQ(controls.live_chains, 3U);
}

TEST_F(Chains, GoOnRoundALibrarysBriefCalls) {
  Loop loop;
  const auto call = [&] {
    const detail::native_work work{.name = "call",
                                   .on_stream = [](void*, void*) {},
                                   .parts = 1,
                                   .size = 1,
                                   .move = [](void*, void*) noexcept {},
                                   .is_brief = true};
    loop.queue.submit([&](sycl::handler& group) { set_native_work(group, work, nullptr); });
    EXPECT_EQ(loop.gathered(), 0U);
  };
  const auto layer = [&] {
    loop.launch(3);
    call();
    loop.launch<1>();
    call();
    loop.launch(4);
  };
  loop.launch_until_chained(layer);
  const std::size_t before = controls.chains_sent;
  for (int round = 0; round < 6; ++round) layer();
  EXPECT_EQ(controls.chains_sent - before, 6U);
  call();  // Where a launch was due.
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, CarryCopiesWithinTheDevice) {
  const sycl::queue queue(in_order);
  unsigned* cells = sycl::malloc_device<unsigned>(2, queue);
  queue.single_task([=] { cells[0] = 0; });
  const std::size_t before = controls.chains_sent;
  unsigned rounds = 0, result = 0;
  for (; controls.chains_sent < before + 2; ++rounds) {
    queue.single_task([=] { cells[1] = cells[0] + 1; });
    queue.copy(cells + 1, cells, 1);
  }
  queue.copy(cells, &result, 1).wait();
  EXPECT_EQ(result, rounds);
  sycl::free(cells, queue);
}

TEST_F(Chains, OfOneSequenceAreSharedWhereverItStarts) {
  Loop loop;
  const std::function<void()> kernels[] = {[&] { loop.launch<0>(); }, [&] { loop.launch<1>(); },
                                           [&] { loop.launch<2>(); }};
  for (unsigned start = 0; start < 3; ++start) {
    loop.launch_until_chained([&, next = start]() mutable { kernels[next++ % 3](); });
    EXPECT_TRUE(loop.is_right());
  }
  EXPECT_EQ(controls.live_chains, 1U);
}

TEST_F(Chains, AreFewAndGoWithTheirQueue) {
  {
    Loop loop;
    for (int length = 1; length <= 12; ++length) {
      loop.launch_until_chained([&] {
        loop.launch<1>();
        loop.launch(length);
      });
      EXPECT_TRUE(loop.is_right());
    }
    EXPECT_EQ(controls.live_chains, 8U);
  }
  detail::settle();
  EXPECT_EQ(controls.live_chains, 0U);
}

TEST_F(Chains, AreSentByWhateverCouldNotice) {
  using Action = std::function<void(Loop&, sycl::event)>;
  const sycl::queue other(in_order);
  const Action actions[] = {
      [](Loop&, sycl::event last) { last.wait(); },
      [](Loop&, const sycl::event& last) { is_complete(last); },
      [](Loop& loop, const sycl::event&) { loop.queue.wait(); },
      [](Loop& loop, const sycl::event&) { loop.launch<1>(); },
      [](Loop& loop, const sycl::event&) { loop.queue.ext_oneapi_submit_barrier(); },
      [](Loop& loop, const sycl::event&) { loop.queue.submit([](sycl::handler& group) { group.host_task([] {}); }); },
      [&](Loop&, const sycl::event& last) { other.ext_oneapi_submit_barrier({last}); },
  };
  for (const Action& action : actions) {
    Loop loop;
    loop.launch_until_chained();
    loop.launch(2);
    const sycl::event last = loop.launch();
    ASSERT_EQ(loop.gathered(), 3U);
    action(loop, last);
    EXPECT_EQ(loop.gathered(), 0U) << "action " << &action - actions;
    EXPECT_TRUE(loop.is_right());
  }
}

TEST_F(Chains, ThatDoNotFillAreSentWhenTheWindowCloses) {
  Loop loop;
  loop.launch_until_chained();
  const LaunchWindow window(1ms);
  loop.launch(5);
  while (loop.gathered() != 0) std::this_thread::yield();
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, AreSentInPartAtAWait) {
  Loop loop;
  loop.launch_until_chained();
  const std::size_t before = controls.chains_sent;
  loop.launch(5);
  EXPECT_TRUE(loop.is_right());
  EXPECT_EQ(controls.chains_sent, before + 1);
}

TEST_F(Chains, AreTriedAgainAfterGatheringInVain) {
  Loop loop;
  for (int round = 0; round < 200; ++round) {
    loop.launch(18);
    loop.queue.wait();
  }
  for (const std::size_t before = controls.chains_sent; controls.chains_sent == before; loop.queue.wait())
    loop.launch(60);
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, DoNotHoldUpALaunchOnAnIdleLane) {
  Loop loop;
  loop.launch_until_chained();
  controls.load = TestControls::Load::idle;
  loop.launch();
  EXPECT_EQ(loop.gathered(), 0U);
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, LeaveOutLaunchesWhoseEventsAreKept) {
  Loop loop;
  loop.launch_until_chained();
  const std::size_t before = controls.chains_sent;
  std::vector<sycl::event> events(200);
  for (sycl::event& event : events) event = loop.launch();
  EXPECT_TRUE(loop.is_right());
  EXPECT_EQ(controls.chains_sent, before);
}

TEST_F(Chains, TakeLaunchesOnBuffersButNotTheLastUseOfOne) {
  Loop loop;
  sycl::buffer<int> often{sycl::range<1>(1)};
  sycl::buffer<int> once{sycl::range<1>(1)};
  sycl::host_accessor{often}[0] = 0;
  sycl::host_accessor{once}[0] = 0;
  int count = 0;
  const auto add_one = [&](sycl::buffer<int>& buffer) {
    loop.queue.submit(
        [&](sycl::handler& group) { group.single_task([cell = sycl::accessor(buffer, group)] { ++cell[0]; }); });
    ++count;
  };
  add_one(once);
  loop.launch_until_chained([&] { add_one(often); });
  const std::size_t before = controls.chains_sent;
  add_one(once);
  for (int index = 0; index < 15; ++index) add_one(often);
  EXPECT_EQ(contents(once), std::vector{2});
  EXPECT_EQ(contents(often), std::vector{count - 2});
  EXPECT_EQ(controls.chains_sent, before);
}

TEST_F(Chains, AreNotMadeForAQueueThatProfilesOrIsWaitedFor) {
  const std::size_t before = controls.chains_sent;
  Loop profiled(sycl::queue({in_order, sycl::property::queue::enable_profiling{}}));
  profiled.launch(200);
  EXPECT_EQ(profiled.gathered(), 0U);
  Loop awaited;
  for (int round = 0; round < 20; ++round) {
    awaited.launch(10);
    EXPECT_EQ(awaited.gathered(), 0U);
    EXPECT_TRUE(awaited.is_right());
  }
  EXPECT_EQ(controls.chains_sent, before);
}

TEST_F(Chains, ThatFailAreSentAgainOrSingly) {
  Loop loop;
  loop.launch_until_chained();
  controls.calls_until_failure = 1;
  loop.launch(12);
  EXPECT_LE(controls.calls_until_failure.exchange(0), 0);
  EXPECT_TRUE(loop.is_right());
}

TEST_F(Chains, ReportAGatheredLaunchThatCannotStart) {
  for (int failing = 1; failing <= 3; ++failing) {
    std::vector<std::string> messages;
    Loop loop(sycl::queue(collect_into(messages), in_order));
    loop.launch_until_chained();
    loop.launch(3);
    controls.calls_until_failure = failing;
    loop.queue.wait_and_throw();
    EXPECT_EQ(messages, std::vector<std::string>{"the test device was told to fail an enqueue"});
    EXPECT_EQ(loop.gathered(), 1U);
  }
}

}  // namespace
}  // namespace sheaf::testing
