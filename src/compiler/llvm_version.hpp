// What depends on LLVM's version: headers that move, and calls whose form changes between releases.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

static_assert(LLVM_VERSION_MAJOR == 22, "the plug-in is written for LLVM 22 (package llvm-22-dev)");

namespace sheaf::compiler {

// Has `add(passes, level)` called at the start of every pipeline that clang builds, -O0's included.
template <class Add>
void at_pipeline_start(llvm::PassBuilder& builder, Add add) {
  builder.registerPipelineStartEPCallback(add);
}

// Has `add(passes)` called once inlining is done, before loops are vectorised and sanitizers instrument the code.
template <class Add>
void before_vectorizers(llvm::PassBuilder& builder, Add add) {
  builder.registerOptimizerEarlyEPCallback(
      [add](llvm::ModulePassManager& passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase) { add(passes); });
}

// Has `add(passes, level)` called once the code is optimised, before sanitizers instrument it.
template <class Add>
void before_sanitizers(llvm::PassBuilder& builder, Add add) {
  builder.registerOptimizerLastEPCallback([add](llvm::ModulePassManager& passes, llvm::OptimizationLevel level,
                                                llvm::ThinOrFullLTOPhase) { add(passes, level); });
}

// For the settings of a back end that have no other interface.
inline void set_llvm_option(llvm::StringRef name, llvm::StringRef value) {
  if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name)) option->addOccurrence(0, name, value);
}

inline std::unique_ptr<llvm::TargetMachine> make_target_machine(llvm::StringRef name, llvm::StringRef processor,
                                                                llvm::StringRef features, llvm::CodeGenOptLevel level,
                                                                std::optional<llvm::Reloc::Model> relocations = {}) {
  const llvm::Triple triple(name);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) llvm::reportFatalUsageError(llvm::StringRef(error));
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, processor, features, {}, relocations, std::nullopt, level));
}

// The module's source locations belong to the host's, so they are dropped.
inline std::string emit_code(llvm::TargetMachine& machine, llvm::Module& module, llvm::CodeGenFileType type) {
  llvm::StripDebugInfo(module);
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) llvm::reportFatalUsageError("no code generator");
  passes.run(module);
  return std::string(code);
}

}  // namespace sheaf::compiler
