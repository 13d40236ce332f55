// The CUDA back end keeps to the driver's rules, with several GPUs, after a fault and at exit. The driver is a mock,
// and each test is a process of its own, so that its exit can be watched.
#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>

#include <sycl/sycl.hpp>

namespace {

constexpr const char* all_released = "mock driver: 0 objects and 0 contexts left";

template <class Program>
void expect_clean_exit(Program program, const std::string& output = all_released) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(program() ? 0 : 1), ::testing::ExitedWithCode(0), output);
}

void set_part(sycl::queue queue, sycl::buffer<char>& buffer, std::size_t index, char letter) {
  queue.fill(sycl::accessor(buffer, sycl::range<1>(1), sycl::id<1>(index)), letter);
  queue.single_task([] {});
}

TEST(CudaDriver, ABufferPassesBetweenTwoGpus) {
  expect_clean_exit([] {
    const std::vector<sycl::device> gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
    std::string text = "....";
    {
      sycl::buffer<char> buffer(text);
      for (std::size_t index = 0; index < 3; ++index)
        set_part(sycl::queue(gpus.at(index % 2)), buffer, index, "abc"[index]);
    }
    return text == "abc.";
  });
}

TEST(CudaDriver, SheafDevicePicksTheSecondGpu) {
  expect_clean_exit([] {
    setenv("SHEAF_DEVICE", " CUDA:1 ", 1);
    return sycl::device::get_devices().size() == 1 &&
           sycl::device().get_info<sycl::info::device::name>() == "Mock GPU 1";
  });
}

TEST(CudaDriver, AFaultReachesTheHandlerAndSoDoesAllLaterWork) {
  expect_clean_exit([] {
    int errors = 0;
    const auto count = [&](const sycl::exception_list& list) { errors += list.size() != 0 ? 1 : 0; };
    sycl::queue queue(count);
    void* memory = sycl::malloc_device(8, queue);
    queue.parallel_for(sycl::nd_range<1>(13, 13), [](sycl::nd_item<1>) {}).wait_and_throw();
    queue.single_task([] {}).wait_and_throw();
    sycl::queue(count).memset(memory, 0, 8).wait_and_throw();
    sycl::free(memory, queue);
    return errors == 3;
  });
}

// Made before the driver starts, so destroyed after the driver's own exit handler.
struct Late {
  std::optional<sycl::queue> queue;
  std::optional<sycl::buffer<char>> buffer;
  void* memory = nullptr;

  ~Late() {
    if (!queue || !buffer) return;
    std::fprintf(stderr, "late: %c\n", sycl::host_accessor(*buffer)[0]);
    set_part(*queue, *buffer, 0, 'y');
    queue->wait();
    sycl::free(memory, *queue);
  }
} late;

TEST(CudaDriver, LateDestructorsFindTheirDataAndNeverCallTheDriver) {
  expect_clean_exit(
      [] {
        const sycl::queue& queue = late.queue.emplace();
        late.memory = sycl::malloc_device(8, queue);
        set_part(queue, late.buffer.emplace(sycl::range<1>(1)), 0, 'x');
        return true;
      },
      std::string(all_released) + "\nlate: x");
}

}  // namespace
