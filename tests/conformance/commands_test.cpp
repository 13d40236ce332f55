// Every back end runs, orders, times and rejects commands in the same way.
#include <array>
#include <numeric>
#include <thread>

#include <sycl/atomic_ref.hpp>
#include <sycl/group.hpp>
#include <sycl/local_accessor.hpp>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

using Commands = OnDevice;
SHEAF_ON_ALL_BACKENDS(Commands);

constexpr unsigned advance(unsigned value, unsigned link) { return value * 3 + link + 1; }

unsigned chain_end(unsigned links) {
  unsigned value = 0;
  for (unsigned link = 0; link < links; ++link) value = advance(value, link);
  return value;
}

// One link of a chain, as a kernel or as a host task.
sycl::event submit_link(const sycl::queue& queue, unsigned* value, unsigned link, const sycl::event& after,
                        bool on_host) {
  return queue.submit([&](sycl::handler& group) {
    group.depends_on(after);
    const auto step = [=] { *value = advance(*value, link); };
    on_host ? group.host_task(step) : group.single_task(step);
  });
}

TEST_P(Commands, AnInOrderQueueRunsKernelsAndHostTasksInOrder) {
  const sycl::queue queue = in_order();
  const HostArray<unsigned> value(queue, 1);
  for (unsigned link = 0; link < 3000; ++link) submit_link(queue, value.get(), link, {}, link % 97 < 2);
  queue.wait();
  EXPECT_EQ(value[0], chain_end(3000));
}

TEST_P(Commands, EventsOrderCommandsAcrossQueues) {
  const std::array queues{in_order(), out_of_order(), out_of_order()};
  const HostArray<unsigned> value(queues[0], 1);
  sycl::event last;
  for (unsigned link = 0; link < 600; ++link) {
    last = submit_link(queues[link * link % 7 % 3], value.get(), link, last, link > 300 && link % 11 == 0);
  }
  last.wait();
  EXPECT_EQ(value[0], chain_end(600));
}

TEST_P(Commands, ABlockedHostTaskHoldsUpOnlyWhatDependsOnIt) {
  const sycl::queue queue = out_of_order();
  const HostArray<unsigned> values(queue, 3);
  Gate gate(queue);
  const sycl::event behind = submit_link(queue, &values[0], 4, gate.task, false);
  submit_link(queue, &values[1], 6, {}, false).wait();
  submit_link(queue, &values[2], 8, {}, true).wait();
  EXPECT_FALSE(is_complete(behind));
  EXPECT_FALSE(queue.khr_empty());
  gate.open();
  queue.wait();
  EXPECT_EQ(values.values(), (std::vector<unsigned>{5, 7, 9}));
}

TEST_P(Commands, WorkCompletesWithNobodyWaiting) {
  const sycl::queue queue = in_order();
  const HostArray<unsigned> value(queue, 1);
  std::promise<unsigned> seen;
  submit_link(queue, value.get(), 41, {}, false);
  queue.submit([&](sycl::handler& group) { group.host_task([&] { seen.set_value(value[0]); }); });
  EXPECT_EQ(seen.get_future().get(), 42U);
  const sycl::event polled = submit_link(queue, value.get(), 0, {}, false);
  while (!is_complete(polled)) std::this_thread::yield();
  EXPECT_EQ(value[0], 127U);
}

TEST_P(Commands, EveryWorkItemOfARangeRunsOnce) {
  const sycl::queue queue = in_order();
  for (const sycl::range<3> extent :
       {sycl::range<3>(1, 1, 1), {1, 1, 100003}, {70001, 1, 2}, {3, 70001, 1}, {17, 9, 33}}) {
    const HostArray<unsigned> counts(queue, extent.size());
    queue.parallel_for(extent, [counts = counts.get()](sycl::item<3> item) { ++counts[item.get_linear_id()]; }).wait();
    EXPECT_EQ(counts.values(), std::vector<unsigned>(extent.size(), 1));
  }
}

TEST_P(Commands, WorkGroupsShareLocalMemoryAcrossABarrier) {
  const sycl::queue queue = in_order();
  const HostArray<unsigned> reversed(queue, 192);
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<char> padding(3, group);
    const sycl::local_accessor<unsigned, 2> tile({4, 12}, group);
    group.parallel_for(sycl::nd_range<1>(192, 48), [=, out = reversed.get()](sycl::nd_item<1> item) {
      const std::size_t own = item.get_local_id(0);
      tile[own / 12][own % 12] = item.get_global_id(0);
      if (own < 3) padding[own] = -1;
      item.barrier();
      out[item.get_global_id(0)] = tile.begin()[47 - static_cast<std::ptrdiff_t>(own)];
    });
  });
  queue.wait();
  for (unsigned index = 0; index < 192; ++index) ASSERT_EQ(reversed[index], index / 48 * 48 + 47 - index % 48);
}

TEST_P(Commands, EmptyCommandsDoNothingAndKeepTheirPlace) {
  const sycl::queue queue = out_of_order();
  const HostArray<unsigned> value(queue, 1);
  unsigned* cell = value.get();
  Gate gate(queue);
  sycl::event last = queue.parallel_for(sycl::range<2>(5, 0), gate.task, [=](sycl::id<2>) { *cell = 1; });
  last = queue.parallel_for(sycl::nd_range<1>(0, 32), last, [=](sycl::nd_item<1>) { *cell = 2; });
  last = queue.memcpy(nullptr, nullptr, 0, last);
  last = queue.fill(cell, 3U, 0, last);
  last = queue.submit([&](sycl::handler& group) { group.depends_on(last); });
  EXPECT_FALSE(is_complete(last));
  gate.open();
  last.wait();
  EXPECT_EQ(value[0], 0U);
}

TEST_P(Commands, LargeAndOveralignedClosuresArriveWhole) {
  struct alignas(128) Table {
    std::array<unsigned, 700> values;
  } table{};
  std::iota(table.values.begin(), table.values.end(), 1U);
  const sycl::queue queue = in_order();
  const HostArray<unsigned> copy(queue, 700);
  queue.parallel_for(700, [=, out = copy.get()](sycl::id<1> index) { out[index] = table.values[index]; }).wait();
  EXPECT_EQ(copy.values(), std::vector<unsigned>(table.values.begin(), table.values.end()));
}

TEST_P(Commands, AnImpossibleLaunchThrowsAndTheQueueGoesOn) {
  const sycl::queue queue = in_order();
  const HostArray<unsigned> runs(queue, 1);
  const auto launch = [&](sycl::nd_range<2> space, std::size_t local_bytes) {
    return error_of([&] {
      queue.submit([&](sycl::handler& group) {
        const sycl::local_accessor<char> local(local_bytes, group);
        group.parallel_for(space, [=, count = runs.get()](sycl::nd_item<2>) { *count += 1 + local.empty(); });
      });
    });
  };
  const std::size_t most = device().get_info<sycl::info::device::max_work_group_size>();
  const std::size_t room = device().get_info<sycl::info::device::local_mem_size>();
  EXPECT_EQ(launch({{4, 10}, {1, 3}}, 1), sycl::errc::nd_range);
  EXPECT_EQ(launch({{4, 10}, {1, 0}}, 1), sycl::errc::nd_range);
  EXPECT_EQ(launch({{2, most}, {2, most}}, 1), sycl::errc::nd_range);
  EXPECT_EQ(launch({{1ULL << 40, 1ULL << 40}, {1, 1}}, 1), sycl::errc::nd_range);
  EXPECT_EQ(launch({{1, 1}, {1, 1}}, room + 1), sycl::errc::memory_allocation);
  EXPECT_EQ(launch({{1, 1}, {1, 1}}, SIZE_MAX), sycl::errc::memory_allocation);
  EXPECT_EQ(launch({{1, 1}, {1, 1}}, room), sycl::errc::success);
  queue.wait();
  EXPECT_EQ(runs[0], 1U);
}

TEST_P(Commands, AMisusedCommandGroupThrowsAndRunsNothing) {
  const sycl::queue queue = in_order();
  const HostArray<unsigned> value(queue, 1);
  unsigned* cell = value.get();
  const auto submit = [&](auto commands) { return error_of([&] { queue.submit(commands); }); };
  EXPECT_EQ(submit([&](sycl::handler& group) {
              group.fill(cell, 1U, 1);
              group.fill(cell, 2U, 1);
            }),
            sycl::errc::invalid);
  EXPECT_EQ(submit([&](sycl::handler& group) {
              const sycl::local_accessor<unsigned> local(4, group);
              group.single_task([=] { *cell = local[0]; });
            }),
            sycl::errc::kernel_argument);
  EXPECT_EQ(submit([&](sycl::handler& group) { group.memcpy(cell, nullptr, 4); }), sycl::errc::invalid);
  EXPECT_EQ(submit([&](sycl::handler& group) {
              group.fill(cell, 3U, 1);
              throw sycl::exception(sycl::errc::event);
            }),
            sycl::errc::event);
  queue.wait();
  EXPECT_EQ(value[0], 0U);
}

TEST_P(Commands, ProfilesAreInOrderOfTime) {
  namespace times = sycl::info::event_profiling;
  const sycl::queue queue(device(), {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}});
  const HostArray<unsigned> value(queue, 1);
  for (const bool on_host : {false, true}) {
    const sycl::event event = submit_link(queue, value.get(), 0, {}, on_host);
    EXPECT_GT(event.get_profiling_info<times::command_submit>(), 0U);
    EXPECT_LE(event.get_profiling_info<times::command_submit>(), event.get_profiling_info<times::command_start>());
    EXPECT_LT(event.get_profiling_info<times::command_start>(), event.get_profiling_info<times::command_end>());
  }
  const sycl::event plain = submit_link(in_order(), value.get(), 0, {}, false);
  EXPECT_EQ(error_of([&] { plain.get_profiling_info<times::command_end>(); }), sycl::errc::invalid);
}

// Some devices get these in chains, whose arguments, shapes and local memory change from run to run.
TEST_P(Commands, LaunchesThatRepeatEachKeepTheirOwnArguments) {
  constexpr unsigned width = 64;
  const sycl::queue queue = in_order();
  const HostArray<unsigned> values(queue, width);
  std::vector<unsigned> expected(width);
  for (unsigned step = 0; step < 400; ++step) {
    const unsigned count = 1 + step % width;
    std::array<unsigned, 40> terms{};
    terms.back() = step;
    queue.parallel_for(count, [data = values.get(), terms](sycl::id<1> index) { data[index] += terms.back(); });
    for (unsigned index = 0; index < count; ++index) expected[index] += step;
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<unsigned> tile(count, group);
      group.parallel_for(sycl::nd_range<1>(count, count), [data = values.get(), tile, count](sycl::nd_item<1> item) {
        const std::size_t index = item.get_local_id(0);
        tile[index] = data[index];
        sycl::group_barrier(item.get_group());
        data[index] = tile[count - 1 - index] * 3;
      });
    });
    std::reverse(expected.begin(), expected.begin() + count);
    for (unsigned index = 0; index < count; ++index) expected[index] *= 3;
  }
  queue.wait();
  EXPECT_EQ(values.values(), expected);
}

// A sequence that takes several chains, with copies whose places and sizes change.
TEST_P(Commands, CopiesThatRepeatKeepTheirPlacesAmongLaunches) {
  constexpr unsigned width = 64, layers = 60;
  const sycl::queue queue = in_order();
  unsigned* data = sycl::malloc_device<unsigned>(width, queue);
  std::vector<unsigned> expected(width), found(width);
  queue.copy(expected.data(), data, width).wait();
  for (unsigned layer = 0; layer < layers; ++layer) {
    for (unsigned step = 0; step < 18; ++step) {
      queue.parallel_for(width, [=](std::size_t index) { data[index] = data[index] * 3 + index + layer; });
      for (unsigned index = 0; index < width; ++index) expected[index] = expected[index] * 3 + index + layer;
      if (step != 4 && step != 11) continue;
      const unsigned from = layer % 16, to = 32 + step, count = 1 + layer % 13;
      queue.copy(data + from, data + to, count);
      std::copy_n(expected.begin() + from, count, expected.begin() + to);
    }
  }
  queue.copy(data, found.data(), width).wait();
  EXPECT_EQ(found, expected);
  sycl::free(data, queue);
}

TEST_P(Commands, ThreadsShareAQueue) {
  for (const sycl::queue& queue : {in_order(), out_of_order()}) {
    const HostArray<unsigned> values(queue, 4);
    std::vector<std::jthread> threads;
    for (unsigned* value = values.get(); value != values.get() + 4; ++value) {
      threads.emplace_back([&queue, value] {
        sycl::event last;
        for (unsigned link = 0; link < 300; ++link) {
          last = submit_link(queue, value, link, last, link % 50 == 49);
          if (link % 70 == 0) queue.wait();
        }
      });
    }
    threads.clear();
    queue.wait();
    EXPECT_EQ(values.values(), std::vector<unsigned>(4, chain_end(300)));
  }
}

}  // namespace
}  // namespace sheaf::testing
