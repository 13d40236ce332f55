// The back end for OpenCL devices that take SPIR-V and have Intel's unified shared memory.
#pragma once

#include "backends/api/backend.hpp"

namespace sheaf::detail::opencl {

std::vector<std::unique_ptr<backend::Device>> start();

// Whether the machine has an Intel GPU, as far as the kernel's driver tells. It loads nothing.
bool machine_has_gpu();

}  // namespace sheaf::detail::opencl
