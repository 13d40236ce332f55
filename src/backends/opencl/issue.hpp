// Turns an operation into OpenCL's commands.
#pragma once

#include <span>

#include "backends/opencl/accelerator.hpp"

namespace sheaf::detail::opencl {

// The first of them waits for `after`. Returns the event of the last, which the caller releases.
EventHandle issue(const Accelerator& device, const backend::Operation& operation, QueueHandle queue,
                  std::span<const EventHandle> after);

}  // namespace sheaf::detail::opencl
