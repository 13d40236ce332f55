// The lowering for SPIR-V devices. It knows nothing of the API that launches the code; see src/abi/spirv.hpp.
#pragma once

#include "compiler/lowering/lowering.hpp"

namespace sheaf::compiler {

Lowered lower_to_spirv(const Job& job);

}  // namespace sheaf::compiler
