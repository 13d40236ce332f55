// The 16-bit floats, vec, swizzles, marray, multi_ptr and atomics, on the host.
#define SYCL_SIMPLE_SWIZZLES

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <thread>
#include <type_traits>
#include <vector>

#include <sycl/aliases.hpp>
#include <sycl/atomic.hpp>

namespace {

using sycl::half;
using sycl::rounding_mode;
using sycl::ext::oneapi::bfloat16;

template <class Container>
std::vector<double> values(const Container& container) {
  std::vector<double> result;
  result.reserve(container.size());
  for (std::size_t i = 0; i < container.size(); ++i) result.push_back(static_cast<double>(container[i]));
  return result;
}

using list = std::vector<double>;

template <class T>
T from_bits(int bits) {
  return sycl::bit_cast<T>(static_cast<std::uint16_t>(bits));
}

template <class T>
void expect_nearest_even() {
  const int last = sycl::bit_cast<std::uint16_t>(std::numeric_limits<T>::max());
  for (int bits = 0; bits < last; ++bits) {
    const double low = from_bits<T>(bits);
    const double high = from_bits<T>(bits + 1);
    const double middle = (low + high) / 2;
    ASSERT_LT(low, high);
    ASSERT_EQ(T(-low), -low);
    ASSERT_EQ(T(middle), bits % 2 == 0 ? low : high);
    ASSERT_EQ(T(std::nextafter(middle, low)), low);
    ASSERT_EQ(T(std::nextafter(middle, high)), high);
  }
  EXPECT_TRUE(std::isinf(T(1e300)));
  EXPECT_TRUE(std::isnan(T(std::nanf(""))));
}

TEST(NarrowFloats, EveryValueRoundsToNearestEven) {
  expect_nearest_even<half>();
  expect_nearest_even<bfloat16>();
  EXPECT_EQ(half(65519.0F), 65504);
  EXPECT_TRUE(std::isinf(half(65520.0F)));
}

TEST(NarrowFloats, MixWithOtherNumbersAsInDpcpp) {
  static_assert(std::is_same_v<decltype(half{} * 2), half> && std::is_same_v<decltype(2.0F * half{}), float>);
  static_assert(std::is_same_v<decltype(bfloat16{} * 2.0F), bfloat16>);
  using limits = std::numeric_limits<half>;
  static_assert(limits::max() == 65504 && limits::epsilon() == 0x1p-10F && limits::denorm_min() == 0x1p-24F);
  static_assert(limits::min_exponent == -13 && limits::max_exponent10 == 4 && limits::max_digits10 == 5);
  half x = 2048;
  EXPECT_EQ(x + 1, 2048);
  EXPECT_EQ(x + 1.0F, 2049);
  x /= bfloat16{4};
  EXPECT_EQ(x--, 512);
  std::stringstream text;
  text << x << " 0.25";
  text >> x;
  EXPECT_EQ(x, 511);
}

TEST(Vec, HasTheSpecifiedLayout) {
  static_assert(sizeof(sycl::float3) == 16 && alignof(sycl::float3) == 16 && alignof(sycl::double16) == 64);
  static_assert(std::is_trivial_v<sycl::half4> && std::is_standard_layout_v<sycl::int2>);
  static_assert(sizeof(sycl::marray<sycl::mchar3, 2>) == 6);
  EXPECT_EQ((sycl::uchar4{1, 2, 3, 4}.as<sycl::vec<std::uint32_t, 1>>()), 0x04030201U);
}

TEST(Vec, IsBuiltFromScalarsVecsAndSwizzles) {
  constexpr sycl::int2 pair{1, 2.5};
  EXPECT_EQ(values(sycl::int8{0, pair, pair.yx(), pair.swizzle<1>(), sycl::int2{7}}), (list{0, 1, 2, 2, 1, 2, 7, 7}));
  static_assert(std::is_same_v<decltype(sycl::vec{1.0F, 2.0F}), sycl::float2>);
  static_assert(!std::is_constructible_v<sycl::int4, int, int> && !std::is_convertible_v<int, sycl::int4>);
}

TEST(Vec, OperatorsWorkOnEachElement) {
  sycl::int4 v{1, 2, 3, 4};
  EXPECT_EQ(values(10 - v * v % 5), (list{9, 6, 6, 9}));
  EXPECT_EQ(values(v > 2), (list{0, 0, -1, -1}));
  EXPECT_EQ(values(!(v & 1) && v), (list{0, -1, 0, -1}));
  v += {0, 0, 0, 1};
  v.w() -= 1;
  v <<= v.x();
  EXPECT_EQ(values(v++), (list{2, 4, 6, 8}));
  EXPECT_EQ(values(-v), (list{-3, -5, -7, -9}));
  static_assert(std::is_same_v<decltype(sycl::half2{} < 1), sycl::short2>);
  EXPECT_EQ(static_cast<int>(sycl::vec<half, 1>{1.5F} * 2), 3);
}

TEST(Swizzles, ReadBeforeTheyWrite) {
  sycl::float4 v{1, 2, 3, 4};
  v.xyzw() = v.wzyx();
  EXPECT_EQ(values(v), (list{4, 3, 2, 1}));
  v.lo() += v.odd();
  v.hi().y() = 9;
  v.bgr().even() *= 2;
  EXPECT_EQ(values(v), (list{14, 4, 4, 9}));
  sycl::float4 other{};
  other.xy() = v.xy();
  v = v.xxyy();
  EXPECT_EQ(values(v - other), (list{0, 10, 4, 4}));
  static_assert(!std::is_assignable_v<decltype(v.xx()), float>);
}

TEST(Vec, LoadsAndStoresWholeVectorsWithoutPadding) {
  int data[] = {0, 1, 2, 3, 4, 5, 6};
  sycl::int3 v;
  v.load(1, sycl::private_ptr<const int>(data));
  v.zyx().store(0, data);
  EXPECT_EQ(std::vector<int>(data, data + 7), (std::vector<int>{5, 4, 3, 3, 4, 5, 6}));
}

TEST(Vec, ConvertsUnderEachRoundingMode) {
  const sycl::float4 real{-2.5F, -0.5F, 1.5F, 2.7F};
  EXPECT_EQ(values(real.convert<int>()), (list{-2, 0, 2, 3}));
  EXPECT_EQ(values(real.convert<int, rounding_mode::rtz>()), (list{-2, 0, 1, 2}));
  EXPECT_EQ(values(real.convert<int, rounding_mode::rte>()), (list{-2, 0, 2, 3}));
  EXPECT_EQ(values(real.convert<int, rounding_mode::rtp>()), (list{-2, 0, 2, 3}));
  EXPECT_EQ(values(real.convert<int, rounding_mode::rtn>()), (list{-3, -1, 1, 2}));
  const sycl::int4 whole{2049, -2051, 100000, std::numeric_limits<int>::min()};
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(values(whole.convert<half, rounding_mode::rtz>()), (list{2048, -2050, 65504, -65504}));
  EXPECT_EQ(values(whole.convert<half, rounding_mode::rtp>()), (list{2050, -2050, infinity, -65504}));
  const sycl::ulong2 huge{~0ULL, 1};
  EXPECT_EQ(values(huge.convert<float, rounding_mode::rtn>()), (list{0x1p64 - 0x1p40, 1}));
  EXPECT_EQ(values(sycl::double2{1e-60, -1e-60}.convert<float, rounding_mode::rtp>()), (list{0x1p-149, 0}));
}

TEST(Marray, ComparesToBoolsAndConcatenates) {
  const sycl::marray<double, 5> m{sycl::mdouble2{1, 2}, 3, sycl::mdouble2(4)};
  EXPECT_EQ(values(m / 2 + m), (list{1.5, 3, 4.5, 6, 6}));
  EXPECT_EQ(values(m >= 3), (list{0, 0, 1, 1, 1}));
  static_assert(std::is_same_v<decltype(m == m), sycl::marray<bool, 5>>);
}

TEST(MultiPtr, ConvertsOnlyWhereNothingIsLost) {
  int data[] = {1, 2, 3};
  const auto p = sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(data);
  const sycl::raw_generic_ptr<const void> erased = p + 1;
  EXPECT_EQ(static_cast<sycl::raw_generic_ptr<const int>>(erased)[1], 3);
  EXPECT_TRUE(p < p + 1 && p != nullptr && (p + 2) - p == 2);
  static_assert(!std::is_convertible_v<int*, sycl::raw_global_ptr<int>>);
  static_assert(!std::is_constructible_v<sycl::raw_global_ptr<int>, sycl::raw_global_ptr<const int>>);
}

template <class T>
auto relaxed(T& object) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::system>(object);
}

TEST(AtomicRef, LosesNoUpdateAmongThreads) {
  constexpr int rounds = 1000;
  std::vector<double> cells(2 * rounds + 1);
  double* cursor = cells.data();
  int count = 0;
  float sum = 0;
  double least = 0;
  half small = 0;
  const auto work = [&] {
    for (int i = 1; i <= rounds; ++i) {
      sycl::atomic_fetch_add(sycl::atomic<int>(sycl::global_ptr<int>(&count)), 2);
      relaxed(sum) -= 0.5F;
      relaxed(least).fetch_min(-i);
      relaxed(small) += 1;
      *relaxed(cursor)++ = 1;
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ((list{1.0 * count, sum, least, small}), (list{4 * rounds, -rounds, -rounds, 2 * rounds}));
  EXPECT_EQ(cursor, &cells.back());
  count = std::numeric_limits<int>::max();
  EXPECT_EQ(++relaxed(count), std::numeric_limits<int>::min());
}

}  // namespace
