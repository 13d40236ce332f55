// What the Level Zero back end does with devices that lack something or fail, and with its driver's own objects.
#include <level_zero/ze_api.h>

#include <cmath>
#include <filesystem>
#include <limits>
#include <thread>
#include <vector>

#include <sycl/sycl.hpp>

#include "level_zero/process.hpp"

namespace sheaf::testing {
namespace {

using ::testing::HasSubstr;
constexpr sycl::backend level_zero = sycl::backend::ext_oneapi_level_zero;
constexpr sycl::property::queue::in_order in_order;

auto throws(sycl::errc code, const char* text) {
  return ::testing::Throws<sycl::exception>(::testing::AllOf(
      ::testing::Property(&sycl::exception::code, code), ::testing::Property(&sycl::exception::what, HasSubstr(text))));
}

int read(sycl::queue& queue, const int* cell) {
  int value = 0;
  queue.copy(cell, &value, 1).wait();
  return value;
}

ze_command_list_handle_t list_of(sycl::backend_return_t<level_zero, sycl::queue> native) {
  return std::get<ze_command_list_handle_t>(native);
}

void append_fill(ze_command_list_handle_t list, int* cell, int value) {
  EXPECT_EQ(zeCommandListAppendMemoryFill(list, cell, &value, sizeof value, sizeof value, nullptr, 0, nullptr),
            ZE_RESULT_SUCCESS);
}

class Computes;
class Stores;

TEST(WithoutDouble, AKernelThatUsesItIsRefusedAndLaterOnesRun) {
  expect_all_released("no_fp64", [] {
    sycl::queue queue(in_order);
    EXPECT_FALSE(queue.get_device().has(sycl::aspect::fp64));
    auto* real = sycl::malloc_shared<double>(1, queue);
    const auto is_refused = throws(sycl::errc::kernel_not_supported, "uses double");
    EXPECT_THAT([&] { queue.single_task<Computes>([=] { *real *= 3; }); }, is_refused);
    EXPECT_THAT([&] { queue.single_task<Stores>([=] { *real = 1.5; }); }, is_refused);
    EXPECT_FALSE(sycl::is_compatible<Computes>(queue.get_device()));
    queue.fill(real, 2.5, 1).wait();
    EXPECT_EQ(*real, 2.5);
    sycl::free(real, queue);
  });
}

TEST(WithoutDouble, FloatsArePrinted) {
  const auto program = [] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    using limits = std::numeric_limits<float>;
    const float values[] = {
        -1.25F, -0.0F, limits::denorm_min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
    sycl::queue queue;
    queue.submit([&](sycl::handler& group) {
      const sycl::stream out(256, 256, group);
      group.single_task([=] {
        for (const float value : values) std::printf("%.9g|", value);
        std::printf("%.1f %.2f|", values[0] < 0 ? values[0] * 2 : 7.0, 0.75);
        sycl::ext::oneapi::experimental::printf("%f|", sycl::half(values[0]));
        out << sycl::half(0.5F) << values[0];
      });
    });
    queue.wait();
  };
  expect_all_released("no_fp64", program,
                      "-1.25|-0|1.40129846e-45|3.40282347e+38|inf|nan|-2.5 0.75|-1.250000|0.5-1.25");
}

TEST(WithoutDouble, PowersOfFloatsAreRight) {
  expect_all_released("no_fp64", [] {
    struct Power {
      float base;
      int exponent;
      float result = 0;
    };
    const float near_one = std::nextafter(1.0F, 2.0F);
    std::vector<Power> powers{
        {2, -3}, {-1, (1 << 24) + 1}, {-near_one, (1 << 26) + 255}, {near_one, -(1 << 26) - 7}, {0.5F, INT32_MAX}};
    {
      sycl::buffer buffer(powers);
      sycl::queue().submit([&](sycl::handler& group) {
        group.parallel_for(powers.size(), [all = sycl::accessor(buffer, group)](sycl::id<1> i) {
          all[i].result = sycl::pown(all[i].base, all[i].exponent);
        });
      });
    }
    for (const Power& power : powers) {
      EXPECT_FLOAT_EQ(power.result, static_cast<float>(std::pow(double{power.base}, power.exponent))) << power.exponent;
    }
  });
}

TEST(LostDevice, FailsItsCommandsAndReleasesEverything) {
  expect_all_released("", [] {
    std::vector<std::string> errors;
    const auto collect = [&](const sycl::exception_list& all) {
      for (const std::exception_ptr& error : all) {
        EXPECT_THAT([&] { std::rethrow_exception(error); }, throws(sycl::errc::runtime, "the device is lost"));
        errors.emplace_back();
      }
    };
    sycl::queue queue(collect, {in_order, sycl::property::queue::enable_profiling{}});
    sycl::queue other(collect);
    int* cell = sycl::malloc_device<int>(1, queue);
    const RunningKernel running(queue);
    other.fill(cell, 1, 1, running.event);
    SHEAF_TEST_DRIVER_CALL(test_driver_lose_devices);
    queue.wait_and_throw();
    EXPECT_EQ(errors.size(), 1U);
    other.wait_and_throw();
    EXPECT_EQ(errors.size(), 2U);
    running.let_go();
    queue.fill(cell, 2, 1);
    queue.wait_and_throw();
    EXPECT_EQ(errors.size(), 3U);
    sycl::free(cell, queue);
  });
}

TEST(TwoDrivers, AreTwoPlatformsThatShareBuffersButNoContext) {
  expect_all_released("two_drivers", [] {
    const std::vector<sycl::platform> platforms = sycl::platform::get_platforms();
    ASSERT_EQ(platforms.size(), 2U);
    EXPECT_THAT([] { sycl::context{sycl::device::get_devices()}; }, throws(sycl::errc::invalid, "one platform"));
    sycl::buffer<int> total{sycl::range<1>(1)};
    sycl::host_accessor{total}[0] = 0;
    for (const sycl::platform& platform : platforms) {
      sycl::queue queue(platform.get_devices().at(0));
      EXPECT_EQ(queue.get_context().get_devices(), platform.get_devices());
      int* term = sycl::malloc_host<int>(1, queue);
      *term = 21;
      queue.submit([&](sycl::handler& group) {
        group.single_task([=, sum = sycl::accessor(total, group)] { sum[0] += *term; });
      });
      sycl::free(term, queue);
    }
    EXPECT_EQ(sycl::host_accessor{total}[0], 42);
  });
}

TEST(Memory, MayBeLargerThanTheDriversLimit) {
  expect_all_released("small_blocks", [] {
    sycl::queue queue(in_order);
    const std::size_t count = queue.get_device().get_info<sycl::info::device::max_mem_alloc_size>();
    ASSERT_EQ(count, 1U << 20);
    for (const auto kind : {sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared}) {
      int* cells = sycl::aligned_alloc<int>(1 << 20, count, queue, kind);
      ASSERT_NE(cells, nullptr);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(cells) % (1 << 20), 0U);
      queue.fill(cells, 5, count);
      EXPECT_EQ(read(queue, cells + count - 1), 5);
      sycl::free(cells, queue);
    }
    EXPECT_EQ(sycl::malloc_device(std::size_t{9} << 30, queue), nullptr);
  });
}

TEST(Memory, HoldsClosuresThatAreTooLargeToBeArguments) {
  struct Changes {
    void operator()(sycl::id<1> i) const { sums[i] += values[i * 1000] += static_cast<int>(i); }
    mutable std::array<int, 2001> values;
    int* sums;
  };
  expect_all_released("", [] {
    sycl::queue queue(in_order);
    Changes changes{{}, sycl::malloc_host<int>(3, queue)};
    std::fill_n(changes.sums, 3, 0);
    {
      const RunningKernel running(queue);
      for (const int value : {100, 20}) {
        changes.values.fill(value);
        queue.parallel_for(3, changes);
      }
      queue.single_task([changes] { changes.sums[0] += changes.values[changes.sums[1]]; });
    }
    queue.wait();
    EXPECT_THAT(std::vector(changes.sums, changes.sums + 3), ::testing::ElementsAre(140, 122, 124));
    sycl::free(changes.sums, queue);
  });
}

// The driver's counter wraps between the first command's submission and its start.
TEST(Profiling, TimesAreOnTheHostsClockAndSpanTheWork) {
  expect_all_released("", [] {
    namespace times = sycl::info::event_profiling;
    sycl::queue queue({in_order, sycl::property::queue::enable_profiling{}});
    int* cell = sycl::malloc_host<int>(1, queue);
    *cell = 0;
    const sycl::event before = queue.fill(cell, 1, 1);
    const RunningKernel running(queue);
    const sycl::event after = queue.fill(cell, 2, 1);
    before.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    running.let_go();
    const std::uint64_t end = running.event.get_profiling_info<times::command_end>();
    EXPECT_GT(end - before.get_profiling_info<times::command_end>(), 25'000'000U);
    EXPECT_LT(running.event.get_profiling_info<times::command_start>(), end);
    EXPECT_GT(after.get_profiling_info<times::command_start>() - after.get_profiling_info<times::command_submit>(),
              25'000'000U);
    sycl::free(cell, queue);
  });
}

TEST(Cache, SparesTheDriverASecondBuild) {
  expect_all_released("two_drivers", [] {
    const std::string folder = ::testing::TempDir() + "sheaf-cache-" + std::to_string(getpid());
    setenv("SHEAF_CACHE_DIR", folder.c_str(), 1);
    for (const sycl::device& device : sycl::device::get_devices()) {
      RunningKernel{sycl::queue(device)}.let_go();
      EXPECT_EQ(SHEAF_TEST_DRIVER_CALL(test_driver_count_builds), 1);
    }
    std::filesystem::remove_all(folder);
  });
}

TEST(Interop, HandlesAreTheDriversAndLeadBack) {
  expect_all_released("", [] {
    sycl::queue queue(in_order);
    const sycl::device device = queue.get_device();
    ze_driver_handle_t driver = sycl::get_native<level_zero>(device.get_platform());
    ze_device_handle_t listed = nullptr;
    std::uint32_t count = 1;
    ASSERT_EQ(zeDeviceGet(driver, &count, &listed), ZE_RESULT_SUCCESS);
    EXPECT_EQ(sycl::get_native<level_zero>(device), listed);
    EXPECT_EQ(sycl::make_device<level_zero>(listed), device);
    EXPECT_EQ(sycl::make_platform<level_zero>(driver), device.get_platform());
    EXPECT_THAT([] { sycl::make_device<level_zero>(nullptr); }, throws(sycl::errc::invalid, "none of the devices"));
    EXPECT_THAT([&] { sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue); },
                throws(sycl::errc::backend_mismatch, ""));

    int* cell = sycl::malloc_host<int>(1, queue);
    {
      const RunningKernel running(queue);
      queue.fill(cell, 1, 1);
      append_fill(list_of(sycl::get_native<level_zero>(queue)), cell, 2);
    }
    queue.wait();
    EXPECT_EQ(*cell, 2);
    sycl::free(cell, queue);
  });
}

TEST(Interop, AHostTaskHasAListToItself) {
  expect_all_released("", [] {
    for (sycl::queue queue : {sycl::queue(in_order), sycl::queue()}) {
      sycl::buffer<int> buffer{sycl::range<1>(1)};
      ze_command_list_handle_t own = list_of(sycl::get_native<level_zero>(queue));
      queue.submit([&](sycl::handler& group) {
        group.host_task([&, cell = sycl::accessor(buffer, group)](sycl::interop_handle native) {
          EXPECT_EQ(native.get_native_device<level_zero>(), sycl::get_native<level_zero>(queue.get_device()));
          EXPECT_EQ(native.get_native_context<level_zero>(), sycl::get_native<level_zero>(queue.get_context()));
          ze_command_list_handle_t list = list_of(native.get_native_queue<level_zero>());
          EXPECT_EQ(list == own, queue.is_in_order());
          append_fill(list, native.get_native_mem<level_zero>(cell), 9);
        });
      });
      EXPECT_EQ(sycl::host_accessor{buffer}[0], 9);
    }
  });
}

TEST(Interop, AQueueRunsOnTheUsersList) {
  expect_all_released("", [] {
    using sycl::ext::oneapi::level_zero::ownership;
    const sycl::device device;
    const sycl::context context(device);
    const ze_command_queue_desc_t description{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                              nullptr,
                                              /*ordinal=*/1,
                                              0,
                                              /*flags=*/2,
                                              ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                                              ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
    ze_command_list_handle_t list = nullptr;
    ASSERT_EQ(zeCommandListCreateImmediate(sycl::get_native<level_zero>(context), sycl::get_native<level_zero>(device),
                                           &description, &list),
              ZE_RESULT_SUCCESS);
    EXPECT_THAT(([&] { sycl::make_queue<level_zero>({list, device}, context); }),
                throws(sycl::errc::feature_not_supported, "ownership::keep"));
    EXPECT_THAT(
        ([&] { sycl::make_queue<level_zero>({ze_command_queue_handle_t{}, device, ownership::keep}, context); }),
        throws(sycl::errc::feature_not_supported, "immediate"));
    int* cell = sycl::malloc_device<int>(1, device, context);
    {
      sycl::queue queue = sycl::make_queue<level_zero>({list, device, ownership::keep}, context);
      EXPECT_EQ(list_of(sycl::get_native<level_zero>(queue)), list);
      append_fill(list, cell, 6);
      EXPECT_EQ(read(queue, cell), 6);
    }
    zeCommandListDestroy(list);
    sycl::queue later(context, device, in_order);
    EXPECT_EQ(read(later, cell), 6);
    sycl::free(cell, context);
  });
}

// The other tests mean something only if the test driver notices these.
class Strictness : public ::testing::Test {
 protected:
  Strictness() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void launch_on(const char* settings) {
    setenv("SHEAF_TEST_DRIVER", settings, 1);
    sycl::queue queue;
    queue.single_task([cell = sycl::malloc_device<int>(1, queue)] { *cell = 1; });
  }
};

TEST_F(Strictness, ALaunchNeedsIndirectAccess) { EXPECT_DEATH(launch_on("no_indirect"), "flags for indirect access"); }

TEST_F(Strictness, ALaunchNeedsResidency) { EXPECT_DEATH(launch_on("no_residency"), "not resident"); }

TEST_F(Strictness, AFreeDoesNotWait) {
  const auto program = [] {
    const sycl::queue queue;
    const RunningKernel running(queue);
    zeMemFree(sycl::get_native<level_zero>(queue.get_context()), running.flag);
  };
  EXPECT_DEATH(program(), "freed under running work");
}

TEST_F(Strictness, AListIsForOneThreadAtATime) {
  const auto program = [] {
    alarm(60);
    const sycl::queue queue;
    const auto append_for_ever = [list = list_of(sycl::get_native<level_zero>(queue))] {
      while (zeCommandListAppendBarrier(list, nullptr, 0, nullptr) == ZE_RESULT_SUCCESS) {
      }
    };
    std::thread(append_for_ever).detach();
    append_for_ever();
  };
  EXPECT_DEATH(program(), "two threads at once");
}

}  // namespace
}  // namespace sheaf::testing
