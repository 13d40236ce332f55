// Index spaces, and each way to launch a kernel over one.
#include <array>
#include <cassert>
#include <type_traits>

#include "kernels/shared_array.hpp"

namespace {

using std::size_t;
using Sizes = std::vector<size_t>;

static_assert(sycl::range{2, 3} * 2 + sycl::range{1, 0} == sycl::range{5, 6} && sycl::range{2, 3, 4}.size() == 24);
static_assert((7 - sycl::id{1, 5}) % sycl::range{4, 4} == sycl::id{2, 2} && (sycl::id{1, 5} < 3) == sycl::id{1, 0});
static_assert(sycl::id{3} == 3 && sycl::id{3} * 0.5 == 1.5 && "abcd"[sycl::id{1} + 1] == 'c');
static_assert(!std::is_convertible_v<sycl::id<2>, size_t> &&
              std::is_convertible_v<sycl::item<1, false>, sycl::item<1>>);

constexpr std::array<int, 4> digits{1, 2, 3, 4};
static_assert(decltype(sycl::span(digits).subspan<1>())::extent == 3 && sycl::span(digits).last(2).front() == 3);
static_assert(std::is_convertible_v<std::vector<int>&, sycl::span<const int>> &&
              !std::is_convertible_v<std::vector<int>&, sycl::span<int, 2>>);

template <class Launch>
sycl::errc error_of(Launch launch) {
  try {
    launch();
  } catch (const sycl::exception& error) {
    return static_cast<sycl::errc>(error.code().value());
  }
  return sycl::errc::success;
}

TEST(RangeKernel, VisitsEachPointOnce) {
  for (const auto extent :
       {sycl::range{1, 1, 1}, sycl::range{7, 129, 33}, sycl::range{70000, 1, 1}, sycl::range{3, 0, 2}}) {
    const SharedArray<size_t> out(extent.size() + 1);
    queue().parallel_for(extent, [out = out.data()](sycl::item<3, false> item) {
      out[item.get_linear_id()] += (item[0] * item.get_range(1) + item[1]) * item.get_range(2) + item[2] + 1;
    });
    EXPECT_EQ(out.read(), tabulate(extent.size() + 1, [&](size_t i) { return i < extent.size() ? i + 1 : 0; }));
  }
}

TEST(RangeKernel, HasPrivateArrays) {
  const SharedArray<int> out(1000);
  queue().parallel_for(sycl::range{1000}, [out = out.data()](int i, sycl::kernel_handler) {
    int pair[2];
    pair[i % 2] = i, pair[1 - i % 2] = -i;
    out[i] = pair[0];
  });
  EXPECT_EQ(out.read(), tabulate(1000, [](size_t i) { return static_cast<int>(i % 2 ? -i : i); }));
}

TEST(RangeKernel, AddsItsOffset) {
  const SharedArray<size_t> out(4);
  queue().submit([&](sycl::handler& commands) {
    commands.parallel_for(sycl::range{2, 2}, sycl::id{1, 5},
                          [out = out.data()](auto item) { out[item.get_linear_id()] = 10 * item[0] + item[1]; });
  });
  EXPECT_EQ(out.read(), (Sizes{15, 16, 25, 26}));
}

TEST(RangeKernelDeathTest, AFailedAssertNamesItsWorkItem) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto launch = [] {
    queue().parallel_for(sycl::range{40, 300}, [](sycl::id<2> i) { assert(i != sycl::id(31, 257)); }).wait();
  };
  EXPECT_DEATH(launch(), R"(global id: \[257,31,0\].*i != sycl::id)");
}

TEST(NdRangeKernel, KnowsItsPlace) {
  using Place = std::array<size_t, 7>;
  const SharedArray<Place> out(10 * 27);
  queue().parallel_for(sycl::nd_range<2>{{10, 27}, {5, 9}, {100, 0}}, [out = out.data()](sycl::nd_item<2> item) {
    const sycl::sub_group lanes = sycl::khr::this_sub_group();
    out[item.get_global_linear_id()] = {item.get_global_id(0),      item.get_global_id()[1],
                                        item.get_group_linear_id(), item.get_group().get_local_linear_id(),
                                        lanes.get_group_id(),       item.get_sub_group().get_local_id(),
                                        lanes.get_local_range()[0]};
  });
  EXPECT_EQ(out.read(), tabulate(10 * 27, [](size_t i) {
              const size_t y = i / 27, x = i % 27, local = y % 5 * 9 + x % 9;
              return Place{y + 100, x, y / 5 * 3 + x / 9, local, local / 32, local % 32, local < 32 ? 32U : 13U};
            }));
}

TEST(NdRangeKernel, RejectsImpossibleShapes) {
  const auto launch = [](sycl::range<2> global, sycl::range<2> local) {
    return error_of([&] { queue().parallel_for(sycl::nd_range{global, local}, [](sycl::nd_item<2>) {}).wait(); });
  };
  constexpr size_t huge = size_t{1} << 32;
  EXPECT_EQ(launch({4, 6}, {2, 4}), sycl::errc::nd_range);
  EXPECT_EQ(launch({4, 6}, {0, 2}), sycl::errc::nd_range);
  EXPECT_EQ(launch({1, huge + 1}, {1, huge + 1}), sycl::errc::nd_range);
  EXPECT_EQ(launch({65536, 65536}, {65536, 65536}), sycl::errc::nd_range);
  EXPECT_EQ(launch({huge, huge}, {1, 1}), sycl::errc::nd_range);
  EXPECT_EQ(launch({0, 6}, {0, 0}), sycl::errc::success);
}

TEST(NdRangeKernel, EachDeclarationOfLocalMemoryIsItsOwn) {
  const SharedArray<int> out(128);
  queue().parallel_for(sycl::nd_range<1>{128, 64}, [out = out.data()](sycl::nd_item<1> item) {
    const auto group = item.get_group();
    auto& ids = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[64]>(group);
    auto& copy = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[64]>(group);
    const auto bias = sycl::ext::oneapi::group_local_memory<int>(group, 1000);
    const size_t own = item.get_local_id(0);
    ids[own] = static_cast<int>(item.get_global_id(0)), copy[own] = *bias;
    item.barrier();
    out[item.get_global_id()] = ids[63 - own] + copy[63 - own];
  });
  EXPECT_EQ(out.read(), tabulate(128, [](size_t i) { return static_cast<int>(1000 + (i ^ 63)); }));
}

template <int Slot>
int& group_variable(sycl::group<1> group) {
  using sycl::ext::oneapi::group_local_memory_for_overwrite;
  return *group_local_memory_for_overwrite<int>(group);
}

TEST(NdRangeKernel, EachInstantiationOfALocalMemoryCallIsItsOwn) {
  const SharedArray<int> out(64);
  queue().parallel_for(sycl::nd_range<1>{64, 32}, [out = out.data()](sycl::nd_item<1> item) {
    const auto group = item.get_group();
    if (group.leader()) {
      group_variable<0>(group) = 1;
      group_variable<1>(group) = 20;
    }
    item.barrier();
    out[item.get_global_id()] = group_variable<0>(group) + group_variable<1>(group);
  });
  EXPECT_EQ(out.read(), std::vector<int>(64, 21));
}

TEST(NdRangeKernel, ReadsRowsOfLocalTilesWhateverTheirPitch) {
  for (const size_t pitch : {8, 9, 10}) {
    const SharedArray<int> sums(32);
    queue().submit([&](sycl::handler& commands) {
      const sycl::local_accessor<int, 2> tile{{4, pitch}, commands};
      commands.parallel_for(sycl::nd_range<2>{{4, 8}, {4, 8}}, [=, sums = sums.data()](sycl::nd_item<2> item) {
        const auto own = static_cast<int>(item.get_local_linear_id());
        tile[item.get_local_id()] = own;
        item.barrier();
        int sum = 0;
        for (int column = 0; column < 8; ++column) sum += tile[item.get_local_id(0)][column];
        sums[own] = sum;
      });
    });
    EXPECT_EQ(sums.read(), tabulate(32, [](size_t i) { return static_cast<int>(i / 8 * 64 + 28); }));
  }
}

TEST(NdRangeKernel, CopiesAsAGroup) {
  const SharedArray<int> values(100);
  for (int i = 0; i < 100; ++i) values.data()[i] = i;
  queue().submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> tile{50, commands};
    commands.parallel_for(sycl::nd_range<1>{8, 8}, [=, values = values.data()](sycl::nd_item<1> item) {
      const sycl::decorated_global_ptr<int> global{values};
      const auto local = tile.get_multi_ptr<sycl::access::decorated::yes>();
      item.wait_for(item.async_work_group_copy(local, global, 50, 2));
      item.async_work_group_copy(global + 1, local, 50, 2).wait();
    });
  });
  EXPECT_EQ(values.read(), tabulate(100, [](size_t i) { return static_cast<int>(i / 2 * 2); }));
}

}  // namespace
