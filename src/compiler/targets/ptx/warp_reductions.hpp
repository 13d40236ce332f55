// Turns each `redux.sync`, which needs sm_80, into PTX that has it in a comment beside the shuffles that sm_75 needs.
// The runtime swaps the two for a card that has the instruction; <sheaf/detail/kernel_abi.hpp> has the marks.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler {

void lower_warp_reductions(llvm::Module& module);

}  // namespace sheaf::compiler
