// The names of the back ends.
#pragma once

#include <iosfwd>

#include <sheaf/detail/export.hpp>

#define SYCL_EXT_SHEAF_BACKEND_CPU 1
#define SYCL_EXT_ONEAPI_BACKEND_CUDA 1

namespace sycl {

enum class backend : char {
  ext_sheaf_cpu,
  ext_oneapi_cuda,
  opencl,
  // No device has these. They are here so that programs which ask compile.
  ext_oneapi_level_zero,
  ext_oneapi_hip,
};

SHEAF_API std::ostream& operator<<(std::ostream& out, backend which);

}  // namespace sycl
