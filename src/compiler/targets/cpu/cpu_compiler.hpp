// The CPU's kernel compiler, which gives each kernel's record a span function. docs/cpu-compiler.md describes it.
//
// It works in three steps, and LLVM's pipeline runs in between.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Passes/OptimizationLevel.h>

#include "compiler/kernel_records.hpp"
#include "compiler/named_passes.hpp"

namespace sheaf::compiler::cpu {

// At the pipeline's start, while the annotations are still there: copies the kernels.
void prepare_kernels(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels, llvm::OptimizationLevel level,
                     llvm::ModuleAnalysisManager& analyses);

// Before the loop vectoriser: turns the copies into spans.
struct WriteSpans : llvm::PassInfoMixin<WriteSpans> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
  static bool isRequired() { return true; }
};

// At the pipeline's end, before the sanitizers: gives local variables and stacks their memory, and large files' kernels
// their machine code.
struct FinishKernels : llvm::PassInfoMixin<FinishKernels> {
  explicit FinishKernels(llvm::OptimizationLevel given = llvm::OptimizationLevel::O2) : level(given) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;
  static bool isRequired() { return true; }

  llvm::OptimizationLevel level;
};

// For `opt`: each of the steps, and each pass within them.
llvm::ArrayRef<NamedPass> named_passes();

}  // namespace sheaf::compiler::cpu
