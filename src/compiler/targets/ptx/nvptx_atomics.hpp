// Gives atomic read-modify-write operations their order and scope.
//
// LLVM's back end drops both, and emits an `atom` that is relaxed and has the device's scope.
#pragma once

#include <llvm/IR/Function.h>

namespace sheaf::compiler {

// It hides operations from the optimiser, so it comes last.
void lower_nvptx_atomics(llvm::Function& function);

// Makes atomic operations of the calls of `__sheaf_atomic_add_narrow`.
void use_narrow_atomics(llvm::Module& module);
// The back end makes a loop of any that adds a pair. `capability` is the card's, as in 90 for sm_90.
void add_pairs_atomically(llvm::Module& module, unsigned capability);

}  // namespace sheaf::compiler
