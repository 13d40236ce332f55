// The lowering for SPIR-V devices. It knows nothing of the API that launches the code; see src/abi/spirv.hpp.
#pragma once

#include "compiler/lowering/device_passes.hpp"

namespace sheaf::compiler {

extern const GpuTarget spirv_target;

}  // namespace sheaf::compiler
