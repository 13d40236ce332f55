// Which aspects a device has, and whether it says that it is a GPU.
#pragma once

#include "faces/sycl/bridge.hpp"

namespace sycl::detail {

// Under SHEAF_CPU_IS_GPU, a default device that is a CPU says so too.
bool says_it_is_gpu(const core::Device& target);

// Throws `errc::feature_not_supported`, which names the aspect and the device.
void require_aspect(const device& target, aspect needed);

}  // namespace sycl::detail
