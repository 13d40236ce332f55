// NVIDIA GPUs as devices.
#pragma once

#include <memory>
#include <vector>

#include "backends/api/backend.hpp"

namespace sheaf::detail::cuda {

// One device for each GPU that the driver shows. No context starts until a device is used.
std::vector<std::unique_ptr<backend::Device>> start();

}  // namespace sheaf::detail::cuda
