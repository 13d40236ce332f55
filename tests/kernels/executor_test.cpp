// The fiber executor, driven through the built-ins with no runtime around it.
#include "backends/cpu/executor.hpp"

#include <gtest/gtest.h>

#include <cassert>
#include <thread>
#include <vector>

#include <sheaf/detail/builtins.hpp>

namespace {

using sheaf::detail::kernel_record;
using sheaf::detail::launch_shape;
using Values = std::vector<std::uint32_t>;

constexpr std::uint32_t all = ~0U;

std::uint32_t linear_id() {
  return __sheaf_local_id(0) +
         __sheaf_local_size(0) * (__sheaf_local_id(1) + __sheaf_local_size(1) * __sheaf_local_id(2));
}

void run(const launch_shape& shape, sheaf::detail::item_function item, const void* closure, std::uint32_t width = 0) {
  kernel_record record{};
  record.required_sub_group_size = width;
  record.item = item;
  sheaf::detail::cpu::run_units(record, closure, shape, 0, shape.units());
}

// What `kernel(linear id)` returns for each work-item, in the last of two groups.
Values results(launch_shape shape, std::uint32_t (*kernel)(std::uint32_t), std::uint32_t width = 0) {
  Values values(shape.local[0] * shape.local[1] * shape.local[2]);
  shape.groups[0] = 2;
  shape.local_bytes = values.size() * sizeof(std::uint32_t);
  const auto closure = [&] {
    const std::uint32_t value = kernel(linear_id());
    values[linear_id()] = value;
  };
  run(shape, [](const void* stored) { (*static_cast<decltype(&closure)>(stored))(); }, &closure, width);
  return values;
}

template <class Function>
Values tabulate(std::uint32_t size, Function value_at) {
  Values values(size);
  for (std::uint32_t i = 0; i < size; ++i) values[i] = value_at(i);
  return values;
}

// Moves each work-item's id three places round the group.
std::uint32_t rotate(std::uint32_t id) {
  auto* local = static_cast<std::uint32_t*>(__sheaf_local_memory());
  const std::uint32_t size = __sheaf_local_size(0) * __sheaf_local_size(1) * __sheaf_local_size(2);
  std::uint32_t value = id;
  for (int step = 0; step < 3; ++step) {
    local[linear_id()] = value;
    __sheaf_group_barrier();
    value = local[(id + 1) % size];
    __sheaf_group_barrier();
  }
  return value;
}

TEST(Executor, BarriersHoldInGroupsOfAnyShape) {
  for (const launch_shape& shape : {launch_shape{.local = {1, 1, 1}}, launch_shape{.local = {33, 1, 1}},
                                    launch_shape{.local = {3, 5, 7}}, launch_shape{.local = {32, 32, 1}}}) {
    const std::uint32_t size = shape.local[0] * shape.local[1] * shape.local[2];
    EXPECT_EQ(results(shape, rotate), tabulate(size, [=](auto i) { return (i + 3) % size; }));
  }
}

TEST(Executor, BarrierFreeWorkItemsShareOneStackFrame) {
  const Values frames = results({.local = {5, 4, 3}}, [](std::uint32_t) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
  });
  EXPECT_EQ(frames, Values(60, frames[0]));
}

TEST(Executor, WorkItemsThatReturnedAreNotWaitedFor) {
  const auto kernel = [](std::uint32_t id) -> std::uint32_t {
    auto* local = static_cast<std::uint32_t*>(__sheaf_local_memory());
    local[id] = id;
    if (id < 35 || id % 2 == 1) return 0;
    for (std::uint32_t i = 0; i <= id % 5; ++i) __sheaf_group_barrier();
    return local[99] + id;
  };
  EXPECT_EQ(results({.local = {10, 10, 1}}, kernel),
            tabulate(100, [](auto i) { return i < 35 || i % 2 ? 0 : 99 + i; }));
}

TEST(Executor, MaskedOperationsInvolveOnlyTheirLanes) {
  const auto kernel = [](std::uint32_t id) {
    const std::uint32_t value =
        id % 2 == 0 ? __sheaf_shuffle(0x55555555, id, (id % 32) ^ 2) : __sheaf_ballot(0xaaaaaaaa, id % 32 < 4);
    return __sheaf_shuffle(all, value, (id % 32) ^ 1);
  };
  EXPECT_EQ(results({.local = {40, 1, 1}}, kernel), tabulate(40, [](auto i) { return i % 2 ? i ^ 3 : 0b1010; }));
}

TEST(Executor, LanesCountFromTheStartOfASmallSubGroup) {
  const auto kernel = [](std::uint32_t id) {
    const std::uint32_t lane = id % __sheaf_sub_group_size();
    const std::uint32_t next = __sheaf_shuffle(all, id, lane + 1);
    return __sheaf_ballot(all, true) << 16 | next << 8 | __sheaf_shuffle_down(all, id, lane, 2);
  };
  for (const std::uint32_t width : {8, 16}) {
    const auto expected = [=](std::uint32_t i) {
      const std::uint32_t next = i / width * width + (i + 1) % width;
      return ((1U << width) - 1) << 16 | next << 8 | (i % width + 2 < width ? i + 2 : i);
    };
    EXPECT_EQ(results({.local = {12, 4, 1}}, kernel, width), tabulate(48, expected));
  }
}

TEST(Executor, LanesReconvergeAfterALoop) {
  const auto kernel = [](std::uint32_t id) {
    std::uint32_t seen = 0, trip = 0;
    do {
      seen = seen << 4 | __sheaf_ballot(__sheaf_active_lanes(), true);
    } while (++trip <= id);
    return seen << 4 | __sheaf_active_lanes();
  };
  EXPECT_EQ(results({.local = {3, 1, 1}}, kernel), (Values{0x77, 0x767, 0x7647}));
}

TEST(Executor, AShuffleGoesOnWithoutLanesAtTheBarrier) {
  const auto kernel = [](std::uint32_t id) {
    const std::uint32_t value = id < 2 ? __sheaf_shuffle(all, id + 10, 1 - id) : id;
    __sheaf_group_barrier();
    return value;
  };
  EXPECT_EQ(results({.local = {4, 1, 1}}, kernel), (Values{11, 10, 2, 3}));
}

TEST(Executor, AWorkItemThatPollsGivesWay) {
  const auto kernel = [](std::uint32_t id) {
    auto* turn = static_cast<std::uint32_t*>(__sheaf_local_memory());
    if (id == 0) *turn = 69;
    __sheaf_group_barrier();
    while (*turn != id) __sheaf_poll(nullptr, turn, *turn, *turn, "here");
    return (*turn)--;
  };
  EXPECT_EQ(results({.local = {70, 1, 1}}, kernel), tabulate(70, [](auto i) { return i; }));
}

TEST(Executor, EachKeyHasAnAlignedVariableOfItsOwn) {
  const auto kernel = [](std::uint32_t id) -> std::uint32_t {
    static char keys[2];
    auto* small = static_cast<char*>(__sheaf_group_variable(&keys[0], 3, 1));
    auto* wide = static_cast<std::uint32_t*>(__sheaf_group_variable(&keys[1], 4, 256));
    small[id] = 1;
    if (id == 2) *wide = 700;
    __sheaf_group_barrier();
    return *wide + small[2 - id] + reinterpret_cast<std::uintptr_t>(wide) % 256;
  };
  EXPECT_EQ(results({.local = {3, 1, 1}}, kernel), Values(3, 701));
}

TEST(Executor, AThreadMayLaunchWhileItEnds) {
  struct LaunchAtExit {
    Values* out;
    ~LaunchAtExit() { *out = results({.local = {4, 1, 1}}, rotate); }
  };
  Values first, last;
  std::thread([&] {
    thread_local const LaunchAtExit launcher{&last};
    first = results({.local = {2, 1, 1}}, rotate);
  }).join();
  EXPECT_EQ(first, (Values{1, 0}));
  EXPECT_EQ(last, (Values{3, 0, 1, 2}));
}

TEST(ExecutorDeathTest, AFailedAssertNamesItsWorkItem) {
  const auto kernel = [](const void*) {
    __sheaf_group_barrier();
    assert(__sheaf_group_id(1) != 2 || linear_id() != 7);
  };
  EXPECT_DEATH(run({.groups = {1, 3, 1}, .local = {4, 2, 1}}, kernel, nullptr),
               R"(executor_test.cpp.*global id: \[3,5,0\], local id: \[3,1,0\] Assertion `__sheaf_group_id)");
  EXPECT_DEATH(assert(all == 0), "Assertion `all == 0' failed");
}

TEST(ExecutorDeathTest, AFrameThatStepsOverTheGuardIsReported) {
  const auto kernel = [](const void*) {
    __sheaf_group_barrier();
    if (linear_id() != 3) return;
    void* volatile array = __builtin_alloca(400 * 1024);
    __sheaf_group_barrier();
    static_cast<void>(array);
  };
  EXPECT_DEATH(run({.local = {4, 1, 1}}, kernel, nullptr), "overflowed its stack");
}

TEST(ExecutorDeathTest, AStackOverflowFaultsInsteadOfReachingAnotherFiber) {
  const auto kernel = [](const void*) {
    __sheaf_group_barrier();
    if (linear_id() == 2) static_cast<volatile char*>(__builtin_frame_address(0))[-270 * 1024] = 1;
  };
  EXPECT_DEATH(run({.local = {4, 1, 1}}, kernel, nullptr), "");
}

}  // namespace
