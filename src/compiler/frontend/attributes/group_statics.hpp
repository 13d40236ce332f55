// Gives each `work_group_static` variable its place in local memory.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler {

// Makes each variable of that type, static or automatic, one with SHEAF_GROUP_LOCAL. It goes by the names of types,
// which a linker mixes up, so it runs on a module that has not been linked.
void place_group_statics(llvm::Module& module);

}  // namespace sheaf::compiler
