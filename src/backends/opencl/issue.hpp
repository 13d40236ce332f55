// Turns an operation into OpenCL's commands.
#pragma once

#include <span>

#include "backends/opencl/accelerator.hpp"

namespace sheaf::detail::opencl {

// The first of them waits for `after`. Returns the event of the last, which the caller releases.
cl_event issue(const Accelerator& device, const backend::Operation& operation, cl_command_queue queue,
               std::span<const cl_event> after);

}  // namespace sheaf::detail::opencl
