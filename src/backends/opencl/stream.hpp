// An in-order OpenCL queue, and the events of its commands.
#pragma once

#include "backends/common/spirv/driver.hpp"
#include "backends/opencl/driver.hpp"

namespace sheaf::detail::opencl {

// The target outlives it.
std::unique_ptr<spirv::Stream> open_stream(const Target& target);

}  // namespace sheaf::detail::opencl
