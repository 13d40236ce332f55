// An array that both the host and the default device can use, for checking what kernels write.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include <sycl/sycl.hpp>

inline sycl::queue& queue() {
  static sycl::queue shared{sycl::property::queue::in_order{}};
  return shared;
}

template <class T>
class SharedArray {
 public:
  explicit SharedArray(std::size_t size, const T& value = {})
      : size_(size), data_(sycl::malloc_shared<T>(size, queue())) {
    std::fill_n(data_, size, value);
  }
  SharedArray(const SharedArray&) = delete;
  SharedArray& operator=(const SharedArray&) = delete;
  ~SharedArray() { sycl::free(data_, queue()); }

  T* data() const { return data_; }
  std::vector<T> read() const {
    queue().wait_and_throw();
    return {data_, data_ + size_};
  }

 private:
  std::size_t size_;
  T* data_;
};

template <class Function>
auto tabulate(std::size_t size, Function value_at) {
  std::vector<decltype(value_at(size))> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = value_at(i);
  return values;
}
