// Code that takes a branch for devices leaves out barriers that a GPU's sub-groups do without. The CPU keeps up.
#include <gmock/gmock.h>

#include <sycl/sycl.hpp>

namespace {

#ifdef __SYCL_DEVICE_ONLY__
constexpr int bit = 1;
#else
constexpr int bit = 0;
#endif

// The front end copies it as a block.
struct Sum {
  int value;
  int spare[5];
};

TEST(InStep, ReadsOfLocalMemoryAndStoresToGlobalMemoryKeepTheirOrder) {
  sycl::queue queue(sycl::cpu_selector_v);
  int* out = sycl::malloc_shared<int>(16, queue);
  Sum* blocks = sycl::malloc_shared<Sum>(16, queue);
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> sums(8, group);
    group.parallel_for(sycl::nd_range<1>(16, 8), [=](sycl::nd_item<1> item) {
      const std::size_t own = item.get_local_id(0);
      sums[own] = bit << item.get_global_id(0);
      for (std::size_t stride = 1; stride < 8; stride *= 2) {
        if (own + stride < 8) sums[own] += sums[own + stride];
        sycl::group_barrier(item.get_sub_group());
      }
      const int total = sums[0];
      out[item.get_global_id(0)] = -1;
      if (own == 0) out[item.get_global_id(0) + 7] = total;
      const Sum first{-1, {}};
      const Sum second{total, {}};
      blocks[item.get_global_id(0)] = first;
      if (own == 0) blocks[item.get_global_id(0) + 7] = second;
    });
  });
  queue.wait();
  EXPECT_THAT((std::vector{out[6], out[7], out[15]}), testing::ElementsAre(-1, 0xff, 0xff00));
  EXPECT_EQ(blocks[15].value, 0xff00);
  sycl::free(out, queue);
  sycl::free(blocks, queue);
}

// The rows of a sub-group go round different numbers of times, so some are at the second loop's barrier.
TEST(InStep, ABarrierInALoopDoesNotWaitForRowsThatHaveLeftIt) {
  sycl::queue queue(sycl::cpu_selector_v);
  constexpr int columns = 8;
  const int rows = 5 + static_cast<int>(queue.is_in_order());
  int* out = sycl::malloc_shared<int>(rows * columns, queue);
  queue.parallel_for(sycl::nd_range<2>({4, columns}, {4, columns}), [=](sycl::nd_item<2> item) {
    const auto for_own_rows = [&](auto change) {
      for (int row = static_cast<int>(item.get_local_id(0)); row < rows; row += 4) {
        change(out[row * columns + item.get_local_id(1)]);
        sycl::group_barrier(item.get_sub_group());
      }
    };
    for_own_rows([](int& cell) { cell = bit; });
    for_own_rows([](int& cell) { cell += 2; });
  });
  queue.wait();
  EXPECT_THAT(std::vector(out, out + rows * columns), testing::Each(3));
  sycl::free(out, queue);
}

}  // namespace
