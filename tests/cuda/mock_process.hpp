// Each test of the CUDA back end is a process of its own, so that the mock driver can be set up and its exit watched.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include <sycl/sycl.hpp>

#include "cuda/mock.hpp"
#include "support/child_process.hpp"

namespace mock {

inline constexpr const char* all_released = "mock driver: 0 objects and 0 contexts left";

template <class Program>
void expect_clean_exit(Program program, const std::string& output = all_released) {
  sheaf::testing::expect_success_in_child(program, output);
}

// `block` is as in mock.hpp.
inline sycl::event launch(const sycl::queue& queue, std::size_t block = 1) {
  return queue.parallel_for(sycl::nd_range<1>(block, block), [](sycl::nd_item<1>) {});
}

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

inline sycl::queue in_order() { return sycl::queue(sycl::property::queue::in_order{}); }

}  // namespace mock
