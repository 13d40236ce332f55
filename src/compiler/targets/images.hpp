// Compiles a module's kernels for GPUs, embeds the code, and completes their records.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Passes/PassBuilder.h>

#include <memory>

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {

// The images are made in other processes, while this one optimises the module.
class GpuImages {
 public:
  GpuImages();
  ~GpuImages();

  // It needs the kernels as the front end wrote them, and leaves their functions as they are.
  void start(llvm::Module& module, llvm::ArrayRef<KernelRecord> records);
  // Completes the records. What a target cannot run becomes a diagnostic.
  void finish();

 private:
  struct Pending;
  std::unique_ptr<Pending> pending_;
};

// Lets `opt` run each pass of each lowering alone.
void register_gpu_passes(llvm::PassBuilder& builder);

// Sets `may_assert` on each kernel that can reach an `assert`, whatever the targets are.
void mark_asserting_kernels(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels);

}  // namespace sheaf::compiler
