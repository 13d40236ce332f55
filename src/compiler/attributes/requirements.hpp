// Copies the kernel attributes to the records of the kernels that they apply to.
#pragma once

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {

// It reads the calls that tokens.cpp has put in, so it runs before anything is inlined.
void record_requirements(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels);

}  // namespace sheaf::compiler
