// Gives each call of `group_local_memory` an object of its own.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler {

// Each call of a function that is annotated "sheaf.per_call" gets a copy of it, and of its local memory.
void separate_call_locals(llvm::Module& module);

}  // namespace sheaf::compiler
