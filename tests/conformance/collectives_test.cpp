// Every back end gives the same results for the collectives of work-groups and sub-groups, whole or partial.
#include <array>
#include <numeric>

#include <sycl/group_algorithms.hpp>
#include <sycl/joint_algorithms.hpp>
#include <sycl/local_accessor.hpp>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

using Ints = std::vector<int>;

// What a work-item gets from the collectives of one group.
struct Results {
  int rank;
  int size;
  int broadcast;
  int total;
  int inclusive;
  int exclusive;
  int votes;

  Ints as_list() const { return {broadcast, total, inclusive, exclusive, votes}; }
};

constexpr int value_of(std::size_t index) { return static_cast<int>(index * 37 % 101) - 50; }

template <class Group>
Results collect(const Group& members, int value) {
  const auto size = static_cast<int>(members.get_local_linear_range());
  return {static_cast<int>(members.get_local_linear_id()),
          size,
          sycl::group_broadcast(members, value, size - 1),
          sycl::reduce_over_group(members, value, sycl::plus<>()),
          sycl::inclusive_scan_over_group(members, value, sycl::maximum<>()),
          sycl::exclusive_scan_over_group(members, value, 3, sycl::plus<>()),
          sycl::any_of_group(members, value == 50) + 2 * sycl::all_of_group(members, value > -45)};
}

// A group's members have consecutive indices.
void expect_right(const Results& got, std::size_t index) {
  const std::size_t first = index - got.rank;
  Results expected{got.rank, got.size, value_of(first + got.size - 1), 0, -50, 3, 2};
  for (int rank = 0; rank < got.size; ++rank) {
    const int value = value_of(first + rank);
    expected.total += value;
    if (rank <= got.rank) expected.inclusive = std::max(expected.inclusive, value);
    if (rank < got.rank) expected.exclusive += value;
    if (value == 50) expected.votes |= 1;
    if (value <= -45) expected.votes &= ~2;
  }
  ASSERT_EQ(got.as_list(), expected.as_list()) << "item " << got.rank << " of " << got.size;
}

class Collectives : public OnDevice {
 protected:
  static constexpr std::size_t groups = 3;
  static constexpr std::size_t group_sizes[] = {1, 32, 45, 96};
};
SHEAF_ON_ALL_BACKENDS(Collectives);

TEST_P(Collectives, WorkGroupsBroadcastReduceScanAndVote) {
  const sycl::queue queue = in_order();
  for (const sycl::range<2> shape : {sycl::range<2>(1, 1), {1, 32}, {5, 9}, {48, 2}}) {
    const HostArray<Results> results(queue, groups * shape.size());
    queue.parallel_for(
        sycl::nd_range<2>({groups * shape[0], shape[1]}, shape), [out = results.get()](sycl::nd_item<2> item) {
          out[item.get_global_linear_id()] = collect(item.get_group(), value_of(item.get_global_linear_id()));
        });
    queue.wait();
    for (std::size_t index = 0; index < groups * shape.size(); ++index) {
      ASSERT_EQ(Ints({results[index].rank, results[index].size}), Ints({int(index % shape.size()), int(shape.size())}));
      ASSERT_NO_FATAL_FAILURE(expect_right(results[index], index));
    }
  }
}

TEST_P(Collectives, SubGroupsBroadcastReduceScanAndVote) {
  const sycl::queue queue = in_order();
  for (const std::size_t size : group_sizes) {
    const HostArray<Results> results(queue, groups * size);
    queue.parallel_for(sycl::nd_range<1>(groups * size, size), [out = results.get()](sycl::nd_item<1> item) {
      out[item.get_global_id(0)] = collect(item.get_sub_group(), value_of(item.get_global_id(0)));
    });
    queue.wait();
    for (std::size_t index = 0; index < groups * size; ++index) {
      const auto local = static_cast<int>(index % size);
      ASSERT_EQ(Ints({results[index].rank, results[index].size}),
                Ints({local % 32, std::min(int(size) - local / 32 * 32, 32)}));
      ASSERT_NO_FATAL_FAILURE(expect_right(results[index], index));
    }
  }
}

TEST_P(Collectives, ShufflesMoveWideValuesBetweenLanes) {
  constexpr std::size_t items = 128;
  constexpr std::uint64_t spread = 0x1'0000'0001;
  const sycl::queue queue = in_order();
  const HostArray<std::array<std::uint64_t, 4>> results(queue, items);
  queue.parallel_for(sycl::nd_range<1>(items, 64), [out = results.get()](sycl::nd_item<1> item) {
    const sycl::sub_group lanes = item.get_sub_group();
    const std::uint64_t value = item.get_global_id(0) * spread;
    out[item.get_global_id(0)] = {sycl::select_from_group(lanes, value, 31 - lanes.get_local_linear_id()),
                                  sycl::permute_group_by_xor(lanes, value, 5), sycl::shift_group_left(lanes, value, 3),
                                  sycl::shift_group_right(lanes, value, 2)};
  });
  queue.wait();
  for (std::size_t index = 0; index < items; ++index) {
    ASSERT_EQ(results[index][0], (index ^ 31) * spread);
    ASSERT_EQ(results[index][1], (index ^ 5) * spread);
    ASSERT_TRUE(index % 32 >= 29 || results[index][2] == (index + 3) * spread) << index;
    ASSERT_TRUE(index % 32 < 2 || results[index][3] == (index - 2) * spread) << index;
  }
}

TEST_P(Collectives, SingleLanesOfTheFirstSubGroupStoreWhatIsBroadcast) {
  const sycl::queue queue = in_order();
  for (const std::size_t size : group_sizes) {
    const HostArray<int> results(queue, 4);
    queue.parallel_for(sycl::nd_range<1>(size, size), [out = results.get()](sycl::nd_item<1> item) {
      const sycl::sub_group lanes = item.get_sub_group();
      const std::uint32_t lane = lanes.get_local_linear_id();
      const std::uint32_t last = lanes.get_local_linear_range() - 1;
      const auto value = static_cast<int>(item.get_global_linear_id() * 100 + lane + 1);
      if (lanes.get_group_linear_id() != 0) return;
      if (lanes.leader()) out[0] = value;
      const int first = sycl::group_broadcast(lanes, value);
      if (lane == last) out[1] = first;
      if (lane == last) out[2] = value;
      const int other = sycl::group_broadcast(lanes, value, last);
      if (lanes.leader()) out[3] = other;
    });
    queue.wait();
    const int of_last = size == 1 ? 1 : 31 * 101 + 1;
    EXPECT_EQ(results.values(), (Ints{1, 1, of_last, of_last})) << size;
  }
}

TEST_P(Collectives, BarriersInALoopOrderLocalMemory) {
  constexpr std::size_t rounds = 7;
  const sycl::queue queue = in_order();
  for (const std::size_t size : group_sizes) {
    const HostArray<std::size_t> results(queue, groups * size);
    queue.submit([&](sycl::handler& commands) {
      const sycl::local_accessor<std::size_t> ring(size, commands);
      commands.parallel_for(sycl::nd_range<1>(groups * size, size), [=, out = results.get()](sycl::nd_item<1> item) {
        std::size_t held = item.get_global_id(0);
        for (std::size_t round = 0; round < rounds; ++round) {
          ring[item.get_local_id(0)] = held;
          sycl::group_barrier(item.get_group());
          held = ring[(item.get_local_id(0) + 1) % size];
          sycl::group_barrier(item.get_group());
        }
        out[item.get_global_id(0)] = held;
      });
    });
    queue.wait();
    for (std::size_t index = 0; index < groups * size; ++index) {
      ASSERT_EQ(results[index], index / size * size + (index + rounds) % size);
    }
  }
}

TEST_P(Collectives, JointAlgorithmsCoverARangeOfAnyLength) {
  constexpr std::size_t length = 203;
  const sycl::queue queue = in_order();
  const HostArray<int> input(queue, length);
  for (std::size_t index = 0; index < length; ++index) input[index] = value_of(index);
  Ints expected(length + 1);
  std::partial_sum(input.get(), input.get() + length, expected.begin());
  expected[length] = expected[length - 1];
  for (const std::size_t size : group_sizes) {
    const HostArray<int> output(queue, length + 1);
    queue.parallel_for(sycl::nd_range<1>(size, size), [in = input.get(), out = output.get()](sycl::nd_item<1> item) {
      sycl::joint_inclusive_scan(item.get_group(), in, in + length, out, sycl::plus<>());
      const int total = sycl::joint_reduce(item.get_group(), in, in + length, sycl::plus<>());
      if (item.get_local_id(0) + 1 == item.get_local_range(0)) out[length] = total;
    });
    queue.wait();
    EXPECT_EQ(output.values(), expected) << size;
  }
}

}  // namespace
}  // namespace sheaf::testing
