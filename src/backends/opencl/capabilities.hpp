// What an OpenCL device says about itself.
#pragma once

#include <string>

#include "backends/api/capabilities.hpp"
#include "backends/opencl/driver.hpp"

namespace sheaf::detail::opencl {

// Completes "it lacks ...". Empty if the device will do.
std::string lacks_of(cl_device_id device);

backend::Capabilities describe(cl_device_id device);

}  // namespace sheaf::detail::opencl
