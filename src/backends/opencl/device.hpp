// The back end for OpenCL devices that take SPIR-V and have Intel's unified shared memory.
#pragma once

#include "backends/api/backend.hpp"

namespace sheaf::detail::opencl {

std::vector<std::unique_ptr<backend::Device>> start();

}  // namespace sheaf::detail::opencl
