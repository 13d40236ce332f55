// Every back end gives the same results for reductions, into scalars and into spans of any size.
#include <array>
#include <climits>

#include <sycl/group_algorithms.hpp>
#include <sycl/reduction.hpp>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

using Reductions = OnDevice;
SHEAF_ON_ALL_BACKENDS(Reductions);

const sycl::property::reduction::initialize_to_identity overwrite;

std::size_t index_of(const sycl::item<1>& item) { return item.get_linear_id(); }
std::size_t index_of(const sycl::nd_item<1>& item) { return item.get_global_linear_id(); }

// Device memory, which the test reads with a copy.
template <class T>
class DeviceArray {
 public:
  DeviceArray(const sycl::queue& queue, std::size_t count, const T& value)
      : queue_(queue), data_(sycl::malloc_device<T>(count, queue)), count_(count) {
    queue.copy(std::vector<T>(count, value).data(), data_, count).wait();
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { sycl::free(data_, queue_); }

  T* get() const { return data_; }
  std::vector<T> values() const {
    std::vector<T> all(count_);
    queue_.copy(data_, all.data(), count_).wait_and_throw();
    return all;
  }

 private:
  sycl::queue queue_;
  T* data_;
  std::size_t count_;
};

template <class Space>
void check_scalars(const sycl::queue& queue, Space space, int items) {
  const HostArray<int> results(queue, 5);
  std::fill_n(results.get(), 5, 7);
  queue.parallel_for(space, sycl::reduction(&results[0], sycl::plus<>()),
                     sycl::reduction(&results[1], sycl::maximum<>(), overwrite),
                     sycl::reduction(sycl::span<int, 3>(&results[2], 3), sycl::plus<>(), overwrite),
                     [](auto item, auto& sum, auto& most, auto& bins) {
                       const auto index = static_cast<int>(index_of(item));
                       sum += index;
                       most.combine(-index - 2);
                       ++bins[index % 3];
                     });
  queue.wait();
  EXPECT_EQ(results.values(), (std::vector{7 + items * (items - 1) / 2, items == 0 ? INT_MIN : -2, (items + 2) / 3,
                                           (items + 1) / 3, items / 3}));
}

TEST_P(Reductions, SeveralInOneKernelCountEveryItemOnce) {
  const sycl::queue queue = in_order();
  for (const int items : {0, 1, 255, 40001}) check_scalars(queue, sycl::range<1>(items), items);
  for (const int items : {0, 40, 1240}) check_scalars(queue, sycl::nd_range<1>(items, 40), items);
}

TEST_P(Reductions, IntoABufferTheyAreOrderedWithItsOtherUses) {
  const sycl::queue queue = out_of_order();
  sycl::buffer<int> total(1);
  queue.fill(sycl::accessor(total), 5);
  for (int round = 0; round < 20; ++round) {
    queue.submit([&](sycl::handler& group) {
      group.parallel_for(sycl::range<2>(30, 7), sycl::reduction(total, group, sycl::plus<>()),
                         [](sycl::item<2> /*item*/, auto& sum) { ++sum; });
    });
  }
  EXPECT_EQ(contents(total), std::vector{5 + 20 * 30 * 7});
}

TEST_P(Reductions, OnSeveralQueuesAtOnceTheyShareNothingAndGiveTheSameBits) {
  const std::array queues{in_order(), out_of_order()};
  const HostArray<float> sums(queues[0], 8);
  for (int run = 0; run < 8; ++run) {
    queues[run % 2].parallel_for(sycl::range<1>(20000), sycl::reduction(&sums[run], sycl::plus<>()),
                                 [](int index, auto& sum) { sum += 1.0F / static_cast<float>(index + 1); });
  }
  for (const sycl::queue& queue : queues) queue.wait();
  EXPECT_NEAR(sums[0], 10.480728, 1e-4);
  EXPECT_EQ(sums.values(), std::vector(8, sums[0]));
}

// It has no identity, and is too large for an atomic operation.
struct Tally {
  friend bool operator==(const Tally& one, const Tally& other) {
    return one.count == other.count && one.sum == other.sum;
  }
  friend Tally operator+(const Tally& one, const Tally& other) {
    return {one.count + other.count, one.sum + other.sum};
  }

  std::size_t count;
  std::size_t sum;
};

constexpr std::size_t bin_count = 20011;

// Half of the items meet in two bins, and the others are scattered.
constexpr std::size_t bin_of(std::size_t index) { return index % 2 == 0 ? index % 4 : index * 7919 % bin_count; }

template <class Space>
void check_large_spans(const sycl::queue& queue, Space space, std::size_t items) {
  const DeviceArray<double> sums(queue, bin_count, 0.5);
  const DeviceArray<int> largest(queue, bin_count, 9);
  const DeviceArray<Tally> tallies(queue, bin_count, {1, 1});
  const DeviceArray<std::size_t> count(queue, 1, 0);
  queue.parallel_for(
      space, sycl::reduction(sycl::span<double, bin_count>(sums.get(), bin_count), sycl::plus<>()),
      sycl::reduction(count.get(), sycl::plus<>()),
      sycl::reduction(sycl::span<int, bin_count>(largest.get(), bin_count), sycl::maximum<>(), overwrite),
      sycl::reduction(sycl::span<Tally, bin_count>(tallies.get(), bin_count), std::plus<>()),
      [](auto item, auto& sum, auto& counter, auto& most, auto& tally) {
        const std::size_t index = index_of(item);
        sum[bin_of(index)] += 2;
        ++counter;
        if constexpr (std::is_same_v<decltype(item), sycl::nd_item<1>>) sycl::group_barrier(item.get_group());
        most[bin_of(index)].combine(static_cast<int>(index));
        tally[bin_of(index)].combine({1, index});
      });

  std::vector<double> expected_sums(bin_count, 0.5);
  std::vector<int> expected_largest(bin_count, INT_MIN);
  std::vector<Tally> expected_tallies(bin_count, {1, 1});
  for (std::size_t index = 0; index < items; ++index) {
    expected_sums[bin_of(index)] += 2;
    expected_largest[bin_of(index)] = static_cast<int>(index);
    expected_tallies[bin_of(index)] = expected_tallies[bin_of(index)] + Tally{1, index};
  }
  EXPECT_EQ(count.values()[0], items);
  EXPECT_TRUE(sums.values() == expected_sums) << items;
  EXPECT_TRUE(largest.values() == expected_largest) << items;
  EXPECT_TRUE(tallies.values() == expected_tallies) << items;
}

TEST_P(Reductions, LargeSpansOfAnyElementsCountEveryItemOnce) {
  const sycl::queue queue = in_order();
  for (const std::size_t items : {0, 3001}) check_large_spans(queue, sycl::range<1>(items), items);
  for (const std::size_t items : {0, 40, 1240}) check_large_spans(queue, sycl::nd_range<1>(items, 40), items);
}

}  // namespace
}  // namespace sheaf::testing
