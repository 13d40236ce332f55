// The CPU's kernel compiler, which gives each kernel's record a span function. docs/cpu-compiler.md describes it.
//
// It works in two steps, and LLVM's pipeline inlines and simplifies the kernels in between.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Passes/OptimizationLevel.h>

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler::cpu {

// At the pipeline's start, while the annotations are still there: copies the kernels.
void prepare_kernels(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels, llvm::OptimizationLevel level);

// Before the loop vectoriser: turns the copies into spans.
struct WriteSpans : llvm::PassInfoMixin<WriteSpans> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
  static bool isRequired() { return true; }
};

}  // namespace sheaf::compiler::cpu
