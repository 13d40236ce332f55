// Spells out `redux.sync` over a whole warp as shuffles, for cards before sm_80.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler {

bool is_warp_reduction(const llvm::Function& function);
void expand_warp_reductions(llvm::Module& module);

}  // namespace sheaf::compiler
