// Compiles a module's kernels for GPUs, embeds the code, and completes their records.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Passes/PassBuilder.h>

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {

// It needs the kernels as the front end wrote them, and leaves their functions as they are. What a target cannot run
// becomes a diagnostic.
void embed_gpu_images(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels);

// Lets `opt` run each pass of each lowering alone.
void register_gpu_passes(llvm::PassBuilder& builder);

// Sets `may_assert` on each kernel that can reach an `assert`, whatever the targets are.
void mark_asserting_kernels(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels);

}  // namespace sheaf::compiler
