// Which of an image's codes a device takes, and what it says where it can take none.
#include <gmock/gmock.h>

#include "abi/targets.hpp"
#include "core/program/images.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

constexpr image_code code(const char* entry, const char* architecture, std::uint32_t driver,
                          const image_import* import = nullptr) {
  return {image_format::ptx, 0, "", 1, entry, architecture, driver, import != nullptr ? 1U : 0U, import};
}

constexpr image_import missing = {"_Z6absenti", nullptr};
constexpr image_code codes[] = {code(nullptr, "sm_75", 11080), code("own", "sm_75", 11080),
                                code("own", "sm_80", 11080),   code("own", "sm_90a", 12000),
                                code("own", "sm_90a", 12080),  code("own", "sm_100f", 12090),
                                code("late", "sm_90", 12010),  code("caller", "sm_75", 11080, &missing)};
constexpr module_image image = {abi_version, std::size(codes), codes, 0, nullptr, 1, &missing};

// The chosen code's index, or the refusal.
std::string choice(const char* entry, const char* architecture, std::uint32_t driver) {
  kernel_record kernel{};
  kernel.name = kernel.entry = entry;
  kernel.image = &image;
  kernel.formats = 1U << static_cast<unsigned>(image_format::ptx);
  try {
    return std::to_string(codes_for(kernel, {image_format::ptx, architecture, driver}).front() - codes);
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::kernel_not_supported);
    return error.what();
  }
}

TEST(CodeChoice, TakesTheLatestThatCardAndDriverCanRun) {
  EXPECT_EQ(choice("unnamed", "sm_90", 13000), "0");
  EXPECT_EQ(choice("own", "sm_75", 13000), "1");
  EXPECT_EQ(choice("own", "sm_89", 13000), "2");
  EXPECT_EQ(choice("own", "sm_90", 11080), "2");
  EXPECT_EQ(choice("own", "sm_90", 12040), "3");
  EXPECT_EQ(choice("own", "sm_90", 13000), "4");
  EXPECT_EQ(choice("own", "sm_103", 13000), "5");
  EXPECT_EQ(choice("own", "sm_120", 13000), "2");
}

TEST(CodeChoice, SaysWhatIsMissing) {
  EXPECT_THAT(choice("late", "sm_80", 13000), testing::HasSubstr("compiled for sm_90, and the device is sm_80"));
  EXPECT_THAT(choice("late", "sm_90", 12000), testing::HasSubstr("needs version 12010 of the driver"));
  EXPECT_THAT(choice("caller", "sm_90", 13000), testing::HasSubstr("it calls 'absent(int)', which has no code"));
}

TEST(CodeChoice, LinksOnlyTheExportsThatAKernelCalls) {
  static constexpr image_code exports[] = {code(nullptr, "sm_75", 11080), code("needy", "sm_75", 11080, &missing)};
  static constexpr module_image library = {abi_version, std::size(exports), exports, 0, nullptr, 1, &missing};
  const auto linked_for = [](const char* function) {
    const image_import wanted = {function, &library};
    const image_code own = code(nullptr, "sm_75", 11080, &wanted);
    const module_image program = {abi_version, 1, &own, 0, nullptr, 1, &wanted};
    kernel_record kernel{};
    kernel.name = kernel.entry = "caller";
    kernel.image = &program;
    kernel.formats = 1U << static_cast<unsigned>(image_format::ptx);
    return codes_for(kernel, {image_format::ptx, "sm_90", 13000}).back();
  };
  EXPECT_EQ(linked_for("whole"), &exports[0]);
  EXPECT_THROW(linked_for("needy"), Error);
}

TEST(CodeChoice, KnowsTheLeastThatATargetNeeds) {
  const TargetInfo& cuda = target_of(image_format::ptx);
  EXPECT_FALSE(cuda.supports_architecture("sm_70"));
  EXPECT_TRUE(cuda.supports_architecture("sm_100"));
  EXPECT_EQ(cuda.least_driver, 11080U);
}

}  // namespace
}  // namespace sheaf::detail
