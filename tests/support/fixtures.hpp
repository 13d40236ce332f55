// What the runtime's tests share. Their programs have the test back end in front of the built-in ones.
#pragma once

#include <gtest/gtest.h>

#include <future>
#include <optional>
#include <string>
#include <vector>

#include <sycl/buffer.hpp>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

namespace sheaf::testing {

// Nothing if the back end has no such device here.
std::optional<sycl::device> find_device(const std::string& backend, unsigned index = 0);

// The kinds that have live objects once runnable work has settled, as in "queue: 1, event: 2".
std::string live_objects_text();

// Ends each test by checking that it left no object behind.
class RuntimeTest : public ::testing::Test {
 protected:
  ~RuntimeTest() override { EXPECT_EQ(live_objects_text(), ""); }
};

// A test that runs on each back end, and skips where that is absent.
class OnDevice : public RuntimeTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;

  sycl::device device() const { return find_device(GetParam()).value_or(sycl::device()); }
  sycl::queue in_order() const { return sycl::queue(device(), sycl::property::queue::in_order{}); }
  sycl::queue out_of_order() const { return sycl::queue(device()); }
};

std::vector<std::string> backend_names();

#define SHEAF_ON_ALL_BACKENDS(Suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(sheaf::testing::backend_names()), \
                           [](const auto& instance) { return instance.param; })

// The code of the `sycl::exception` that the action throws, or success.
template <class Action>
sycl::errc error_of(Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return static_cast<sycl::errc>(error.code().value());
  }
  return sycl::errc::success;
}

// A host task that blocks until the gate is opened or destroyed.
class Gate {
 public:
  explicit Gate(const sycl::queue& queue);

  void open() { opened_.set_value(); }

  sycl::event task;

 private:
  std::promise<void> opened_;
};

// An async handler that keeps the messages of the errors that it is given.
sycl::async_handler collect_into(std::vector<std::string>& messages);

bool is_complete(const sycl::event& event);

// Host memory that every device can use, freed with this object.
template <class T>
class HostArray {
 public:
  HostArray(const sycl::queue& queue, std::size_t count)
      : context_(queue.get_context()), data_(sycl::malloc_host<T>(count, context_)), count_(count) {
    std::fill_n(data_, count, T{});
  }
  HostArray(const HostArray&) = delete;
  ~HostArray() { sycl::free(data_, context_); }

  T* get() const { return data_; }
  T& operator[](std::size_t index) const { return data_[index]; }
  std::vector<T> values() const { return {data_, data_ + count_}; }

 private:
  sycl::context context_;
  T* data_;
  std::size_t count_;
};

template <class T, int Dimensions>
std::vector<T> contents(sycl::buffer<T, Dimensions>& buffer) {
  const sycl::host_accessor all(buffer, sycl::read_only);
  return {all.begin(), all.end()};
}

}  // namespace sheaf::testing
