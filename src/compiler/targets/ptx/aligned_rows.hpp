// Gives a kernel a second body, for when the rows of its local arrays are aligned.
//
// CUDA's tiles have constant sizes, so neighbours in a row are read with one wide load. The pitch of a SYCL tile is a
// value in the closure, and hides that. Where it alone stands in the way, the kernel tests on entry whether the pitch
// is a multiple of four, as it mostly is, and then runs a copy of itself that knows so.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// Run it last: the optimiser would merge what the copy knows into the test, where code generation does not look.
void version_for_aligned_rows(llvm::Function& kernel, Optimizer& optimizer);

}  // namespace sheaf::compiler
