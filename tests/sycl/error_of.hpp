// For tests of calls that have to fail.
#pragma once

#include <sycl/exception.hpp>

// The code of the exception that `action` throws, or `success`.
template <class Action>
sycl::errc error_of(const Action& action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return static_cast<sycl::errc>(error.code().value());
  }
  return sycl::errc::success;
}
