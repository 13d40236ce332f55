// Has the driver build one kernel, unless the cache has it.
#pragma once

#include <span>

#include "backends/opencl/accelerator.hpp"

namespace sheaf::detail::opencl {

using backend::RowFolding;

// `codes` are the kernel's own, and then those of the files whose functions it calls. The caller releases the kernel,
// and with it the program. A failure of the driver's compiler throws `Fault::build` with its log.
cl_kernel build_kernel(const Accelerator& device, const kernel_record& kernel, std::span<const image_code* const> codes,
                       RowFolding folding);

}  // namespace sheaf::detail::opencl
