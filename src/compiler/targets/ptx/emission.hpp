// Writes a finished module as PTX: each of its parts, for each architecture that needs code of its own.
#pragma once

#include "abi/ptx.hpp"
#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

std::unique_ptr<llvm::TargetMachine> nvptx_machine(detail::ptx::Dialect dialect);

void emit_ptx(DeviceModule& device);

}  // namespace sheaf::compiler
