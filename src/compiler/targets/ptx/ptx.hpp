// The lowering for NVIDIA GPUs. It gives PTX, which the driver compiles for the card that it finds.
#pragma once

#include "compiler/lowering/device_passes.hpp"

namespace sheaf::compiler {

extern const GpuTarget ptx_target;

}  // namespace sheaf::compiler
