// `parallel_for_work_group`: its body runs once for each group, whether or not a GPU spreads it over the work-items.
#include "kernels/shared_array.hpp"

namespace {

using std::size_t;
using Sizes = std::vector<size_t>;

template <int Dimensions, class Kernel>
void launch(sycl::range<Dimensions> groups, sycl::range<Dimensions> size, Kernel kernel) {
  queue().submit([&](sycl::handler& commands) { commands.parallel_for_work_group(groups, size, kernel); });
}

TEST(HierarchicalKernel, SharesGroupVariablesAndKeepsPrivateOnes) {
  const SharedArray<size_t> out(6);
  queue().submit([&](sycl::handler& commands) {
    commands.parallel_for_work_group(sycl::range{2}, sycl::range{3}, [out = out.data()](sycl::group<1> group) {
      size_t ids[3];
      sycl::private_memory<size_t> sum(group);
      group.parallel_for_work_item([&](sycl::h_item<1> item) {
        ids[item.get_local_id(0)] = item.get_global_id(0);
        sum(item) = 0;
      });
      group.parallel_for_work_item(5, [&](sycl::h_item<1> item) { sum(item) += item.get_logical_local_id(0); });
      group.parallel_for_work_item(
          [&](sycl::h_item<1> item) { out[item.get_global_id()] = 10 * ids[2 - item.get_local_id(0)] + sum(item); });
    });
  });
  EXPECT_EQ(out.read(), (Sizes{23, 15, 2, 53, 45, 32}));
}

TEST(HierarchicalKernel, HasEachEffectOfTheGroupOnce) {
  const SharedArray<int> counts(5), out(size_t{4} * 96);
  launch(sycl::range{4}, sycl::range{96}, [counts = counts.data(), out = out.data()](sycl::group<1> group) {
    const int ticket = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(counts[4])++;
    for (int round = 0; round < 50; ++round) {
      const int before = counts[ticket];
      counts[ticket] = before + 1;
      group.parallel_for_work_item([&](sycl::h_item<1> item) { out[ticket * 96 + item.get_local_id(0)] += before; });
    }
  });
  EXPECT_EQ(counts.read(), (std::vector{50, 50, 50, 50, 4}));
  EXPECT_EQ(out.read(), std::vector(size_t{4} * 96, 49 * 50 / 2));
}

TEST(HierarchicalKernel, BranchesOnWhatOneWorkItemWrote) {
  const SharedArray<int> out(3);
  launch(sycl::range{3}, sycl::range{128}, [out = out.data()](sycl::group<1> group) {
    int cells[128];
    int rounds = 0;
    bool is_done = false;
    const int limit = 1000 << (2 * group[0]);
    group.parallel_for_work_item([&](sycl::h_item<1> item) { cells[item.get_local_id(0)] = 1; });
    while (!is_done) {
      group.parallel_for_work_item([&](sycl::h_item<1> item) {
        const size_t own = item.get_local_id(0);
        cells[own] *= own == 101 ? 3 : 2;
        if (own == 101 && cells[own] > limit) is_done = true;
      });
      ++rounds;
    }
    for (size_t half = 64; half > 0; half /= 2) {
      group.parallel_for_work_item(
          half, [&](sycl::h_item<1> item) { cells[item.get_local_id(0)] += cells[item.get_local_id(0) + half]; });
    }
    out[group[0]] = cells[0] * 100 + rounds;
  });
  EXPECT_EQ(out.read(),
            (std::vector{(127 * 128 + 2187) * 100 + 7, (127 * 256 + 6561) * 100 + 8, (127 * 512 + 19683) * 100 + 9}));
}

struct Tally {
  size_t sum = 1000;
};

TEST(HierarchicalKernel, FoldsLogicalRangesOntoWorkItems) {
  const SharedArray<size_t> out(size_t{4} * 16);
  launch(sycl::range{1, 1}, sycl::range{4, 16}, [out = out.data()](sycl::group<2> group) {
    sycl::private_memory<Tally, 2> tally(group);
    group.parallel_for_work_item(sycl::range{6, 9}, [&](sycl::h_item<2> item) {
      tally(item).sum += 10 * item.get_logical_local_id(0) + item.get_logical_local_id(1);
    });
    group.parallel_for_work_item(
        [&](sycl::h_item<2> item) { out[item.get_local().get_linear_id()] = tally(item).sum; });
  });
  EXPECT_EQ(out.read(), tabulate(64, [](size_t i) -> size_t {
              const size_t row = i / 16, column = i % 16;
              if (column >= 9) return 1000;
              return 1000 + 10 * row + column + (row < 2 ? 10 * (row + 4) + column : 0);
            }));
}

TEST(HierarchicalKernel, CopiesToLocalMemoryAndChoosesASize) {
  const SharedArray<int> values(300);
  std::generate_n(values.data(), 300, [next = 0]() mutable { return next++; });
  queue().submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> tile(300, commands);
    commands.parallel_for_work_group(sycl::range{1}, [=, values = values.data()](sycl::group<1> group) {
      const auto local = tile.get_multi_ptr<sycl::access::decorated::yes>();
      group.async_work_group_copy(local, sycl::decorated_global_ptr<int>{values}, 300).wait();
      group.parallel_for_work_item(
          300, [&](sycl::h_item<1> item) { values[item.get_local_id(0)] = tile[299 - item.get_local_id(0)]; });
    });
  });
  EXPECT_EQ(values.read(), tabulate(300, [](size_t i) { return static_cast<int>(299 - i); }));
}

// Its variables are too large for local memory, and its `private_memory` is part of another.
TEST(HierarchicalKernel, KeepsItsMeaningWhereItCannotBeSpread) {
  const SharedArray<size_t> out(40);
  launch(sycl::range{1}, sycl::range{40}, [out = out.data()](sycl::group<1> group) {
    sycl::private_memory<size_t> parts[2] = {group, group};
    unsigned large[9000];
    group.parallel_for_work_item(9000,
                                 [&](sycl::h_item<1> item) { large[item.get_local_id(0)] = item.get_local_id(0); });
    for (size_t k = 0; k < 2 + out[0]; ++k) {
      group.parallel_for_work_item(
          [&](sycl::h_item<1> item) { parts[k](item) = large[8000 * k + item.get_local_id(0)]; });
    }
    group.parallel_for_work_item(
        [&](sycl::h_item<1> item) { out[item.get_local_id(0)] = parts[0](item) + parts[1](item); });
  });
  EXPECT_EQ(out.read(), tabulate(40, [](size_t i) { return 8000 + 2 * i; }));
}

}  // namespace
