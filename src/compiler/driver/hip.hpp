// What sheaf++ does for HIP files.
//
// Clang is told to make only the host's pass, so one command still preprocesses, compiles and links as it would for
// C++. The device's pass comes first and is that same job, retargeted. Its bitcode stays in a file with no name, which
// clang inherits and the plug-in reads (see compiler/frontend/hip/hip.hpp).
#pragma once

#include <optional>

#include "compiler/driver/command_line.hpp"
#include "compiler/driver/toolchain.hpp"

namespace sheaf::driver {

// Adds to `arguments`, which are clang's, what the HIP files among them need, and makes the device's passes. Returns
// an exit status if that leaves nothing for clang to do.
std::optional<int> prepare_hip(const Toolchain& toolchain, const CommandLine& line, Words& arguments);

}  // namespace sheaf::driver
