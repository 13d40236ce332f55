// Group and sub-group algorithms, in groups of awkward sizes and on types of awkward sizes.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "kernels/shared_array.hpp"

namespace {

using std::size_t;
using std::uint32_t;

// The map x -> scale * x + shift. Composing them does not commute, so a result shows the order too.
template <size_t Padding>
struct Affine {
  uint32_t scale, shift;
  std::array<uint32_t, Padding> sums;

  static Affine of(size_t i) {
    Affine map{static_cast<uint32_t>(2 * i + 3), static_cast<uint32_t>(i * i + 1), {}};
    map.sums.back() = map.scale;
    return map;
  }
  friend Affine operator+(Affine first, const Affine& second) {
    first.shift = second.scale * first.shift + second.shift;
    first.scale *= second.scale;
    first.sums.back() += second.sums.back();
    return first;
  }
  friend bool operator==(const Affine& a, const Affine& b) {
    return a.scale == b.scale && a.shift == b.shift && a.sums == b.sums;
  }
};

template <class T>
T chain(T total, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) total = total + T::of(i);
  return total;
}

template <class T, bool SubGroups>
void check_folds() {
  using Results = std::array<T, 4>;
  for (const size_t size : {1, 45, 64, 256 + 33}) {
    const SharedArray<Results> out(2 * size);
    queue().parallel_for(sycl::nd_range<1>{2 * size, size}, [out = out.data()](sycl::nd_item<1> item) {
      const auto group = std::get<SubGroups>(std::pair(item.get_group(), item.get_sub_group()));
      const T own = T::of(item.get_global_id(0)), init = T::of(7);
      out[item.get_global_id()] = {sycl::reduce_over_group(group, own, init, sycl::plus<>()),
                                   sycl::inclusive_scan_over_group(group, own, sycl::plus<>(), init),
                                   sycl::exclusive_scan_over_group(group, own, init, sycl::plus<>()),
                                   sycl::group_broadcast(group, own, group.get_local_linear_range() - 1)};
    });
    const auto expected = tabulate(2 * size, [&](size_t i) {
      const size_t begin = i - i % size % (SubGroups ? 32 : size);
      const size_t end = std::min(begin + (SubGroups ? 32 : size), i - i % size + size);
      const T init = T::of(7);
      return Results{chain(init, begin, end), chain(init, begin, i + 1), chain(init, begin, i), T::of(end - 1)};
    });
    EXPECT_TRUE(out.read() == expected) << "in groups of " << size;
  }
}

TEST(GroupAlgorithms, FoldInOrderOverWorkGroups) { check_folds<Affine<1>, false>(); }
TEST(GroupAlgorithms, FoldInOrderOverSubGroups) { check_folds<Affine<1>, true>(); }
TEST(GroupAlgorithms, FoldTypesLargerThanASlot) { check_folds<Affine<7>, false>(); }

// A GPU has instructions for these, and uses fewer barriers outside a loop than in one.
template <class T>
void check_integer_folds() {
  using Results = std::array<T, 6>;
  const auto value_of = [](size_t i) { return static_cast<T>((i * 2654435761U >> 12) % 2001) - 1000; };
  for (const size_t size : {32, 80, 256, 1024}) {
    const SharedArray<Results> out(2 * size);
    queue().parallel_for(sycl::nd_range<1>{2 * size, size}, [=, out = out.data()](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const T own = value_of(item.get_global_id(0));
      T repeated = 0;
      for (size_t round = 0; round < size / 16; ++round) {
        repeated += sycl::reduce_over_group(group, static_cast<T>(own + round), sycl::plus<>());
      }
      out[item.get_global_id()] = {repeated,
                                   sycl::reduce_over_group(group, own, sycl::minimum<>()),
                                   sycl::reduce_over_group(item.get_sub_group(), own, sycl::maximum<>()),
                                   sycl::inclusive_scan_over_group(group, own, sycl::plus<>()),
                                   sycl::inclusive_scan_over_group(group, own, sycl::maximum<>()),
                                   sycl::exclusive_scan_over_group(group, own, sycl::minimum<>())};
    });
    const std::vector<T> values = tabulate(2 * size, value_of);
    const auto expected = tabulate(2 * size, [&](size_t i) {
      const T *own = &values[i], *first = own - i % size, *last = first + size, *lanes = own - i % size % 32;
      const T rounds = size / 16;
      return Results{static_cast<T>(rounds * std::accumulate(first, last, T{}) + size * rounds * (rounds - 1) / 2),
                     *std::min_element(first, last),
                     *std::max_element(lanes, std::min(lanes + 32, last)),
                     std::accumulate(first, own + 1, T{}),
                     *std::max_element(first, own + 1),
                     own == first ? std::numeric_limits<T>::max() : *std::min_element(first, own)};
    });
    EXPECT_TRUE(out.read() == expected) << "in groups of " << size;
  }
}

TEST(GroupAlgorithms, FoldSignedIntegers) { check_integer_folds<int>(); }
TEST(GroupAlgorithms, FoldUnsignedIntegers) { check_integer_folds<unsigned>(); }

TEST(GroupAlgorithms, FollowEachOtherInTheLargestGroup) {
  using Results = std::array<double, 6>;
  const SharedArray<Results> out(1024);
  queue().parallel_for(sycl::nd_range<2>{{16, 64}, {16, 64}}, [out = out.data()](sycl::nd_item<2> item) {
    const auto group = item.get_group();
    const auto i = static_cast<short>(item.get_local_linear_id());
    Results& own = out[i];
    own[0] = sycl::exclusive_scan_over_group(group, 1.0 * i, sycl::plus<>());
    own[1] = sycl::reduce_over_group(item.get_sub_group(), i, sycl::maximum<short>());
    own[2] = sycl::exclusive_scan_over_group(group, i, sycl::minimum<>());
    own[3] = sycl::reduce_over_group(group, sycl::int2(-i, sycl::group_broadcast(group, i, sycl::id{2, 5})),
                                     sycl::maximum<>())
                 .y();
    own[4] = sycl::any_of_group(group, i == 777) + 2 * sycl::all_of_group(group, i != 777);
    own[5] = sycl::none_of_group(item.get_sub_group(), i, [](int x) { return x == 777; });
  });
  EXPECT_EQ(out.read(), tabulate(1024, [](size_t i) {
              const auto x = static_cast<double>(i);
              return Results{x * (x - 1) / 2,
                             static_cast<double>(i | 31),
                             i == 0 ? 32767.0 : 0.0,
                             133,
                             1,
                             i / 32 == 777 / 32 ? 0.0 : 1.0};
            }));
}

TEST(SubGroup, MovesValuesBetweenLanes) {
  using Results = std::array<size_t, 5>;
  constexpr size_t high = size_t{1} << 40;
  const SharedArray<Results> out(64);
  queue().parallel_for(sycl::nd_range<1>{64, 64}, [out = out.data()](sycl::nd_item<1> item) {
    const sycl::sub_group lanes = item.get_sub_group();
    const size_t i = item.get_global_id(0);
    auto mask = sycl::ext::oneapi::group_ballot(lanes, i % 5 == 0);
    mask.reset_low();
    out[i] = {sycl::shift_group_left(lanes, high + i, 3), sycl::shift_group_right(lanes, i),
              sycl::permute_group_by_xor(lanes, i, 5), sycl::select_from_group(lanes, i, i * 3 % 32),
              100 * mask.count() + mask.find_low()};
  });
  EXPECT_EQ(out.read(), tabulate(64, [](size_t i) {
              return Results{high + (i % 32 < 29 ? i + 3 : i), i % 32 > 0 ? i - 1 : i, i ^ 5, (i & 32) + i * 3 % 32,
                             i < 32 ? 605U : 508U};
            }));
}

TEST(JointAlgorithms, CoverArraysOfAnyLength) {
  for (const int length : {0, 1, 39, 130}) {
    const SharedArray<int> values(length + 1), sums(length + 1), answers(5);
    std::iota(values.data(), values.data() + length, 1);
    queue().parallel_for(sycl::nd_range<1>{40, 40}, [=, in = values.data(), sums = sums.data(),
                                                     answers = answers.data()](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const auto large = [](int x) { return x > 100; };
      const int own[] = {sycl::joint_reduce(group, in, in + length, 1000, sycl::plus<>()),
                         sycl::joint_reduce(item.get_sub_group(), in, in + length, sycl::minimum<>()),
                         sycl::joint_any_of(group, in, in + length, large),
                         sycl::joint_all_of(group, in, in + length, large),
                         sycl::joint_inclusive_scan(group, in, in + length, sums, sycl::plus<>()) == sums + length};
      sycl::joint_exclusive_scan(group, in, in + length, in, 5, sycl::plus<>());
      for (int i = 0; i < 5 && item.get_local_id(0) == 39; ++i) answers[i] = own[i];
    });
    EXPECT_EQ(answers.read(), (std::vector<int>{1000 + length * (length + 1) / 2, length ? 1 : INT32_MAX, length > 100,
                                                length == 0, 1}));
    EXPECT_EQ(sums.read(), tabulate(length + 1, [&](int i) { return i < length ? (i + 1) * (i + 2) / 2 : 0; }));
    EXPECT_EQ(values.read(), tabulate(length + 1, [&](int i) { return i < length ? 5 + i * (i + 1) / 2 : 0; }));
  }
}

}  // namespace
