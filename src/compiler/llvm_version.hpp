// What depends on LLVM's version: headers that move, and calls whose form changes between releases.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

static_assert(LLVM_VERSION_MAJOR == 22, "the plug-in is written for LLVM 22 (package llvm-22-dev)");

namespace sheaf::compiler {

// Has `add(passes, level)` called at the start of every pipeline that clang builds, -O0's included.
template <class Add>
void at_pipeline_start(llvm::PassBuilder& builder, Add add) {
  builder.registerPipelineStartEPCallback(add);
}

}  // namespace sheaf::compiler
