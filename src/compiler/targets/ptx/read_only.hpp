// Marks the loads of memory that does not change while a kernel runs. They go through the read-only cache, and may be
// moved past stores and barriers.
#pragma once

#include <llvm/IR/Function.h>

namespace sheaf::compiler {

// Those of tables and constant variables. The optimiser moves arithmetic down to its use, and unless such loads can
// follow, each holds registers till then.
void mark_constant_loads(llvm::Function& function);

// Those through a kernel's `__restrict__` parameters, if it never writes through them. The same for the captured
// pointers that it passes to such parameters of one call, outside which it writes to no global memory.
void mark_restricted_loads(llvm::Function& kernel);

}  // namespace sheaf::compiler
