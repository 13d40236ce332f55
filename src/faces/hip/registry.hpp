// The HIP kernels and device variables that are in the process, by the addresses that host code knows them by.
//
// Binaries add theirs as they are loaded and withdraw them at `dlclose`. A look-up takes no lock, never reads through
// its argument, and works in a forked child.
#pragma once

#include <sheaf/detail/hip_abi.hpp>

namespace sheaf::detail {

using HipKernel = hip_kernel;
using HipVariable = hip_variable;

// Null if there is none. The result lasts as long as the binary that defines it.
const HipKernel* find_kernel(const void* host_stub) noexcept;
const HipVariable* find_variable(const void* host_symbol) noexcept;
// The code of the kernels in the variable's file, or null.
const module_image* image_beside(const HipVariable& variable);

}  // namespace sheaf::detail
