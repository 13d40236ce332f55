// What the tests of HIP's interface share. They run on the default device, so on a GPU where there is one.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include <hip/hip_runtime_api.h>
#include <sheaf/live_objects.hpp>

#include "kernels.hpp"

#define OK(...) ASSERT_EQ((__VA_ARGS__), hipSuccess)
#define FAILS(code, ...) EXPECT_EQ((__VA_ARGS__), hipError##code)

// What a call writes through the pointer `out`. The call has to succeed.
#define RESULT(Type, ...)                 \
  [&] {                                   \
    Type result{};                        \
    auto* const out = &result;            \
    EXPECT_EQ((__VA_ARGS__), hipSuccess); \
    return result;                        \
  }()

// The number of a device that does not exist.
inline constexpr int no_device = 1 << 20;

// Gives each test two streams and some zeroed cells, and checks that it leaves nothing behind.
class ApiTest : public testing::Test {
 protected:
  static constexpr int cell_count = 8;

  void SetUp() override {
    OK(hipStreamCreate(&stream));
    OK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
    OK(hipEventCreate(&event));
    OK(hipMalloc(&cells, cell_count * sizeof(int)));
    OK(hipMemset(cells, 0, cell_count * sizeof(int)));
    OK(hipDeviceSynchronize());
    hipGetLastError();
  }

  void TearDown() override {
    open_gate();
    OK(hipFree(cells));
    OK(hipEventDestroy(event));
    OK(hipStreamDestroy(stream));
    OK(hipStreamDestroy(other));
    EXPECT_EQ(sheaf::live_objects().to_string(), "none");
  }

  // Once the device is idle.
  std::vector<int> read(std::size_t count) {
    std::vector<int> values(count, -1);
    EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
    EXPECT_EQ(hipMemcpy(values.data(), cells, count * sizeof(int), hipMemcpyDeviceToHost), hipSuccess);
    return values;
  }

  // Holds the stream up until `open_gate`.
  void close_gate(hipStream_t held) {
    const auto wait = [](void* flag) {
      while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::sleep_for(std::chrono::microseconds(200));
    };
    OK(hipLaunchHostFunc(held, wait, &is_open_));
  }
  void open_gate() { is_open_ = true; }

  hipStream_t stream = nullptr;  // Blocking.
  hipStream_t other = nullptr;   // Not blocking.
  hipEvent_t event = nullptr;
  int* cells = nullptr;

 private:
  std::atomic<bool> is_open_{false};
};

using Ints = std::vector<int>;
