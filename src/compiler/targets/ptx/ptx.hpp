// The lowering for NVIDIA GPUs. It gives PTX, which the driver compiles for the card that it finds.
#pragma once

#include "compiler/lowering/lowering.hpp"

namespace sheaf::compiler {

Lowered lower_to_ptx(const Job& job);

}  // namespace sheaf::compiler
