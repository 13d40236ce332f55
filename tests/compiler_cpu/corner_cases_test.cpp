// Checks the kernels of corner_cases.cpp against known results, at each level of the processor.
#include <sys/mman.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numeric>

#include "compiler_cpu/check_output.hpp"

namespace sheaf::test {
namespace {

using testing::ElementsAre;

TEST(Addresses, AnUnsignedIndexWrapsRoundInsideAVector) {
  constexpr u64 size = u64{1} << 32;
  void* memory = mmap(nullptr, size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  u8* bytes = static_cast<u8*>(memory);
  at_each_level([&](int) {
    bytes[0] = 0;
    const Arrays arrays{nullptr, memory, ~2U};
    run_span(wrapping_index, &arrays, groups(1, 16));
    EXPECT_THAT((std::array{bytes[size - 1], bytes[0], bytes[size]}), ElementsAre(3, 4, 0));
  });
  munmap(memory, size + 4096);
}

TEST(Addresses, RestrictDoesNotHideOtherWorkItemsStores) {
  expect_output<u32>(restrict_tile, groups(1, 20), {}, 20, [](u32 i) { return i + 100; });
}

TEST(Barriers, AValueThatOneWorkItemReadsAndOverwritesIsNotShared) {
  expect_output<u32>(one_reader, groups(1, 64), {}, 1, [](u32) { return 1011; });
}

TEST(Barriers, AValueReadUnderALockIsNotShared) {
  expect_output<u32>(locked_read, groups(1, 20), {nullptr, nullptr, 1}, 22, [](u32 i) { return i < 2 ? i * 20 : 1; });
}

TEST(Barriers, WorkItemsThatLeftOnARacingFlagStayAway) {
  check_output<u32>(racing_exit, groups(1, 64), {}, 65, [](const std::vector<u32>& out) {
    for (u32 i = 0; i < 64; ++i) EXPECT_EQ(out[1 + i], i < out[0] ? 1 : 0);
  });
}

TEST(Barriers, AValueThatItsReaderOverwritesThroughAChosenPointerIsNotShared) {
  expect_output<u32>(chosen_writer, groups(1, 40), {nullptr, nullptr, 2}, 40, [](u32 i) { return i == 2 ? 64 : 34; });
}

TEST(Barriers, LocalMemoryMayChangeItsTypeAtOne) {
  expect_output<u32>(retyped_tile, groups(1, 20), {nullptr, nullptr, 7}, 20, [](u32) { return 28; });
}

TEST(Atomics, AnAdditionThatMayBeToLocalMemoryIsNotPutOff) {
  expect_output<u32>(chosen_counter, groups(1, 20), {nullptr, nullptr, 1}, 1, [](u32) { return 140; });
}

TEST(Arithmetic, IdleLanesRaiseNoTrap) {
  const std::vector<std::int64_t> in = {0, 12, 0, 5};
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  check_output<std::int64_t>(divisions, items(16), {in.data(), nullptr, 4}, 64,
                             [](const std::vector<std::int64_t>& out) { EXPECT_EQ(out[7 * 4 + 1], 2); });
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_DIVBYZERO | FE_INVALID);
}

TEST(Barriers, AKeptPointerStillReachesItsVariable) {
  std::array<u32, 20> places{};
  std::iota(places.rbegin(), places.rend(), 0);
  expect_output<u32>(kept_pointer, groups(1, 20), {places.data(), nullptr, 9}, 20, [](u32) { return 45; });
}

TEST(Lockstep, LanesMeetAgainAfterTakingALockOnBothSidesOfABranch) {
  expect_output<u32>(two_lock_sites, groups(1, 96), {}, 96, [](u32) { return 643232; });
}

TEST(Barriers, PrivateArraysMayAddUpToMoreThanAStack) {
  expect_output<u32>(large_array, groups(2, 256), {nullptr, nullptr, 4096}, 512,
                     [](u32 i) { return i % 4 * 4096 + i % 256; });
}

TEST(Barriers, ShortVectorsLastAcrossOne) {
  alignas(16) std::array<float, 80> in{};
  std::iota(in.begin(), in.end(), 0);
  expect_output<float>(short_vectors, groups(1, 20), {in.data(), nullptr, 0}, 80,
                       [&](u32 i) { return 2 * (in[i ^ 3] + static_cast<float>((i ^ 3) % 4 == i / 4 % 4)); });
}

TEST(Lockstep, ALockIsNotHeldWhileOtherLanesSpin) {
  expect_output<u32>(spin_lock, groups(1, 40), {}, 2, [](u32 i) { return i * 780; });
}

TEST(Lockstep, VolatileLocalMemoryKeepsASubGroupTogether) {
  expect_output<u32>(volatile_reduction, groups(1, 64), {}, 1, [](u32) { return 63 * 64 / 2; });
}

TEST(Lockstep, LanesMeetAgainAfterABranch) {
  expect_output<u32>(active_lanes, groups(1, 40), {}, 80, [](u32 i) {
    const u32 present = i < 64 ? ~0U : 0xffU;
    return i % 2 == 1 ? present : i / 2 % 4 == 1 ? present & 0x22222222U : 0;
  });
}

TEST(Atomics, CountsThatCollideInTheTableAllArrive) {
  std::vector<u32> bins(5000), expected(4096);
  for (u32 i = 0; i < bins.size(); ++i) expected[bins[i] = i * i % 4096] += 2;
  expect_output<u32>(histogram, items(5000), {bins.data(), nullptr, 0}, 4096, [&](u32 i) { return expected[i]; });
}

TEST(Atomics, AWorkItemSeesItsOwnAddition) {
  expect_output<u32>(own_count, items(50), {nullptr, nullptr, 50}, 100, [](u32) { return 3; });
}

TEST(Atomics, FloatingPointAdditionsRoundOneByOne) {
  std::vector<float> in(100, 1);
  in[0] = 1 << 24;
  expect_output<float>(float_sum, items(100), {in.data(), nullptr, 0}, 1, [](u32) { return 1 << 24; });
}

TEST(Atomics, LanesTakeTurnsOnLocalMemory) {
  expect_output<u32>(local_counts, groups(2, 100), {}, 4, [](u32 i) { return std::array{68, 66, 66, 198}[i]; });
}

TEST(Arithmetic, DivisionIsExactAtTheLimits) {
  const std::vector<std::int64_t> in = {0,          1,          -1,         3,          -7,          641,
                                        0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff, 0x100000001, INT64_MAX};
  const auto count = static_cast<u32>(in.size());
  std::vector<std::int64_t> expected(count * count * 4);
  const Arrays arrays{in.data(), expected.data(), count};
  run_fibers(divisions, &arrays, items(count * count));
  EXPECT_EQ(expected[(9 * count + 3) * 4 + 1], 0x55555555);
  expect_output<std::int64_t>(divisions, items(count * count), arrays, expected.size(),
                              [&](u32 i) { return expected[i]; });
}

TEST(Arithmetic, MathIsAsAccurateAsSyclAsks) {
  std::vector<float> in = {0, 1e-42F, 1e30F, std::numeric_limits<float>::infinity()};
  for (int i = 1; i < 20000; ++i) in.push_back(static_cast<float>(i) / 997);
  const auto check = [&](const std::vector<double>& out) {
    for (std::size_t i = 0; i < in.size(); ++i) {
      const double x = in[i];
      const double exact[] = {1 / std::sqrt(x), std::exp(x),    std::pow(x, 1.5),
                              std::sin(x),      std::tgamma(x), std::sqrt(x)};
      const double allowed_ulps[] = {2, 3, 16, 4, 16, 0.5};
      for (u32 f = 0; f < math_results; ++f) {
        const double got = out[i * math_results + f];
        if (std::isnan(exact[f]) ? std::isnan(got) : got == static_cast<float>(exact[f])) continue;
        const double ulp = std::ldexp(1, std::ilogb(exact[f]) - (f == 3 ? 52 : 23));
        ASSERT_LE(std::abs(got - exact[f]), allowed_ulps[f] * ulp) << "function " << f << " of " << x;
      }
    }
  };
  check_output<double>(math, items(in.size()), {in.data(), nullptr, 0}, in.size() * math_results, check);
}

TEST(AssertDeathTest, NamesTheWorkItemThatFailed) {
  const Arrays arrays{nullptr, nullptr, 87};
  at_each_level([&](int) { EXPECT_DEATH(run_span(failing_assert, &arrays, groups(3, 40)), "87.*7"); });
}

}  // namespace
}  // namespace sheaf::test
