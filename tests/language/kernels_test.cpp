// The language inside kernels, on the default device: built-ins, atomics, streams and specialization constants.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

// What `kernel` returns when a device runs it.
template <class Result, class Kernel>
Result on_device(const Kernel& kernel) {
  sycl::queue queue;
  auto* out = sycl::malloc_shared<Result>(1, queue);
  queue.single_task([=] { *out = kernel(); }).wait_and_throw();
  const Result result = *out;
  sycl::free(out, queue);
  return result;
}

template <class T>
auto all_math(T x) {
  T second{};
  int whole = 0;
  // clang-format off
  return std::array<T, 58>{
      sycl::acos(x), sycl::acosh(x + 1), sycl::acospi(x), sycl::asin(x), sycl::asinh(x), sycl::asinpi(x), sycl::atan(x),
      sycl::atan2(x, 2), sycl::atanh(x), sycl::cbrt(x), sycl::ceil(x), sycl::copysign(x, -1), sycl::cos(x),
      sycl::cosh(x), sycl::cospi(x), sycl::erf(x), sycl::erfc(x), sycl::exp(x), sycl::exp2(x), sycl::exp10(x),
      sycl::expm1(x), sycl::fdim(2, x), sycl::floor(-x), sycl::fma(x, x, x), sycl::fmax(x, 1), sycl::fmod(9, x),
      sycl::fract(x * 9, &second), sycl::frexp(x, &whole), sycl::hypot(x, 2), T(sycl::ilogb(x)), sycl::ldexp(x, 5),
      sycl::lgamma(x), sycl::lgamma_r(-x, &whole), sycl::log(x), sycl::log2(x), sycl::log10(x), sycl::log1p(x),
      sycl::logb(x), sycl::modf(x * 9, &second), sycl::nextafter(x, 1), sycl::pow(x, x), sycl::pown(x, -3),
      sycl::powr(x, x), sycl::remainder(9, x), sycl::remquo(9, x, &whole), sycl::rint(x * 9), sycl::rootn(x, 5),
      sycl::round(x * 9), sycl::rsqrt(x), sycl::sin(x), sycl::sincos(x, &second), sycl::sinh(x), sycl::sinpi(x),
      sycl::sqrt(x), sycl::tan(x), sycl::tanh(x), sycl::tanpi(x), sycl::tgamma(x)};
  // clang-format on
}

template <class T>
void expect_math_as_on_the_host() {
  const T x = 0.34375F;
  const auto expected = all_math(x);
  const auto got = on_device<decltype(all_math(x))>([x] { return all_math(x); });
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double ulps = sizeof(T) == 2 ? 1 : 16;
    EXPECT_NEAR(got[i], expected[i], ulps * std::numeric_limits<T>::epsilon() * std::fabs(expected[i])) << i;
  }
}

TEST(InKernels, MathAgreesWithTheHost) {
  expect_math_as_on_the_host<sycl::half>();
  expect_math_as_on_the_host<float>();
  expect_math_as_on_the_host<double>();
}

TEST(InKernels, VecsConvertAndMultiply) {
  const sycl::float4 v{1.5F, 2049, -3, 4};
  const long big = 1L << 62;
  const auto got = on_device<sycl::long4>([=] {
    const auto rounded = v.convert<sycl::half, sycl::rounding_mode::rtp>();
    const sycl::ext::oneapi::bfloat16 coarse = v.y();
    return sycl::long4{(rounded.lo() * 2).convert<long>(), coarse, sycl::mul_hi(big, -big)};
  });
  EXPECT_TRUE(sycl::all(got == sycl::long4{3, 4100, 2048, -(1L << 60)}));
}

template <class T>
using device_atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

TEST(InKernels, AtomicsLoseNoUpdate) {
  struct totals {
    double sum;
    float least;
    unsigned bits;
  };
  sycl::queue queue;
  auto* all = sycl::malloc_shared<totals>(1, queue);
  *all = {};
  queue.parallel_for(2000, [=](auto& item) {
    const int i = item;
    device_atomic<double>{all->sum} += i;
    device_atomic<float>{all->least}.fetch_min(static_cast<float>(-i));
    device_atomic<unsigned>{all->bits} |= 1U << i % 31;
  });
  queue.wait_and_throw();
  EXPECT_EQ(all->sum, 1999000);
  EXPECT_EQ(all->least, -1999);
  EXPECT_EQ(all->bits, 0x7fffffffU);
  sycl::free(all, queue);
}

template <class CommandGroup>
std::vector<std::string> printed_lines(const CommandGroup& command_group) {
  sycl::queue queue;
  testing::internal::CaptureStdout();
  queue.submit(command_group).wait_and_throw();
  std::istringstream text(testing::internal::GetCapturedStdout());
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

TEST(Stream, KeepsEachWorkItemsLineWhole) {
  const auto lines = printed_lines([](sycl::handler& h) {
    const sycl::stream out(4096, 64, h);
    h.parallel_for(sycl::nd_range<1>{64, 32}, [=](sycl::nd_item<1> item) [[sycl::reqd_work_group_size(32)]] {
      out << sycl::hex << item.get_global_id(0);
      sycl::group_barrier(item.get_group());
      const sycl::stream copy = out;  // NOLINT(performance-unnecessary-copy-initialization)
      copy << " and " << item.get_global_id(0) << '\n';
    });
  });
  std::vector<std::string> expected;
  for (int i = 0; i < 64; ++i) {
    std::ostringstream line;
    line << std::hex << i << " and " << i;
    expected.push_back(line.str());
  }
  EXPECT_THAT(lines, testing::UnorderedElementsAreArray(expected));
}

TEST(Stream, FormatsNumbersAndLeavesTextAlone) {
  const auto lines = printed_lines([](sycl::handler& h) {
    const sycl::stream out(16, 16, h);
    h.single_task([=] {
      out << "100%s " << std::numeric_limits<long>::min() << sycl::setw(4) << 7U << ' ' << sycl::half{0.5F}
          << sycl::endl;
      out << sycl::fixed << sycl::setprecision(1) << sycl::showpos << sycl::float2{1, -2} << sycl::endl;
      for (int i = 0; i < 200; ++i) out << 1.0;
      out << sycl::endl;
      sycl::ext::oneapi::experimental::printf("%d %.2f\n", 3, sycl::half{0.25F});
    });
  });
  std::string long_line;
  for (int i = 0; i < 200; ++i) long_line += "+1.0";
  EXPECT_THAT(lines, testing::ElementsAre("100%s -9223372036854775808   7 0.5", "{+1.0, -2.0}", long_line, "3 0.25"));
}

constexpr sycl::specialization_id<int> scale{3};
constexpr sycl::specialization_id<sycl::float2> offset{1, 2};
namespace other {
constexpr sycl::specialization_id<int> scale{5};
}

static_assert(std::is_same_v<decltype(sycl::buffer{static_cast<int*>(nullptr), {1}}), sycl::buffer<int, 1>>);
static_assert(!std::is_move_constructible_v<sycl::specialization_id<int>>);

template <int Which>
constexpr sycl::specialization_id<int> numbered{0};

TEST(SpecializationConstants, DifferByTheirTemplateArguments) {
  const auto lines = printed_lines([](sycl::handler& h) {
    const sycl::stream out(64, 64, h);
    h.set_specialization_constant<numbered<1>>(1);
    h.set_specialization_constant<numbered<2>>(2);
    h.single_task([=](sycl::kernel_handler values) {
      out << values.get_specialization_constant<numbered<1>>() << values.get_specialization_constant<numbered<2>>()
          << values.get_specialization_constant<numbered<3>>();
    });
  });
  EXPECT_THAT(lines, testing::ElementsAre("120"));
}

TEST(SpecializationConstants, HaveTheirSetValueOrElseTheirDefault) {
  const auto lines = printed_lines([](sycl::handler& h) {
    const sycl::stream out(64, 64, h);
    h.set_specialization_constant<scale>(6);
    h.set_specialization_constant<offset>({3, 4});
    h.set_specialization_constant<scale>(h.get_specialization_constant<scale>() + 1);
    h.single_task([=](sycl::kernel_handler values) {
      out << values.get_specialization_constant<scale>() << values.get_specialization_constant<offset>()
          << values.get_specialization_constant<other::scale>();
    });
  });
  EXPECT_THAT(lines, testing::ElementsAre("7{3, 4}5"));
}

}  // namespace
