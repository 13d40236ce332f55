// The names of the back ends.
#pragma once

namespace sycl {

enum class backend : char {
  ext_sheaf_cpu,
  ext_oneapi_cuda,
  opencl,
  // No device has these. They are here so that programs which ask compile.
  ext_oneapi_level_zero,
  ext_oneapi_hip,
};

}  // namespace sycl
