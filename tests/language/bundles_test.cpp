// What a kernel bundle knows about its kernels.
#include <gtest/gtest.h>

#include <algorithm>

#include <sycl/sycl.hpp>

namespace {

constexpr sycl::bundle_state executable = sycl::bundle_state::executable;
constexpr sycl::specialization_id<int> read_constant{1};
constexpr sycl::specialization_id<int> unread_constant{2};

struct Plain {
  void operator()() const {}
};

struct Specialized {
  void operator()(sycl::kernel_handler values) const { values.get_specialization_constant<read_constant>(); }
};

class Bundles : public testing::Test {
 protected:
  template <class Kernel>
  sycl::kernel_bundle<executable> bundle_of() {
    return sycl::get_kernel_bundle<Kernel, executable>(queue.get_context());
  }

  template <class Kernel>
  void launch_from(const sycl::kernel_bundle<executable>& bundle) {
    queue
        .submit([&](sycl::handler& h) {
          h.use_kernel_bundle(bundle);
          h.single_task(Kernel());
        })
        .wait_and_throw();
  }

  sycl::queue queue;
};

TEST_F(Bundles, LaunchOnlyTheirOwnKernels) {
  launch_from<Plain>(bundle_of<Plain>());
  try {
    launch_from<Specialized>(bundle_of<Plain>());
    ADD_FAILURE() << "the launch was accepted";
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), sycl::errc::kernel_not_supported);
  }
}

TEST_F(Bundles, KnowWhichConstantsTheirKernelsRead) {
  EXPECT_FALSE(bundle_of<Plain>().contains_specialization_constants());
  EXPECT_TRUE(bundle_of<Specialized>().contains_specialization_constants());
  EXPECT_TRUE(bundle_of<Specialized>().has_specialization_constant<read_constant>());
  EXPECT_FALSE(bundle_of<Specialized>().has_specialization_constant<unread_constant>());
}

TEST_F(Bundles, AreSelectedAndJoinedImageByImage) {
  const sycl::kernel_id plain = sycl::get_kernel_id<Plain>();
  const auto selected = sycl::get_kernel_bundle<executable>(
      queue.get_context(), [&](const sycl::device_image<executable>& image) { return image.has_kernel(plain); });
  EXPECT_EQ(selected.get_kernel_ids(), std::vector{plain});

  const auto joined = sycl::join<executable>({bundle_of<Specialized>(), selected, selected});
  EXPECT_EQ(joined.end() - joined.begin(), 2);
  EXPECT_EQ(std::count(joined.begin(), joined.end(), *selected.begin()), 1);
  EXPECT_TRUE(sycl::join<executable>({}).empty());
}

}  // namespace
