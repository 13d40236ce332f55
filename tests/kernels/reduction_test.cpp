// Reductions in each of their forms, over ranges and nd_ranges.
#include <cstdint>
#include <limits>

#include "kernels/shared_array.hpp"

namespace {

using std::size_t;
const sycl::property_list overwrite{sycl::property::reduction::initialize_to_identity{}};

static_assert(sycl::known_identity_v<sycl::minimum<>, float> == std::numeric_limits<float>::infinity());
static_assert(sycl::known_identity_v<sycl::bit_and<std::uint8_t>, std::uint8_t> == 255);
static_assert(sycl::has_known_identity_v<sycl::plus<>, sycl::half> &&
              !sycl::has_known_identity_v<sycl::bit_or<>, float>);

// It has neither an identity nor a default constructor.
struct Interval {
  Interval(size_t low, size_t high) : low(low), high(high) {}
  size_t low, high;
};

struct Hull {
  Interval operator()(Interval a, Interval b) const { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
};

size_t linear_id(const sycl::item<3>& item) { return item.get_linear_id(); }
size_t linear_id(const sycl::nd_item<2>& item) { return item.get_global_linear_id(); }

template <class Space>
void check_all_forms(Space space, size_t n) {
  SCOPED_TRACE(n);
  const SharedArray<double> sum(1, 0.5);
  const SharedArray<size_t> largest(1, 1U << 30), bins(3, 100);
  const SharedArray<Interval> hull(1, {9, 9});
  queue().parallel_for(space, sycl::reduction(sum.data(), sycl::plus<>()),
                       sycl::reduction(
                           largest.data(), 0, [](size_t a, size_t b) { return a < b ? b : a; }, overwrite),
                       sycl::reduction(sycl::span<size_t, 3>(bins.data(), 3), std::plus<size_t>()),
                       sycl::reduction(hull.data(), Hull()),
                       [](auto item, auto& sum, auto& largest, auto& bins, auto& hull) {
                         const size_t i = linear_id(item);
                         sum += static_cast<double>(i);
                         largest.combine(i + 1).combine(largest.identity());
                         ++bins[i % 3];
                         if (i % 10 == 4) hull.combine({i, i});
                       });
  EXPECT_EQ(sum.read()[0], static_cast<double>(n * (n - 1)) / 2 + 0.5);
  EXPECT_EQ(largest.read()[0], n);
  EXPECT_EQ(bins.read(), tabulate(3, [&](size_t bin) { return 100 + (n + 2 - bin) / 3; }));
  EXPECT_EQ(hull.read()[0].low, n > 4 ? 4 : 9);
  EXPECT_EQ(hull.read()[0].high, n > 14 ? (n - 5) / 10 * 10 + 4 : 9);
}

TEST(Reduction, WorksInEveryFormOverARange) {
  for (const auto extent :
       {sycl::range{2, 0, 2}, sycl::range{1, 3, 1}, sycl::range{5, 7, 301}, sycl::range{900, 211, 3}}) {
    check_all_forms(extent, extent.size());
  }
}

TEST(Reduction, WorksInEveryFormOverAnNdRange) {
  for (const sycl::nd_range<2>& space :
       {sycl::nd_range<2>{{0, 4}, {1, 2}}, {{3, 1}, {1, 1}}, {{60, 90}, {5, 9}}, {{32, 64}, {16, 16}}}) {
    check_all_forms(space, space.get_global_range().size());
  }
}

TEST(Reduction, IntoABufferFromAKernelWithCollectives) {
  sycl::buffer<int> total{sycl::range{1}}, pair{sycl::range{2}};
  queue().submit([&](sycl::handler& commands) {
    EXPECT_THROW(sycl::reduction(pair, commands, sycl::plus<>()), sycl::exception);
    commands.parallel_for(
        sycl::nd_range<1>{400, 100},
        sycl::reduction(total, commands, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{}),
        [](sycl::nd_item<1> item, auto& sum) {
          sum += sycl::inclusive_scan_over_group(item.get_group(), 1, sycl::plus<>());
        });
  });
  EXPECT_EQ(sycl::host_accessor(total)[0], 4 * 5050);
}

TEST(Reduction, OfFloatsGivesTheSameBitsEachTime) {
  const SharedArray<float> sums(8);
  for (int run = 0; run < 8; ++run) {
    queue().parallel_for(sycl::range{3000000}, sycl::reduction(sums.data() + run, sycl::plus<float>()),
                         [](int i, auto& sum) { sum += 1.0F / static_cast<float>(i + 1); });
  }
  const std::vector<float> results = sums.read();
  EXPECT_NEAR(results[0], 15.491339, 1e-4);
  EXPECT_EQ(results, std::vector<float>(8, results[0]));
}

TEST(Reduction, CountsBeyondThirtyTwoBits) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "too slow under a sanitizer";
#endif
  constexpr size_t n = (size_t{1} << 32) + 5;
  const SharedArray<size_t> last(1);
  queue().parallel_for(sycl::range{n}, sycl::reduction(last.data(), sycl::plus<>()),
                       [](size_t i, auto& sum) { sum += i; });
  EXPECT_EQ(last.read()[0], n * ((n - 1) / 2));
}

}  // namespace
