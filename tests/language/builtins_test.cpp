// The built-in functions on the host, against long double and 128-bit references.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>

#include <sycl/aliases.hpp>
#include <sycl/builtins.hpp>

namespace {

using sycl::half;
using exact = long double;

constexpr exact pi = 3.141592653589793238462643383279502884L;
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
exact ulps(T value, exact reference) {
  using limits = std::numeric_limits<T>;
  const int exponent = std::max(reference == 0 ? 0 : std::ilogb(reference), limits::min_exponent - 1);
  return std::fabs(value - reference) / std::ldexp(1.0L, exponent - (limits::digits - 1));
}

template <class T>
void expect_specified_accuracy() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int i = 0; i < 20000; ++i) {
    const auto x = static_cast<T>(unit(random));
    const auto wide = static_cast<T>(std::exp2(unit(random) * (std::numeric_limits<T>::max_exponent - 2)));
    const T turns = x * 100;
    const exact near_zero = std::remainder(exact{turns}, 1);
    const exact sign = std::lrint(turns - near_zero) % 2 == 0 ? 1 : -1;
    const exact sine = sign * std::sin(pi * near_zero);
    const exact cosine = sign * std::sin(pi * (0.5L - std::fabs(near_zero)));
    ASSERT_LE(ulps(sycl::sinpi(turns), sine), 4) << turns;
    ASSERT_LE(ulps(sycl::cospi(turns), cosine), 4) << turns;
    ASSERT_LE(cosine == 0 ? 0 : ulps(sycl::tanpi(turns), sine / cosine), 6) << turns;
    ASSERT_LE(ulps(sycl::acospi(x), std::acos(exact{x}) / pi), 5) << x;
    ASSERT_LE(ulps(sycl::atan2pi(x, turns), std::atan2(exact{x}, exact{turns}) / pi), 6) << x;
    ASSERT_LE(ulps(sycl::exp10(x * 30), std::pow(10.0L, x * 30)), 3) << x;
    ASSERT_LE(ulps(sycl::rsqrt(wide), 1 / std::sqrt(exact{wide})), 2) << wide;
    ASSERT_LE(ulps(sycl::rootn(-wide, 3), -std::cbrt(exact{wide})), 16) << wide;
    ASSERT_LE(ulps(sycl::pown(turns, -5), std::pow(exact{turns}, -5)), 16) << turns;
  }
}

TEST(Math, WhatLibmLacksIsWithinTheSpecifiedAccuracy) {
  expect_specified_accuracy<float>();
  expect_specified_accuracy<double>();
}

TEST(Math, EdgeCasesAreTheSpecifiedOnes) {
  EXPECT_TRUE(std::signbit(sycl::sinpi(-3.0F)) && !std::signbit(sycl::cospi(1.5F)));
  EXPECT_EQ(sycl::tanpi(1.5F), -infinity);
  EXPECT_TRUE(std::isnan(sycl::powr(0.0F, 0.0F)) && std::isnan(sycl::powr(-1.0, 2.0)) &&
              std::isnan(sycl::rootn(-4.0, 2)));
  EXPECT_EQ(sycl::rootn(-0.0F, -3), -infinity);
  EXPECT_EQ(sycl::pown(-1.0F, (1 << 24) + 1), -1);
  EXPECT_EQ(sycl::maxmag(-3.0, 2.0), -3);
  EXPECT_EQ(sycl::nextafter(half{1}, half{2}), 1 + 0x1p-10F);
  EXPECT_EQ(sycl::fma(half{3}, half{683}, half{0x1p-24F}), 2050);  // Through float, 2049 would tie and round down.
  EXPECT_TRUE(sycl::isnan(sycl::nan(5U)) && !sycl::isnormal(half{0x1p-20F}));
}

TEST(Math, SecondResultsGoThroughPointers) {
  sycl::float2 whole;
  const sycl::float2 part = sycl::fract(sycl::float2{-1e-20F, 2.25F}, sycl::private_ptr<sycl::float2>(&whole));
  EXPECT_TRUE(sycl::all(part == sycl::float2{0x1.fffffep-1F, 0.25F} && whole == sycl::float2{-1, 2}));
  int second = 0;
  EXPECT_EQ(sycl::remquo(-1001.0, 10.0, &second), -1);
  EXPECT_EQ(second, -100);
  EXPECT_EQ(sycl::frexp(half{48}, &second), 0.75);
  EXPECT_EQ(second, 6);
  EXPECT_DOUBLE_EQ(sycl::lgamma_r(-0.5, &second), std::log(2 * std::sqrt(M_PI)));
  EXPECT_EQ(second, -1);
}

template <class T>
void expect_exact_integers() {
  using limits = std::numeric_limits<T>;
  using wide = std::conditional_t<limits::is_signed, __int128_t, __uint128_t>;
  const auto saturate = [](auto value) {
    return static_cast<T>(std::clamp<decltype(value)>(value, limits::min(), limits::max()));
  };
  const T samples[] = {limits::min(), T(limits::min() + 1), T(-1), 0, 1, 2, 11, T(limits::max() / 2), limits::max()};
  for (const T x : samples) {
    for (const T y : samples) {
      ASSERT_EQ(sycl::add_sat(x, y), saturate(__int128_t{x} + y));
      ASSERT_EQ(sycl::sub_sat(x, y), saturate(__int128_t{x} - y));
      ASSERT_EQ(sycl::hadd(x, y), T((wide{x} + y) >> 1));
      ASSERT_EQ(sycl::rhadd(x, y), T((wide{x} + y + 1) >> 1));
      ASSERT_EQ(sycl::mul_hi(x, y), T(wide{x} * y >> 8 * sizeof(T)));
      for (const T z : samples) ASSERT_EQ(sycl::mad_sat(x, y, z), saturate(wide{x} * y + z));
    }
  }
}

TEST(Integers, SaturateAndHalveWithoutOverflow) {
  expect_exact_integers<std::int8_t>();
  expect_exact_integers<std::uint16_t>();
  expect_exact_integers<std::int64_t>();
  expect_exact_integers<std::uint64_t>();
}

TEST(Integers, CountBitsInTheirOwnWidth) {
  EXPECT_EQ(sycl::clz(std::int16_t{1}), 15);
  EXPECT_EQ(sycl::ctz(std::uint8_t{0}), 8);
  EXPECT_EQ(sycl::popcount(std::int8_t{-1}), 8);
  EXPECT_EQ(sycl::rotate(std::int8_t{-127}, std::int8_t{9}), 3);
  EXPECT_EQ(sycl::upsample(std::int8_t{-1}, std::uint8_t{2}), -254);
}

TEST(Builtins, TakeVecsSwizzlesAndMarrays) {
  const sycl::float4 v{1, 4, 9, 16};
  EXPECT_TRUE(sycl::all(sycl::sqrt(v.hi()) == sycl::float2{3, 4}));
  EXPECT_TRUE(sycl::all(sycl::clamp(v, 2, 10) == sycl::float4{2, 4, 9, 10}));
  EXPECT_TRUE(sycl::all(sycl::ldexp(sycl::mhalf2{1, 3}, sycl::mint2{2, -1}) == sycl::mhalf2{4, 1.5}));
  EXPECT_TRUE(sycl::all(sycl::select(v, -v, sycl::isless(v, 5)) == sycl::float4{-1, -4, 9, 16}));
  EXPECT_FALSE(sycl::any(sycl::int2{1, 2}));
  EXPECT_EQ(sycl::dot(v.lo(), v.hi()), 73);
  EXPECT_EQ(sycl::distance(sycl::mdouble2{1, 1}, sycl::mdouble2{4, 5}), 5);
  EXPECT_EQ(sycl::length(sycl::half2{300, 400}), 500);
  EXPECT_TRUE(
      sycl::all(sycl::cross(sycl::float3{1, 0, 0}, sycl::normalize(sycl::float3{0, 2, 0})) == sycl::float3{0, 0, 1}));
}

template <class T>
struct Proxy {
  operator T() const { return value; }
  T value;
};

TEST(Builtins, TakeProxiesAndTheSpecifiedTemplateArguments) {
  static_assert(std::is_same_v<decltype(sycl::sqrt(Proxy<sycl::half>{})), sycl::half>);
  static_assert(std::is_same_v<decltype(sycl::nan(Proxy<std::uint16_t>{})), sycl::half>);
  EXPECT_EQ(sycl::sqrt(Proxy<sycl::half>{9}), 3);
  struct Counter {
    operator float() { return ++count; }
    float count;
  };
  EXPECT_EQ(sycl::sqrt(Counter{3}), 2);
  int exponent = 0;
  EXPECT_EQ(sycl::frexp<int*>(12.0F, &exponent), 0.75F);
  EXPECT_EQ(exponent, 4);
  EXPECT_TRUE(sycl::all(sycl::step<sycl::float2>(1, {0, 2}) == sycl::float2{0, 1}));
  EXPECT_EQ(sycl::smoothstep(sycl::half{0.3991507F}, sycl::half{0.7130366F}, sycl::half{0.4567896F}), 0.0888671875F);
}

TEST(Builtins, AreNotAmbiguousBesideTheStandardLibrary) {
  using namespace std;
  using namespace sycl;
  enum { two = 2 };
  EXPECT_EQ(sqrt(4) + sqrt(4.0F) + sqrt(half{4}) + pow(2.0F, 2) + ldexp(1.0F, 1U) + fma(1.0F, 2, 3.0), 17);
  EXPECT_EQ(min(1, 2) + max(1U, 2L) + abs(-1) + abs(-1.0F) + sycl::min(3, two) + sycl::max<int>(2L, 1), 9);
  EXPECT_TRUE(all(min(int2{1, 4}, int2{3, 2}) == int2{1, 2}) && !isnan(1.0) && isless(1.0F, 2.0));
  static_assert(is_same_v<decltype(sycl::pow(1.0F, 2)), float>);
  static_assert(is_same_v<decltype(native::sqrt(4)), float>);
}

}  // namespace
