// Splitting a device's multiprocessors, and the contexts and streams that own some of them.
#include <array>
#include <bitset>

#include "api_fixture.hpp"

namespace {

class ExecutionContexts : public ApiTest {
 protected:
  static hipDevResource whole_device() {
    return RESULT(hipDevResource, hipDeviceGetDevResource(0, out, hipDevResourceTypeSm));
  }
  static unsigned units_of(hipStream_t asked) {
    return RESULT(hipDevResource, hipStreamGetDevResource(asked, out, hipDevResourceTypeSm)).sm.smCount;
  }
  static unsigned units_of(hipExecutionCtx_t asked) {
    return RESULT(hipDevResource, hipExecutionCtxGetDevResource(asked, out, hipDevResourceTypeSm)).sm.smCount;
  }
};

TEST_F(ExecutionContexts, SplitsAreDisjointAndCombineOnlyWithThemselves) {
  hipDevResource whole{};
  std::array<hipDevResource, 2> parts{};
  hipDevResource again{};
  hipDevResourceDesc_t description = nullptr;
  unsigned count = 1;
  OK(hipDeviceGetDevResource(0, &whole, hipDevResourceTypeSm));
  FAILS(InvalidResourceType, hipDeviceGetDevResource(0, &again, hipDevResourceTypeWorkqueue));
  FAILS(InvalidResourceConfiguration,
        hipDevSmResourceSplitByCount(&again, &count, &whole, nullptr, 0, whole.sm.smCount + 1));
  count = 1;
  OK(hipDevSmResourceSplitByCount(&parts[0], &count, &whole, &parts[1], 0, 1));
  EXPECT_EQ(parts[0].sm.smCount, whole.sm.smCoscheduledAlignment);
  EXPECT_EQ(parts[0].sm.smCount + parts[1].sm.smCount, whole.sm.smCount);
  if (parts[1].type == hipDevResourceTypeInvalid) GTEST_SKIP() << "the device has one part";
  OK(hipDevResourceGenerateDesc(&description, parts.data(), 2));
  OK(hipDevSmResourceSplitByCount(&again, &count, &whole, &parts[1], 0, 1));
  FAILS(InvalidResourceConfiguration, hipDevResourceGenerateDesc(&description, parts.data(), 2));
  parts[1] = parts[0];
  FAILS(InvalidResourceConfiguration, hipDevResourceGenerateDesc(&description, parts.data(), 2));
}

TEST_F(ExecutionContexts, AGroupWithNoSizeGetsWhatIsLeft) {
  const hipDevResource whole = whole_device();
  const unsigned unit = whole.sm.smCoscheduledAlignment;
  std::array<hipDevResource, 2> parts{};
  std::array<hipDevSmResourceGroupParams, 2> sizes{};
  hipDevResource remainder{};
  sizes[0].smCount = whole.sm.smCount + unit;
  FAILS(InvalidResourceConfiguration, hipDevSmResourceSplit(parts.data(), 1, &whole, nullptr, 0, sizes.data()));
  FAILS(InvalidValue, hipDevSmResourceSplit(parts.data(), 1, &whole, nullptr, 0, nullptr));
  if (whole.sm.smCount < 2 * unit) GTEST_SKIP() << "the device has one part";

  sizes[0].smCount = unit;
  OK(hipDevSmResourceSplit(parts.data(), 2, &whole, &remainder, 0, sizes.data()));
  EXPECT_EQ(parts[0].sm.smCount, unit);
  EXPECT_GE(parts[1].sm.smCount, unit);
  EXPECT_EQ(parts[1].sm.smCount, sizes[1].smCount);
  EXPECT_EQ(unit + parts[1].sm.smCount + remainder.sm.smCount, whole.sm.smCount);
}

TEST_F(ExecutionContexts, AContextAndItsStreamsKnowTheirPart) {
  using Id = unsigned long long;
  const hipDevResource whole = whole_device();
  unsigned count = 1;
  auto part = RESULT(hipDevResource, hipDevSmResourceSplitByCount(out, &count, &whole, nullptr, 0, 1));
  hipDevResourceDesc_t description = RESULT(hipDevResourceDesc_t, hipDevResourceGenerateDesc(out, &part, 1));
  hipExecutionCtx_t primary = RESULT(hipExecutionCtx_t, hipDeviceGetExecutionCtx(out, 0));
  hipExecutionCtx_t green = RESULT(hipExecutionCtx_t, hipGreenCtxCreate(out, description, 0, 0));
  hipStream_t confined = RESULT(hipStream_t, hipExecutionCtxStreamCreate(out, green, 0, 0));
  EXPECT_EQ(units_of(primary), whole.sm.smCount);
  EXPECT_EQ(units_of(stream), whole.sm.smCount);
  EXPECT_EQ(units_of(green), part.sm.smCount);
  EXPECT_EQ(units_of(confined), part.sm.smCount);
  EXPECT_EQ(RESULT(int, hipExecutionCtxGetDevice(out, green)), 0);
  EXPECT_NE(RESULT(Id, hipExecutionCtxGetId(green, out)), RESULT(Id, hipExecutionCtxGetId(primary, out)));
  OK(hipStreamDestroy(confined));
  OK(hipExecutionCtxDestroy(green));

  int device = 0;
  Id id = 0;
  FAILS(InvalidValue, hipExecutionCtxGetDevice(&device, green));
  FAILS(InvalidValue, hipExecutionCtxGetId(green, &id));
  FAILS(InvalidValue, hipExecutionCtxGetDevResource(green, &part, hipDevResourceTypeSm));
  FAILS(InvalidValue, hipExecutionCtxDestroy(primary));
  FAILS(InvalidResourceType, hipStreamGetDevResource(stream, &part, hipDevResourceTypeWorkqueue));
  FAILS(InvalidDevice, hipDeviceGetExecutionCtx(&primary, no_device));
}

TEST_F(ExecutionContexts, AMaskGrowsToAWholePart) {
  const hipDevResource whole = whole_device();
  std::vector<std::uint32_t> mask((whole.sm.smCount + 31) / 32);
  const auto units_in_mask_of = [&](hipStream_t asked) {
    EXPECT_EQ(hipExtStreamGetCUMask(asked, mask.size(), mask.data()), hipSuccess);
    std::size_t units = 0;
    for (const std::uint32_t word : mask) units += std::bitset<32>(word).count();
    return units;
  };
  const std::uint32_t first_unit = 1;
  hipStream_t masked = RESULT(hipStream_t, hipExtStreamCreateWithCUMask(out, 1, &first_unit));
  EXPECT_EQ(units_in_mask_of(stream), whole.sm.smCount);
  EXPECT_EQ(units_in_mask_of(masked), whole.sm.smCoscheduledAlignment);
  EXPECT_EQ(mask[0] & first_unit, first_unit);
  append(masked, cells, 7);
  EXPECT_EQ(read(1), Ints{7});
  OK(hipStreamDestroy(masked));

  FAILS(InvalidValue, hipExtStreamCreateWithCUMask(&masked, 0, &first_unit));
  FAILS(InvalidValue, hipExtStreamGetCUMask(stream, 0, mask.data()));
}

}  // namespace
