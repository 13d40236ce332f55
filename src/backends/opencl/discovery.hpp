// Finds the OpenCL devices that take SPIR-V and have unified shared memory.
#pragma once

#include <vector>

#include "backends/api/backend.hpp"
#include "backends/opencl/driver.hpp"

namespace sheaf::detail::opencl {

struct FoundDevice {
  cl_device_id handle;
  cl_context context;  // Shared by a platform's devices. Each holds a reference.
  MemoryDriver memory;
  backend::Capabilities info;
};

// GPUs come first. If there is none of any kind, it throws an `Error` that says why each platform was left out.
std::vector<FoundDevice> find_devices();

}  // namespace sheaf::detail::opencl
