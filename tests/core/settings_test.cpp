// Which devices and how many threads a program gets.
#include <filesystem>
#include <fstream>

#include "core/process/device_filter.hpp"
#include "support/error.hpp"
#include "support/fixtures.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace sheaf::testing {
namespace {

using namespace detail;

const std::vector<backend::Backend> backends{{"cuda", "", "", true, nullptr},
                                             {"cpu", "", "", false, nullptr, {}, {"native_cpu", "opencl:cpu"}}};

// Of a machine with two GPUs.
std::string shown(const std::string& sheaf_device, const std::string& oneapi_selector = "") {
  const DeviceFilter filter(sheaf_device, oneapi_selector, backends);
  backend::Capabilities gpu;
  gpu.is_gpu = true;
  return std::string(filter.allows(backends[0], 0, gpu) ? "0" : "") + (filter.allows(backends[0], 1, gpu) ? "1" : "") +
         (filter.allows(backends[1], 0, {}) ? "c" : "");
}

TEST(Settings, SheafDevicePicksBackEndsAndDevices) {
  EXPECT_EQ(shown(""), "01c");
  EXPECT_EQ(shown("cpu"), "c");
  EXPECT_EQ(shown("cuda"), "01");
  EXPECT_EQ(shown("cuda:1,cpu"), "1c");
  EXPECT_EQ(shown("cpu", "cuda:*"), "c");
}

TEST(Settings, OneApisSelectorIsHonoured) {
  EXPECT_EQ(shown("", "*:gpu"), "01");
  EXPECT_EQ(shown("", "opencl:cpu"), "c");
  EXPECT_EQ(shown("", "cuda:1;*:cpu"), "1c");
  EXPECT_EQ(shown("", "!cuda:0"), "1c");
  EXPECT_EQ(shown("", "level_zero:*"), "");
  EXPECT_THROW(shown("", "cuda"), Error);
}

TEST(Settings, AnUnknownDeviceGetsTheChoices) {
  for (const char* value : {"gpu", "cuda:", "cuda:x", "cuda:-1", "cuda:0:1", "cpu,", "0"}) {
    try {
      shown(value);
      ADD_FAILURE() << value << " was accepted";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("The choices are cuda, cpu"), std::string::npos);
    }
  }
}

TEST(Settings, LetterCaseAndSpacesDoNotMatter) {
  setenv("SHEAF_TEST_SETTING", " Cuda : 1\r\n", 1);
  EXPECT_EQ(setting("SHEAF_TEST_SETTING"), "cuda:1");
}

TEST(Settings, TheTightestQuotaOfAControlGroupAndItsAncestorsCounts) {
  const std::filesystem::path mount = ::testing::TempDir() + "sheaf-cgroup-" + std::to_string(getpid());
  std::filesystem::create_directories(mount / "outer/inner");
  std::ofstream(mount / "outer/inner/cpu.max") << "max 100000\n";
  EXPECT_EQ(cgroup_quota(mount, "/outer/inner"), std::nullopt);
  std::ofstream(mount / "outer/cpu.max") << "250000 100000\n";
  EXPECT_EQ(cgroup_quota(mount, "/outer/inner"), 3U);
  std::ofstream(mount / "cpu.cfs_quota_us") << "50000\n";
  std::ofstream(mount / "cpu.cfs_period_us") << "100000\n";
  EXPECT_EQ(cgroup_quota(mount, "/outer/inner"), 1U);
  std::filesystem::remove_all(mount);
}

TEST(Selectors, PickByScoreOrSayWhyTheyCannot) {
  EXPECT_TRUE(sycl::device().is_gpu());
  EXPECT_TRUE(sycl::device(sycl::aspect_selector(sycl::aspect::cpu)).is_cpu());
  EXPECT_EQ(sycl::device(sycl::cpu_selector()), find_device("cpu"));
  EXPECT_EQ(error_of([] { sycl::queue{sycl::accelerator_selector_v}; }), sycl::errc::runtime);
  EXPECT_EQ(error_of([] { sycl::queue(sycl::context(), sycl::device(sycl::cpu_selector_v)); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([] { sycl::context{sycl::device::get_devices()}; }), sycl::errc::invalid);
}

TEST(LargeRanges, GoBeyond32Bits) {
  if (!find_device("cpu")) GTEST_SKIP() << "SHEAF_DEVICE leaves the CPU out";
  constexpr std::size_t count = (1ULL << 32) + 5;
  const sycl::queue queue(find_device("cuda").value_or(sycl::device(sycl::cpu_selector_v)));
  const HostArray<std::size_t> seen(queue, 1);
  queue.parallel_for(count, [last = seen.get()](sycl::id<1> index) {
    if (index == count - 1) *last = index;
  });
  queue.wait();
  EXPECT_EQ(seen[0], count - 1);
}

}  // namespace
}  // namespace sheaf::testing
