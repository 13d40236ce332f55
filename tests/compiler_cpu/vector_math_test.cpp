// Checks the math functions of vector_math.cpp and fast_math.cpp against the host's, at each level of the processor.
#include <cmath>
#include <limits>
#include <random>
#include <span>

#include "compiler_cpu/check_output.hpp"

namespace sheaf::test {
namespace {

template <class Real>
void expect_close(Real got, long double exact, double ulps) {
  const auto rounded = static_cast<Real>(exact);
  const long double ulp =
      std::max<long double>(std::abs(exact) * std::numeric_limits<Real>::epsilon(), std::numeric_limits<Real>::min());
  EXPECT_TRUE(got == rounded || std::abs(got - exact) <= ulps * ulp) << got << " for " << exact;
}

TEST(Powers, AreAccurateAndHaveTheirSpecialValues) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> in;
  // Whole vectors of usual arguments come first, among them zeros, and results that overflow or underflow.
  for (int i = 0; i < 6400; ++i) {
    in.push_back(i % 37 == 0 ? 0 : std::ldexp(1 + static_cast<float>(i) / 6397, i % 9 == 0 ? i % 250 - 125 : -1));
    in.push_back(static_cast<float>(i % 41 - 20) * (i % 7 == 0 ? 9.7F : 0.13F));
  }
  const std::size_t usual = in.size() / 2;
  for (const float x : {-0.F, -2.F, 1.F, 1e-42F, infinity, -infinity, std::nanf("")}) {
    for (const float y : {0.F, 3.F, -3.F, 0.5F, infinity, -infinity, std::nanf("")}) in.insert(in.end(), {x, y});
  }
  for (const bool is_quick : {false, true}) {
    const std::size_t count = is_quick ? usual : in.size() / 2;
    check_output<float>(
        powers, items(count), {in.data(), nullptr, is_quick}, count, [&](const std::vector<float>& out) {
          for (std::size_t i = 0; i < count && !testing::Test::HasFailure(); ++i) {
            const double exact = std::pow(double{in[2 * i]}, double{in[2 * i + 1]});
            if (std::isnan(exact) ? std::isnan(out[i]) : is_quick && !std::isnormal(static_cast<float>(exact)))
              continue;
            expect_close(out[i], exact, is_quick ? 4 + 3 * std::abs(std::log2(exact)) : 1);
          }
        });
  }
}

template <class Real>
void check_approximations(const kernel_record& kernel) {
  std::vector<Real> in;
  for (int i = 1; i < 4000; ++i) in.push_back(std::ldexp(static_cast<Real>(i) / 977, i % 60 - 40));
  const auto check = [&](const std::vector<Real>& out) {
    for (std::size_t i = 0; i < in.size() && !testing::Test::HasFailure(); ++i) {
      const long double x = in[i];
      const long double exact[] = {3 / x, 0.5, std::sqrt(x), 5 / std::sqrt(x + 1), std::exp2(x), std::exp2(-x)};
      for (u32 f = 0; f < (sizeof(Real) == 4 ? approximations : 4); ++f) {
        expect_close(out[i * approximations + f], exact[f], 3);
      }
    }
  };
  check_output<Real>(kernel, items(in.size()), {in.data(), nullptr, 1}, in.size() * approximations, check);
}

TEST(Arithmetic, FastFormsAreCloseToExact) {
  check_approximations<float>(approximate_floats);
  check_approximations<double>(approximate_doubles);
}

TEST(Arithmetic, FastExponentialsOfTinyArgumentsAreOne) {
  const std::vector<float> in(16, 1e-10F);
  check_output<float>(
      approximate_floats, items(16), {in.data(), nullptr, 1}, std::size_t{16} * approximations,
      [](const std::vector<float>& out) { EXPECT_THAT(std::span(out).subspan(4, 2), testing::Each(1)); });
}

TEST(Arithmetic, FastExponentialsOfHugeArgumentsAreInfinityAndZero) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float x : {200.5F, 1e30F, infinity}) {
    const std::vector<float> in(16, x);
    check_output<float>(approximate_floats, items(16), {in.data(), nullptr, 1}, std::size_t{16} * approximations,
                        [&](const std::vector<float>& out) {
                          EXPECT_THAT(std::span(out).subspan(4, 2), testing::ElementsAre(infinity, 0));
                        });
  }
}

TEST(Arithmetic, SinesAreAccurateNearTheirZerosAndFarOut) {
  std::vector<float> in = {-0.0F, 1e-40F};
  for (int i = -25000; i < 25000; ++i)
    in.insert(in.end(), {static_cast<float>(i * M_PI_2), static_cast<float>(i) / 977});
  in.insert(in.end(), {1e9F, -3e38F});
  check_output<float>(sines, items(in.size()), {in.data(), nullptr, 0}, 2 * in.size(),
                      [&](const std::vector<float>& out) {
                        EXPECT_TRUE(std::signbit(out[0]));
                        for (std::size_t i = 0; i < in.size() && !testing::Test::HasFailure(); ++i) {
                          expect_close(out[2 * i], std::sin(double{in[i]}), 2);
                          expect_close(out[2 * i + 1], std::cos(double{in[i]}), 2);
                        }
                      });
}

// Has `check` look at each argument, and what the kernel gives for it.
template <class Real, class Check>
void check_each(const kernel_record& kernel, const std::vector<Real>& in, u32 arguments, u32 results, Check check) {
  const std::size_t count = in.size() / arguments;
  check_output<Real>(kernel, items(count), {in.data(), nullptr, 0}, count * results, [&](const std::vector<Real>& out) {
    for (std::size_t i = 0; i < count && !testing::Test::HasFailure(); ++i)
      check(&in[i * arguments], &out[i * results]);
  });
}

TEST(Powers, OfDoublesAreWithinAnUlp) {
  std::mt19937_64 random(1);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  std::vector<double> in;
  for (const auto [binades, power] : {std::pair(1, 36), {25, 36}, {1000, 1}, {40, 100}}) {
    for (int i = 0; i < 20000; ++i)
      in.insert(in.end(), {std::exp2(between(-binades, binades)), between(-power, power)});
  }
  check_each(double_powers, in, 2, 1, [](const double* given, const double* result) {
    expect_close(*result, std::pow(static_cast<long double>(given[0]), given[1]), 1);
  });
}

TEST(Powers, ThatADoubleHoldsAreExact) {
  std::vector<double> in;
  for (int base = 1; base < 3000; ++base) {
    for (int power = 0; power < 36 && std::pow(base, power) < 0x1p53; ++power) {
      in.insert(in.end(), {1.0 * base, 1.0 * power, base / 1024.0, 1.0 * power});
    }
    in.insert(in.end(), {1.0 * base * base, 0.5});
  }
  check_each(double_powers, in, 2, 1, [](const double* given, const double* result) {
    EXPECT_EQ(*result, std::pow(given[0], given[1])) << given[0] << " ^ " << given[1];
  });
}

TEST(Arithmetic, SinesOfDoublesAreAccurateNearTheirZerosAndFarOut) {
  std::vector<double> in = {0, 1e-310};
  for (int i = -25000; i < 25000; ++i) in.insert(in.end(), {i * M_PI_2, i * 26'000 * M_PI_2, i / 977.0});
  in.insert(in.end(), {1e10, -1e300});
  check_each(double_sines, in, 1, 2, [](const double* x, const double* results) {
    expect_close(results[0], std::sin(static_cast<long double>(*x)), 2);
    expect_close(results[1], std::cos(static_cast<long double>(*x)), 2);
  });
}

template <class Real>
void check_fast_functions(const kernel_record& kernel) {
  std::vector<Real> in = {0, std::numeric_limits<Real>::denorm_min(), std::numeric_limits<Real>::infinity()};
  for (int i = 1; i < 40000; ++i) in.push_back(std::ldexp(static_cast<Real>(i) / 9773, i % 50 - 42));
  check_each(kernel, in, 1, 3, [](const Real* given, const Real* results) {
    const long double x = *given;
    expect_close(results[0], std::tanh(-x), 3);
    expect_close(results[1], 3 / (x * std::sqrt(x)), 10);
    expect_close(results[2], 5 / std::pow(x + x, 1.5L), 10);
  });
}

TEST(Arithmetic, FastTanhAndCubedRootsKeepZeroAndInfinity) {
  check_fast_functions<float>(fast_floats);
  check_fast_functions<double>(fast_doubles);
}

}  // namespace
}  // namespace sheaf::test
