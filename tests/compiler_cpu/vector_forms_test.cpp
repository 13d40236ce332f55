// Checks the kernels of vector_forms.cpp against known results, at each level of the processor.
#include <sys/mman.h>

#include <bit>
#include <cmath>
#include <numeric>

#include <sheaf/detail/device_math.hpp>

#include "compiler_cpu/check_output.hpp"

namespace sheaf::test {
namespace {

Arrays with_number(u32 number) { return {nullptr, nullptr, number}; }

TEST(Axes, GroupsMayLieAlongAnyOne) {
  for (const u32 width : {1, 3}) {
    expect_output<u32>(along_y, {{2, 1, 1}, {width, 37, 1}}, {}, 74, [&](u32 i) { return i * 3 + width; });
  }
  expect_output<u32>(along_z_with_barrier, {{1, 1, 1}, {1, 1, 50}, 4096}, {}, 50,
                     [](u32 i) { return (49 - i) * 10 + i; });
}

TEST(Axes, EachPointOfARangeRunsOnceWhateverTheLengthOfItsRows) {
  for (const u32 length : {1, 2, 3, 4, 5, 9, 700}) {
    for (const u32 rows : {1, 2, 3, 41, 700}) {
      const launch_shape shape{{length, rows, 2}};
      const u32 plane = length * rows;
      expect_output<u32>(by_rows, shape, {}, shape.units(),
                         [&](u32 i) { return i % length + i % plane / length * 1000 + i / plane * 1000000; });
      expect_output<u32>(by_columns, shape, {}, shape.units(),
                         [&](u32 i) { return i % plane / rows + i % rows * 1000 + i / plane * 1000000; });
    }
  }
}

TEST(Axes, ShortRowsOfAGroupNeedNotFollowEachOtherInMemory) {
  for (const u32 length : {1, 2, 3, 4}) {
    for (const u32 across : {1, 3}) {
      const u32 width = length * across;
      expect_output<u32>(group_rows, {{across, 2, 1}, {length, 21, 1}}, {}, std::size_t{width} * 42,
                         [&](u32 i) { return i % width + i / width * 1000; });
    }
  }
}

TEST(Axes, WorkItemsThatAreAlikeUpdateAVariableOnceUnlessAtomically) {
  const launch_shape shape{{1, 1, 1}, {8, 3, 1}};
  expect_output<u32>(twins, shape, {}, 3, [](u32) { return 5; });
  expect_output<u32>(counted_twins, shape, {}, 3, [](u32) { return 40; });
}

TEST(Guards, EachLaneRunsOnceWhetherAllOfItsVectorPassOrSomeOrNone) {
  std::vector<u32> in(300);
  for (u32 i = 0; i < in.size(); ++i) in[i] = i / 32 % 3 == 0 || (i / 32 % 3 == 1 && i % 5 != 0) ? i + 1 : 0;
  for (const u32 size : {64, 75}) {
    for (const u32 count : {0, 21, 203, 224}) {
      expect_output<u32>(guarded_twice, groups(4, size), {in.data(), nullptr, count}, std::size_t{4} * size,
                         [&](u32 i) { return i < count ? in[i] : 0; });
    }
  }
}

TEST(Copies, StructuresKeepTheirFieldsInOrder) {
  std::vector<u32> in(400);
  std::iota(in.begin(), in.end(), 1);
  for (const u32 size : {5, 64, 75}) {
    for (const u32 mask : {~0U, 6U}) {
      expect_output<u32>(swapped_records, groups(1, size), {in.data(), nullptr, mask}, std::size_t{8} * size,
                         [&](u32 i) {
                           const u32 me = i / 4 % size;
                           const bool swaps = me % 29 != 28, is_first = i / 4 < size;
                           if (is_first && !swaps) return 0U;
                           return in[(swaps && !is_first ? me & mask : me) * 4 + i % 4];
                         });
    }
    expect_output<u32>(turned_records, groups(1, size), {in.data(), nullptr, 0}, std::size_t{4} * size,
                       [&](u32 i) { return in[i % 4 < 2 ? i ^ 1 : i]; });
  }
}

TEST(Copies, RunsOfBytesEndWhereTheirGuardDoes) {
  std::vector<unsigned char> in(256);
  std::iota(in.begin(), in.end(), 0);
  for (const u32 size : {7, 24, 64}) {
    const u32 count = 3 * size - 5;
    expect_output<unsigned char>(narrow_sums, groups(3, size), {in.data(), nullptr, count}, std::size_t{3} * size,
                                 [&](u32 i) { return i < count ? 2 * i + 1 : 0; });
  }
}

TEST(Lockstep, NoAddedBarrierKeepsALaneFromTheShuffleThatWaitsForIt) {
  std::vector<u32> in(64 * 8);
  for (u32 i = 0; i < in.size(); ++i) in[i] = i % 8 < i / 8 % 3 ? 0 : i / 8 + 1;
  expect_output<u32>(shuffles_in_different_rounds, {{1, 1, 1}, {32, 2, 1}}, {in.data(), nullptr, 2}, 64,
                     [](u32 i) { return 2 * ((i ^ 1) + 1); });
}

TEST(Lockstep, LanesKeepTheirValuesThroughAStretchThatRunsAlongRows) {
  std::vector<u32> in(200);
  std::iota(in.begin(), in.end(), 0);
  for (const u32 length : {4, 12, 16, 48, 96}) {
    expect_output<u32>(stretch_between_shuffles, {{1, 1, 1}, {length, 96 / length, 1}}, {in.data(), nullptr, 5}, 96,
                       [](u32 i) { return (i ^ 3) + 5 * (i ^ 2) + 10; });
  }
}

TEST(Addresses, StoresLeaveTheirGapsAndIdleLanesAlone) {
  expect_output<u32>(gapped_stores, items(37), with_number(3), 160,
                     [](u32 i) { return i < 111 ? (i % 3 == 0 ? i : 0) : u32{i >= 120 && i < 133}; });
}

TEST(Atomics, AnExtremeThatChangesNothingStillGivesTheOldValue) {
  const std::vector<u32> in = {4, 2, 9, 9, 1, 12, 3};
  const std::vector<u32> expected = {12, -12U, 0, 4, 4, 9, 9, 9, 12};
  expect_output<u32>(extremes, items(7), {in.data(), nullptr, 0}, 9, [&](u32 i) { return expected[i]; });
}

TEST(Barriers, ANestOfThemSorts) {
  expect_output<u32>(nested_barriers, groups(1, 64), {}, 64, [](u32 i) { return i; });
}

TEST(AssertDeathTest, NamesTheWorkItemWhicheverAxisVectorsLieAlong) {
  const Arrays arrays = with_number(23);
  at_each_level([&](int) { EXPECT_DEATH(run_span(column_assert, &arrays, {{1, 1, 1}, {1, 40, 1}}), "0, ?23, ?0"); });
}

TEST(Barriers, TheGroupGoesOnWhenItsFirstVectorsHaveReturned) {
  for (const u32 gone : {0, 1, 40, 99}) {
    expect_output<u32>(leavers, groups(1, 100), with_number(gone), 100,
                       [&](u32 i) { return i < gone ? 0 : 100 + (i < 64 ? 7 - std::bit_width(i) : 0); });
  }
}

TEST(Waits, NoBarrierIsAddedAfterOne) {
  expect_output<u32>(late_flag, groups(1, 64), with_number(50), 65, [](u32 i) {
    return i == 0 ? 7 : i <= 32 ? 1 : 33;
  });
  expect_output<u32>(chained_flags, groups(1, 64), with_number(40), 66, [](u32) { return 1; });
}

TEST(Waits, TicketsOfNoSizeAreAWait) {
  expect_output<u32>(tickets, groups(1, 40), with_number(0), 2, [](u32 i) { return i == 0 ? 50 : 0; });
  expect_output<u32>(tickets, groups(1, 40), with_number(7), 2, [](u32 i) { return i == 0 ? 63 : 50; });
}

TEST(Waits, EachBusyWorkItemGetsAFiber) {
  for (const u32 rows : {1, 2}) {
    for (const u32 busy : {0, 1, 35, 40}) {
      expect_output<u32>(leader_waits, {{1, 1, 1}, {40, rows, 1}}, with_number(busy), std::size_t{40} * rows,
                         [&](u32 i) { return i % 40 < busy ? i % 40 + 1 : 0; });
    }
  }
}

TEST(Arithmetic, HalvesRoundAsInTheHeaders) {
  std::vector<std::uint16_t> in(1 << 16);
  std::iota(in.begin(), in.end(), 0);
  std::erase_if(in, [](std::uint16_t bits) { return (bits & 0x7fff) > 0x7c00 && bits != 0x7e00; });
  expect_output<std::uint16_t>(halves, items(in.size()), {in.data(), nullptr, 0}, in.size(), [&](u32 i) {
    return __sheaf_float_to_half(__sheaf_half_to_float(in[i]) * 1.00048828125F);
  });
}

TEST(Arithmetic, ACommonDivisorIsExactAroundItsMultiples) {
  for (const u32 divisor : {1U, 3U, 49U, 641U, 65537U, 0x7fffffffU, 0x80000000U, 0xfffffff9U}) {
    std::vector<u32> in;
    for (const u32 near : {0U, divisor, ~0U / divisor * divisor, 0x7fffffffU / divisor * divisor, -divisor}) {
      in.insert(in.end(), {near - 1, near, near + 1});
    }
    expect_output<u32>(common_divisor, items(in.size()), {in.data(), nullptr, divisor}, 2 * in.size(), [&](u32 i) {
      return i % 2 == 0 ? in[i / 2] / divisor
                        : static_cast<u32>(static_cast<int>(in[i / 2]) / static_cast<int>(divisor));
    });
  }
}

TEST(Arithmetic, SoIsADivisorOfEachLanesOwn) {
  std::vector<u32> in;
  for (const u32 limit : {1U << 22, (1U << 23) - 2, 1U << 24, 1U << 25, 0x7ffffffeU, -3U}) {
    for (u32 divisor = 1; divisor < 8000; divisor += divisor / 64 + 1) {
      const u32 multiple = limit / divisor * divisor;
      in.insert(in.end(), {multiple - 1, divisor, multiple, divisor, multiple + 1, divisor, multiple - 1, multiple});
    }
  }
  expect_output<u32>(own_divisor, items(in.size() / 2), {in.data(), nullptr, 0}, in.size(), [&](u32 i) {
    return i % 2 == 0 ? in[i] / in[i + 1] : static_cast<u32>(static_cast<int>(in[i - 1]) % static_cast<int>(in[i]));
  });
}

TEST(Arithmetic, BesselFunctionsNeedNoFibers) {
  expect_output<double>(bessel, groups(1, 20), {}, 20, [](u32 i) { return j0(i) + jn(2, i); });
}

TEST(Addresses, NarrowGathersStayInTheirPages) {
  constexpr std::size_t page = 4096, size = 12;
  auto* pages = static_cast<u8*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  u8* table = pages + page - size;
  std::iota(table, table + size, 120);
  expect_output<u32>(narrow_tables, groups(1, 32), {table, nullptr, size}, 32, [&](u32 i) {
    const u32 place = (i ^ 1) * 7 % size, pair = table[place & ~1] | table[place | 1] << 8;
    return table[place] + (pair << 8) + ((table[place & ~3] ^ table[place | 3]) << 24);
  });
  munmap(pages, 2 * page);
}

TEST(Addresses, AStoreToAPrivateArrayLeavesIdleLanesAlone) {
  expect_output<u32>(partial_updates, groups(1, 40), with_number(21), 40,
                     [](u32 i) { return (i + 20) % 3 == 0 ? 100 : 20; });
}

TEST(Loops, TwoVectorsAtOnceHaveARemainder) {
  expect_output<u32>(long_recurrence, items(150), with_number(9), 150, [](u32 state) {
    for (int round = 0; round < 9; ++round) state = state * state * 5 + 1;
    return state;
  });
}

TEST(Loops, AWorkItemsOwnLoopGetsVectorMath) {
  std::vector<float> in(5 * 75 + 2);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i % 7);
  check_output<float>(chunk_of_exponentials, items(5), {in.data(), nullptr, 75}, in.size() - 2,
                      [&](const std::vector<float>& out) {
                        for (std::size_t i = 0; i < out.size(); ++i)
                          EXPECT_FLOAT_EQ(out[i], std::exp2(in[i]) + in[i + 1] + in[i + 2]);
                      });
}

}  // namespace
}  // namespace sheaf::test
