// Gives atomic read-modify-write operations their order and scope.
//
// LLVM's back end drops both, and emits an `atom` that is relaxed and has the device's scope.
#pragma once

#include <llvm/IR/Function.h>

namespace sheaf::compiler {

// It hides operations from the optimiser, so it comes last.
void lower_nvptx_atomics(llvm::Function& function);

}  // namespace sheaf::compiler
