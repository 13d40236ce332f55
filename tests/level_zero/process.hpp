// Each test of the Level Zero back end is a process of its own, so that the test driver can be set up and its exit
// seen.
#pragma once

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include <sycl/sycl.hpp>

#include "level_zero/driver/controls.hpp"
#include "support/child_process.hpp"

#define SHEAF_TEST_DRIVER_CALL(name) \
  reinterpret_cast<decltype(&name)>( \
      dlsym(dlopen(std::getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW | RTLD_NOLOAD), #name))()

namespace sheaf::testing {

// `settings` are as in driver/driver.hpp. The program may use EXPECT and ASSERT.
template <class Program>
void expect_all_released(const char* settings, Program program, const std::string& output = "") {
  using ::testing::HasSubstr;
  setenv("SHEAF_TEST_DRIVER", settings, 1);
  expect_success_in_child(program, ::testing::AllOf(HasSubstr("test driver: 0 contexts left"), HasSubstr(output),
                                                    ::testing::Not(HasSubstr("LEAK"))));
}

// A kernel that runs until the host lets it go, which it does at the latest when this is destroyed.
class RunningKernel {
 public:
  explicit RunningKernel(const sycl::queue& queue) : queue_(queue), flag(sycl::malloc_host<int>(1, queue)) {
    *flag = 0;
    event = queue_.single_task([cell = flag] {
      while (*static_cast<volatile int*>(cell) == 0) {
      }
    });
  }
  RunningKernel(const RunningKernel&) = delete;
  ~RunningKernel() {
    let_go();
    sycl::free(flag, queue_);
  }

  void let_go() const { *static_cast<volatile int*>(flag) = 1; }

 private:
  sycl::queue queue_;

 public:
  int* const flag;
  sycl::event event;
};

}  // namespace sheaf::testing
