// Each math function is as accurate as SYCL asks, in whichever version SHEAF_CPU_LEVEL lets the CPU run.
//
// SHEAF_MATH_SAMPLES sets the number of arguments, for a longer run.
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>
#include <string_view>

#include "kernels/shared_array.hpp"

namespace {

using Exact = long double;
constexpr Exact pi = 3.141592653589793238462643383279502884L;

// Of half turns. The argument is reduced exactly, and the zeros have the signs that SYCL asks for.
Exact sine(Exact x) {
  const Exact nearest = std::rint(x);
  if (x == nearest && std::isfinite(x)) return std::copysign(0.0L, x);
  return (std::fmod(nearest, 2) == 0 ? 1 : -1) * std::sin(pi * (x - nearest));
}
Exact cosine(Exact x) { return sine(0.5L - std::fabs(std::remainder(x, 2))); }

Exact root(Exact x, int n) { return n % 2 != 0 ? std::copysign(std::pow(std::fabs(x), 1.0L / n), x) : 0; }

// The name, the most error in ulp, the call and its exact value.
// clang-format off
#define FUNCTIONS(X)                                                                                               \
  SAME(X, acos, 4) SAME(X, acosh, 4) SAME(X, asin, 4) SAME(X, asinh, 4) SAME(X, atan, 5) SAME(X, atanh, 5)         \
  SAME(X, cbrt, 2) SAME(X, cos, 4) SAME(X, cosh, 4) SAME(X, erf, 16) SAME(X, erfc, 16) SAME(X, exp, 3)             \
  SAME(X, exp2, 3) SAME(X, expm1, 3) SAME(X, log, 3) SAME(X, log10, 3) SAME(X, log1p, 2) SAME(X, log2, 3)          \
  SAME(X, sin, 4) SAME(X, sinh, 4) SAME(X, sqrt, 0.5) SAME(X, tan, 5) SAME(X, tanh, 5) SAME(X, tgamma, 16)         \
  X(exp10, 3, sycl::exp10(x), std::pow(10.0L, x))                                                                  \
  X(rsqrt, 2, sycl::rsqrt(x), 1 / std::sqrt(x))                                                                    \
  X(atan2, 6, sycl::atan2(x, y), std::atan2(x, y))                                                                 \
  X(hypot, 4, sycl::hypot(x, y), std::hypot(x, y))                                                                 \
  X(pow, 16, sycl::pow(x, y), std::pow(x, y))                                                                      \
  X(pown, 16, sycl::pown(x, -7), std::pow(x, -7))                                                                  \
  X(rootn, 16, sycl::rootn(x, 5), root(x, 5))                                                                      \
  X(acospi, 5, sycl::acospi(x), std::acos(x) / pi)                                                                 \
  X(asinpi, 5, sycl::asinpi(x), std::asin(x) / pi)                                                                 \
  X(atanpi, 5, sycl::atanpi(x), std::atan(x) / pi)                                                                 \
  X(atan2pi, 6, sycl::atan2pi(x, y), std::atan2(x, y) / pi)                                                        \
  X(sinpi, 4, sycl::sinpi(x), sine(x))                                                                             \
  X(cospi, 4, sycl::cospi(x), cosine(x))                                                                           \
  X(tanpi, 6, sycl::tanpi(x), sine(x) / cosine(x))
#define SAME(X, name, ulps) X(name, ulps, sycl::name(x), std::name(x))
// clang-format on

#define NAME(name, ulps, call, exact) name,
enum class Function { FUNCTIONS(NAME) };

struct Case {
  Function function;
  const char* name;
  double ulps;
  Exact (*exact)(Exact x, Exact y);
};

#define CASE(name, ulps, call, exact) \
  {Function::name, #name, ulps, [](Exact x, [[maybe_unused]] Exact y) -> Exact { return exact; }},
const Case cases[] = {FUNCTIONS(CASE)};

template <class T>
struct Evaluate {
  void operator()(sycl::id<1> index) const {
    const T x = xs[index];
    const T y = ys[index];
    switch (function) {
#define EVALUATE(name, ulps, call, exact) \
  case Function::name: results[index] = call; break;
      FUNCTIONS(EVALUATE)
    }
  }

  Function function;
  const T* xs;
  const T* ys;
  T* results;
};

template <class T>
double error_in_ulps(T result, Exact exact) {
  using limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) && std::isnan(result) ? 0 : HUGE_VAL;
  if (std::signbit(exact) != std::signbit(result)) return HUGE_VAL;
  if (std::isinf(result) && result == static_cast<T>(exact)) return 0;
  const Exact value = std::isinf(result) ? std::copysign(std::ldexp(1.0L, limits::max_exponent), exact) : result;
  const int exponent = std::clamp(std::ilogb(exact), limits::min_exponent - 1, limits::max_exponent - 1);
  return static_cast<double>(std::fabs(value - exact) / std::ldexp(1.0L, exponent - limits::digits + 1));
}

// Special values, the bounds of exp's range, and arguments at which libmvec is known to err most.
template <class T>
std::vector<T> hard_arguments() {
  using limits = std::numeric_limits<T>;
  std::vector<T> all{
      0, 0.5, 1, 2, limits::denorm_min(), limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
  for (const T bound : {limits::denorm_min(), limits::min(), limits::max()}) {
    all.insert(all.end(), {std::log(bound), std::nextafter(std::log(bound), limits::max())});
  }
  for (const double known : {0x1.c3e73ep-1, 0x1.b014f4p+116, 0x1.559ed6p-2, 0x0.603fc563c91cfp-1022,
                             0x1.07668b2a8a31p-5, 0x1.fff3e0e3afc5ep-12, 0x1.853837973f414p-9, 0x1.8f19c8d275128p+1}) {
    all.push_back(static_cast<T>(known));
  }
  for (std::size_t index = 0, count = all.size(); index < count; ++index) all.push_back(-all[index]);
  return all;
}

// Of any magnitude, of a moderate one, or near 1.
template <class T>
T random_argument(std::mt19937_64& random) {
  using limits = std::numeric_limits<T>;
  const auto between = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
  const T sign = between(0, 1) == 0 ? 1 : -1;
  const T significand = std::uniform_real_distribution<T>(1, 2)(random);
  switch (between(0, 3)) {
    case 0:
      return sign * std::ldexp(significand, between(limits::min_exponent - limits::digits, limits::max_exponent - 1));
    case 1: return sign * std::ldexp(significand, between(-20, 10));
    case 2: return sign * std::ldexp(significand, between(-3, 1));
    default: return sign * (1 + std::ldexp(2 * significand - 3, between(-8, 0)));
  }
}

template <class T>
void check_all_functions() {
  const char* level = std::getenv("SHEAF_CPU_LEVEL");
#ifdef __x86_64__
  if (level != nullptr && std::string_view(level) == "avx512" && !__builtin_cpu_supports("avx512vl")) {
    GTEST_SKIP() << "this processor has no AVX-512";
  }
#endif
  const char* samples = std::getenv("SHEAF_MATH_SAMPLES");
  const std::size_t count = samples != nullptr ? std::stoul(samples) : 20000;
  const SharedArray<T> xs(count), ys(count), results(count);
  const std::vector<T> hard = hard_arguments<T>();
  std::mt19937_64 random(1);
  for (std::size_t index = 0; index < count; ++index) {
    const bool is_hard = index < hard.size() * hard.size();
    xs.data()[index] = is_hard ? hard[index % hard.size()] : random_argument<T>(random);
    ys.data()[index] = is_hard ? hard[index / hard.size()] : random_argument<T>(random);
  }

  for (const Case& each : cases) {
    queue().parallel_for(count, Evaluate<T>{each.function, xs.data(), ys.data(), results.data()}).wait();
    double worst = 0;
    std::size_t place = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const double error = error_in_ulps(results.data()[index], each.exact(xs.data()[index], ys.data()[index]));
      if (error <= worst) continue;
      worst = error;
      place = index;
    }
    testing::Test::RecordProperty(each.name, std::to_string(worst));
    EXPECT_LE(worst, each.ulps + 0.001) << each.name << " of " << std::hexfloat << xs.data()[place] << ", "
                                        << ys.data()[place] << " gave " << results.data()[place];
  }
}

TEST(MathAccuracy, OfFloat) { check_all_functions<float>(); }
TEST(MathAccuracy, OfDouble) { check_all_functions<double>(); }

}  // namespace
