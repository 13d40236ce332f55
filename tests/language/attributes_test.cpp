// The kernel attributes, in each place where a program may put them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include <sycl/sycl.hpp>

namespace {

using sycl::errc;
using testing::HasSubstr;

class Attributes : public testing::Test {
 protected:
  template <class Kernel, int Dimensions>
  errc launch(sycl::range<Dimensions> local, const Kernel& kernel) {
    return outcome([&](sycl::handler& h) { h.parallel_for(sycl::nd_range{local * 2, local}, kernel); });
  }

  template <class Commands>
  errc outcome(const Commands& commands) {
    try {
      queue.submit(commands).wait_and_throw();
      return errc::success;
    } catch (const sycl::exception& error) {
      message = error.what();
      return static_cast<errc>(error.code().value());
    }
  }

  sycl::queue queue;
  std::string message;
};

template <int Rows, int Columns>
struct Tiled {
  [[sycl::reqd_work_group_size(Rows, Columns)]] void operator()(sycl::nd_item<2> /*item*/) const {}
};

[[sycl::device_has(sycl::aspect::custom)]] void sample() {}
[[sycl::device_has(sycl::aspect::custom), maybe_unused]] void declared_only();
constexpr int follows_a_declaration() { return 1; }

TEST_F(Attributes, AWorkGroupMustHaveTheRequiredSize) {
  constexpr int width = 16;
  const auto kernel = [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(width >> 1)]] {};
  EXPECT_EQ(launch(sycl::range{width / 4}, kernel), errc::nd_range);
  EXPECT_THAT(message, HasSubstr("requires the local range {8}, and was launched with {4}"));
  EXPECT_EQ(launch(sycl::range{8}, kernel), errc::success);

  EXPECT_EQ(launch(sycl::range{2, 8}, Tiled<2, 8>()), errc::success);
  EXPECT_EQ(launch(sycl::range{8, 2}, Tiled<2, 8>()), errc::nd_range);
  EXPECT_EQ(launch(sycl::range{8, 2}, Tiled<8, 2>()), errc::success);
}

TEST_F(Attributes, OlderSpellingsMayPadTheSizeWithOnes) {
  const auto kernel = [](sycl::nd_item<1>) [[cl::reqd_work_group_size(8, 1, 1)]] {};
  EXPECT_EQ(launch(sycl::range{8}, kernel), errc::success);
  EXPECT_EQ(launch(sycl::range{1}, kernel), errc::nd_range);
  EXPECT_EQ(launch(sycl::range{8}, [](sycl::nd_item<1>) [[using sycl: reqd_work_group_size(1, 1, 8)]] {}),
            errc::success);
}

TEST_F(Attributes, ARequiredSizeHoldsForReductionsAndHierarchicalKernels) {
  int* value = sycl::malloc_shared<int>(1, queue);
  EXPECT_EQ(outcome([&](sycl::handler& h) {
              h.parallel_for(sycl::nd_range<1>{8, 8}, sycl::reduction(value, sycl::plus<>()),
                             [](sycl::nd_item<1>, auto& sum) [[sycl::reqd_work_group_size(4)]] { ++sum; });
            }),
            errc::nd_range);
  EXPECT_EQ(outcome([&](sycl::handler& h) {
              h.parallel_for_work_group(sycl::range{1}, [=](sycl::group<1> group) [[sycl::reqd_work_group_size(4)]] {
                *value = static_cast<int>(group.get_local_range(0));
              });
            }),
            errc::success);
  EXPECT_EQ(*value, 4);
  sycl::free(value, queue);
}

TEST_F(Attributes, WhatTheDeviceLacksIsRefusedByName) {
  EXPECT_EQ(launch(sycl::range{32}, [](sycl::nd_item<1>) [[intel::reqd_sub_group_size(64)]] {}),
            errc::kernel_not_supported);
  EXPECT_THAT(message, HasSubstr("requires sub-groups of 64"));
  EXPECT_EQ(launch(sycl::range{64, 64}, Tiled<64, 64>()), errc::kernel_not_supported);
  EXPECT_THAT(message, HasSubstr("requires work-groups of {64, 64}"));
  EXPECT_EQ(outcome([](sycl::handler& h) { h.single_task([] { sample(); }); }), errc::kernel_not_supported);
  EXPECT_THAT(message, HasSubstr("requires aspect::custom"));

  EXPECT_EQ(launch(sycl::range{32},
                   [](sycl::nd_item<1>)
                       [[sycl::reqd_sub_group_size(32), sycl::device_has(sycl::aspect::fp64)]] [[sycl::device_has()]] {
                         static_cast<void>(follows_a_declaration());
                       }),
            errc::success);
}

TEST_F(Attributes, ASizeIsNotInheritedFromAnotherKernel) {
  EXPECT_EQ(launch(sycl::range{4, 4}, [](sycl::nd_item<2> item) { Tiled<2, 8>()(item); }), errc::success);
}

TEST_F(Attributes, BundlesKnowTheRequirements) {
  launch(sycl::range{2, 8}, Tiled<2, 8>());
  launch(sycl::range{64, 64}, Tiled<64, 64>());
  const sycl::device device = queue.get_device();
  EXPECT_FALSE((sycl::is_compatible<Tiled<64, 64>>(device)));
  const sycl::kernel_id id = sycl::get_kernel_id<Tiled<2, 8>>();
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {device}, {id});
  EXPECT_EQ(bundle.get_kernel(id).get_info<sycl::info::kernel_device_specific::compile_work_group_size>(device),
            sycl::range(2, 8, 1));
}

}  // namespace
