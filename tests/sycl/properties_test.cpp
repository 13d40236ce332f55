// oneAPI's properties of kernels and launches, and the extensions that rest on them.
#include <gmock/gmock.h>

#include <cstdlib>

#include "kernels/shared_array.hpp"
#include "sycl/error_of.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
using sycl::errc;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;

TEST(Properties, AListAnswersByKey) {
  constexpr oneapi::properties list{oneapi::work_group_size<4, 8>, oneapi::work_group_scratch_size(24)};
  static_assert(list.has_property<oneapi::work_group_size_key>());
  static_assert(!list.has_property<oneapi::sub_group_size_key>());
  static_assert(decltype(list)::get_property<oneapi::work_group_size_key>() == oneapi::work_group_size<4, 8>);
  EXPECT_EQ(list.get_property<oneapi::work_group_size_key>()[1], 8U);
  EXPECT_EQ(list.get_property<oneapi::work_group_scratch_size_key>().size, 24U);
}

struct SumsOverSixteen {
  void operator()(sycl::nd_item<1> item) const {
    out[item.get_global_id(0)] = sycl::reduce_over_group(item.get_sub_group(), 1, sycl::plus<>());
  }
  auto get(oneapi::properties_tag /*tag*/) const { return oneapi::properties{oneapi::sub_group_size<16>}; }

  int* out;
};

TEST(Properties, ThoseOfALaunchAndOfItsFunctionObjectBothCount) {
  const SharedArray<int> array(64);
  const SumsOverSixteen kernel{array.data()};
  queue().parallel_for(sycl::nd_range<1>(64, 32), kernel);
  EXPECT_THAT(array.read(), Each(16));
  const auto launch = [&](std::size_t size) {
    queue().parallel_for(sycl::nd_range<1>(64, size), oneapi::properties{oneapi::work_group_size<64>}, kernel);
  };
  queue().fill(array.data(), 0, 64);
  EXPECT_EQ(error_of([&] { launch(32); }), errc::nd_range);
  launch(64);
  EXPECT_THAT(array.read(), Each(16));
}

TEST(Properties, EveryFormOfLaunchTakesThem) {
  const SharedArray<int> array(4);
  int* out = array.data();
  const oneapi::properties hint{oneapi::work_group_size_hint<8>};
  queue().single_task(hint, [=] { out[0] = 1; });
  queue().parallel_for(sycl::range(5), hint, sycl::reduction(out + 1, sycl::plus<>()),
                       [](sycl::id<1> i, auto& sum) { sum += static_cast<int>(i); });
  queue().submit([&](sycl::handler& group) {
    group.parallel_for_work_group(sycl::range(1), oneapi::properties{oneapi::work_group_size<7>},
                                  [=](sycl::group<1> all) { out[2] = static_cast<int>(all.get_local_range(0)); });
  });
  const oneapi::launch_config config(sycl::nd_range<1>(32, 32), oneapi::properties{oneapi::sub_group_size<8>});
  oneapi::nd_launch(queue(), config, [=](sycl::nd_item<1> item) {
    if (item.get_group().leader()) out[3] = static_cast<int>(item.get_sub_group().get_local_linear_range());
  });
  EXPECT_THAT(array.read(), ElementsAre(1, 10, 7, 8));
}

TEST(Properties, WhatALaunchCannotMeetIsRefused) {
  const auto launch = [](auto property) {
    return error_of([&] {
      queue().parallel_for(sycl::nd_range<2>({4, 8}, {4, 8}), oneapi::properties{property}, [](sycl::nd_item<2>) {});
    });
  };
  EXPECT_EQ(launch(oneapi::max_work_group_size<4, 8>), errc::success);
  EXPECT_EQ(launch(oneapi::max_work_group_size<8, 4>), errc::nd_range);
  EXPECT_EQ(launch(oneapi::max_linear_work_group_size<31>), errc::nd_range);
  EXPECT_EQ(launch(oneapi::device_has<sycl::aspect::accelerator>), errc::kernel_not_supported);
}

TEST(WorkGroupScratch, EachGroupHasItsOwn) {
  const SharedArray<int> array(128);
  const oneapi::properties scratch{oneapi::work_group_scratch_size(64 * sizeof(int))};
  const auto reverse = [out = array.data()](sycl::nd_item<1> item) {
    auto* tile = static_cast<int*>(oneapi::get_work_group_scratch_memory());
    tile[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
    sycl::group_barrier(item.get_group());
    out[item.get_global_id(0)] = tile[63 - item.get_local_id(0)];
  };
  queue().parallel_for(sycl::nd_range<1>(128, 64), scratch, reverse);
  EXPECT_THAT(array.read(), ElementsAreArray(tabulate(128, [](std::size_t i) { return static_cast<int>(i ^ 63); })));

  const auto beside_an_accessor = [&](sycl::handler& group) {
    const sycl::local_accessor<int> other(4, group);
    group.parallel_for(sycl::nd_range<1>(128, 64), scratch, reverse);
  };
  EXPECT_EQ(error_of([&] { queue().submit(beside_an_accessor); }), errc::feature_not_supported);
}

TEST(WorkGroupMemory, ActsAsItsObjectOrArray) {
  const SharedArray<int> array(64);
  queue().submit([&](sycl::handler& group) {
    const oneapi::work_group_memory<int> base(group);
    const oneapi::work_group_memory<int[][2]> pairs(32, group);
    group.parallel_for(sycl::nd_range<1>(64, 32), [=, out = array.data()](sycl::nd_item<1> item) {
      const int own = static_cast<int>(item.get_local_id(0));
      if (own == 0) base = 100 * static_cast<int>(item.get_group(0));
      pairs[own][1] = own;
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = base + pairs.get_multi_ptr()[2 * (31 - own) + 1];
    });
  });
  const auto expected = [](std::size_t i) { return static_cast<int>(i / 32 * 100 + 31 - i % 32); };
  EXPECT_THAT(array.read(), ElementsAreArray(tabulate(64, expected)));
}

TEST(UserDefinedReductions, TakeAScratchpad) {
  const SharedArray<int> array(48, 3);
  queue().submit([&](sycl::handler& group) {
    const sycl::local_accessor<std::byte> room(48 * sizeof(int), group);
    group.parallel_for(sycl::nd_range<1>(48, 48), [=, out = array.data()](sycl::nd_item<1> item) {
      const oneapi::group_with_scratchpad helper(item.get_group(), sycl::span(&room[0], room.size()));
      const auto add = [](int left, int right) { return left + right; };
      const int sum = oneapi::joint_reduce(helper, out, out + 10, add);
      out[item.get_global_id(0)] = oneapi::reduce_over_group(helper, sum, 1, add);
    });
  });
  EXPECT_THAT(array.read(), Each(48 * 30 + 1));
}

// Each round every work-item takes its neighbour's value, which for some lies in another group.
struct Rotates {
  void operator()(sycl::nd_item<1> item) const {
    const auto all = item.ext_oneapi_get_root_group();
    const std::size_t own = all.get_local_linear_id();
    values[own] = static_cast<int>(own);
    for (int round = 0; round < 5; ++round) {
      sycl::group_barrier(all);
      const int next = values[(own + 1) % all.get_local_linear_range()];
      sycl::group_barrier(all);
      values[own] = next;
    }
  }
  auto get(oneapi::properties_tag /*tag*/) const { return oneapi::properties{oneapi::use_root_sync}; }

  int* values;
};

TEST(RootGroup, AsManyGroupsAsTheKernelSaysWaitForEachOther) {
  const sycl::kernel_id name = sycl::get_kernel_id<Rotates>();
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue().get_context(), {name});
  const std::size_t groups =
      bundle.get_kernel(name).ext_oneapi_get_info<oneapi::info::kernel_queue_specific::max_num_work_groups>(
          queue(), sycl::range(64), 0);
  const std::size_t items = groups * 64;
  const SharedArray<int> array(items + 64);
  const auto launch = [&](std::size_t count) {
    return error_of([&] { queue().parallel_for(sycl::nd_range<1>(count, 64), Rotates{array.data()}); });
  };
  const errc outcome = launch(items);
  if (outcome == errc::feature_not_supported) GTEST_SKIP() << "the device has no cooperative launches";
  ASSERT_EQ(outcome, errc::success);
  const auto expected = [&](std::size_t i) { return static_cast<int>(i < items ? (i + 5) % items : 0); };
  EXPECT_THAT(array.read(), ElementsAreArray(tabulate(items + 64, expected)));
  EXPECT_EQ(launch(items + 64), errc::nd_range);
}

TEST(SubGroupSizes, AVariableHasADeviceListOnlyOne) {
  const auto listed = [](const char* value) {
    setenv("SHEAF_SUB_GROUP_SIZE", value, 1);
    return queue().get_device().get_info<sycl::info::device::sub_group_sizes>();
  };
  EXPECT_THAT(listed("16"), ElementsAre(16));
  testing::internal::CaptureStderr();
  EXPECT_THAT(listed("64"), testing::IsSupersetOf({16, 32}));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("SHEAF_SUB_GROUP_SIZE is '64'"));
  EXPECT_THAT(listed(""), testing::IsSupersetOf({16, 32}));
}

}  // namespace
