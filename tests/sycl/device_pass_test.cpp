// Kernels of a file that tests `__SYCL_DEVICE_ONLY__` take its branch on every device, and the host takes the other.
#include <gmock/gmock.h>

#include <memory>
#include <stdexcept>

#include "kernels/shared_array.hpp"
#include "sycl/sides.hpp"

#ifdef __SYCL_DEVICE_ONLY__
#define ON_HOST(...)
constexpr int side_constant = on_device;
#else
#define ON_HOST(...) __VA_ARGS__
constexpr int side_constant = on_host;
#endif

SYCL_EXTERNAL Sides external_sides(int factor) { return {side_constant * factor, {}, side_constant}; }

namespace {

using testing::Each;
using testing::ElementsAre;

const int side_table[] = {side_constant, 10 * side_constant};

int side(int index = 0) {
  ON_HOST(if (index > 1) throw std::out_of_range("no such entry");)
  return side_table[index];
}

template <int Factor>
void store_side(int* out) {
  ON_HOST(static_cast<void>([] {});)  // It shifts the numbers of the lambdas that follow.
  // clang-format off
  queue().single_task([=] { out[0] = Factor * side(); }); queue().single_task([=] { out[1] = -Factor * side(); });
  // clang-format on
}

TEST(DevicePass, EachFormOfKernelTakesTheDevicesBranch) {
  const SharedArray<int> array(12);
  int* out = array.data();
  store_side<3>(out);
  store_side<5>(out + 2);
  queue().parallel_for(2, [=](sycl::id<1> i) { out[4 + i] = side(static_cast<int>(i)); });
  queue().parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
    int& first = *sycl::ext::oneapi::group_local_memory<int>(item.get_group(), side());
    sycl::ext::oneapi::experimental::work_group_static<int> second;
    if (item.get_group().leader()) second = side(1);
    sycl::group_barrier(item.get_group());
    const int sum = sycl::reduce_over_group(item.get_group(), first + second, sycl::plus<>());
    if (item.get_group().leader()) out[6] = sum;
  });
  queue().parallel_for(sycl::range(100), sycl::reduction(out + 7, sycl::plus<>()),
                       [](sycl::id<1>, auto& sum) { sum += side(); });
#ifdef __SYCL_DEVICE_ONLY__
  queue().single_task<class WrittenTwice>([=] { out[8] = 41; });
#else
  queue().single_task<class WrittenTwice>([=] { out[8] = 42; });
#endif
  queue().submit([&](sycl::handler& group) { group.host_task([=] { out[9] = side(); }); });
  queue().single_task([=] {
    const Sides sides = external_sides(7);
    out[10] = sides.first + sides.last;
  });
  store_external_sides(queue(), out + 11);
  EXPECT_THAT(array.read(), ElementsAre(3, -3, 5, -5, 1, 10, 88, 100, 41, 2, 8, 10));
  EXPECT_EQ(side(1), 20);
  EXPECT_EQ(external_sides(7).first, 14);
}

// As the views of performance-portability libraries are: counted on the host, and plain data in kernels.
struct View {
  int* data;
#ifdef __SYCL_DEVICE_ONLY__
  View(int* first, const std::shared_ptr<int>& /*owner*/) : data(first) {}
  void* padding[2] = {};
#else
  View(int* first, const std::shared_ptr<int>& owner) : data(first), owner(owner) {}
  std::shared_ptr<int> owner;
#endif
};

void set_through_copy(View view, std::size_t index) { view.data[index] = side(); }

TEST(DevicePass, AClassMayHaveOtherMembersOfTheSameSize) {
  const SharedArray<int> array(64);
  const auto owner = std::make_shared<int>();
  queue().parallel_for(64, [view = View(array.data(), owner)](sycl::id<1> i) { set_through_copy(view, i); });
  EXPECT_THAT(array.read(), Each(on_device));
  EXPECT_EQ(owner.use_count(), 1);
}

namespace oneapi = sycl::ext::oneapi::experimental;
oneapi::device_global<int> counter;
const oneapi::device_global<int> step(1);
constexpr sycl::specialization_id<int> scale(1);

TEST(DevicePass, BothPassesMeanTheSameGlobalsAndConstants) {
  const int start = 30;
  int result = 0;
  queue().memcpy(counter, &start);
  queue().submit([](sycl::handler& group) {
    group.set_specialization_constant<scale>(12);
    group.single_task([](sycl::kernel_handler constants) {
      counter.get() += constants.get_specialization_constant<scale>() * side() * step.get();
    });
  });
  queue().memcpy(&result, counter).wait();
  EXPECT_EQ(result, 42);
}

TEST(DevicePass, AttributesAndShufflesOfTheDevicesBranchCount) {
  const SharedArray<int> array(16, -1);
  int* out = array.data();
  queue().parallel_for(sycl::nd_range<1>(16, 16),
                       [out](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8 * side_constant)]] {
                         const auto i = static_cast<int>(item.get_local_id(0));
                         if (i % 8 >= 4) return;
#ifdef __SPIR__
                         out[i] = __spirv_GroupNonUniformShuffle(__spv::Scope::Subgroup, i, 3 - i % 8);
#else
    out[i] = 0;
#endif
                       });
  EXPECT_THAT(array.read(), ElementsAre(3, 2, 1, 0, -1, -1, -1, -1, 11, 10, 9, 8, -1, -1, -1, -1));
}

}  // namespace
