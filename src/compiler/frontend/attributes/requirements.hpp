// Writes into each kernel's record what its attributes require, and which specialization constants it reads.
#pragma once

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {

// It reads the calls that tokens.cpp has put in, so it runs before anything is inlined.
void record_requirements(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels);

}  // namespace sheaf::compiler
