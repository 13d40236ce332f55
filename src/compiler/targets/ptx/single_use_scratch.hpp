// Answers the calls of `__sheaf_single_use_scratch`: a call that a work-group makes at most once gets local memory of
// its own, and any other gets null.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// It runs once all that will be inlined has been.
void place_single_use_scratch(DeviceModule& device);

}  // namespace sheaf::compiler
