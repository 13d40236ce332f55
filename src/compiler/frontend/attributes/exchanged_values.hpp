// Allows two liberties that GPU code takes with the values that it shuffles and broadcasts.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler {

// - In `int x; if (lane == 0) x = f(); x = __shfl(x, 0);` LLVM would conclude that the lane is 0, as clang promises
//   that arguments have values. No code that runs with such an exchange keeps that promise.
// - A structure is moved as words through a cast pointer, with a signal fence after it. LLVM does not apply a fence to
//   private variables, so the accesses of a function with one lose their types.
void loosen_exchanged_values(llvm::Module& module);

}  // namespace sheaf::compiler
