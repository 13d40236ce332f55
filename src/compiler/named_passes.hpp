// Gives passes names, by which `opt` runs one alone and the verifier says which one broke the IR.
//
//   opt -load libclang-cpp.so -load-pass-plugin sheaf-plugin.so -passes=sheaf-NAME
//   sheaf++ -Xclang -mllvm -Xclang -sheaf-verify
#pragma once

#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace sheaf::compiler {

inline llvm::cl::opt<bool> verifies_passes("sheaf-verify",
                                           llvm::cl::desc("Verify the IR after each of Sheaf's passes"));

inline void verify_after(llvm::StringRef pass, const llvm::Function& function) {
  if (verifies_passes && llvm::verifyFunction(function, &llvm::errs())) {
    llvm::reportFatalInternalError("the IR is invalid after sheaf-" + pass);
  }
}

inline void verify_after(llvm::StringRef pass, const llvm::Module& module) {
  if (verifies_passes && llvm::verifyModule(module, &llvm::errs())) {
    llvm::reportFatalInternalError("the IR is invalid after sheaf-" + pass);
  }
}

struct NamedPass : llvm::PassInfoMixin<NamedPass> {
  using Body = void (*)(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);

  NamedPass(llvm::StringRef suffix, Body body) : suffix(suffix), body(body) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    body(module, analyses);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  llvm::StringRef suffix;  // What follows "sheaf-".
  Body body;
};

// `passes` has static storage.
inline void register_named_passes(llvm::PassBuilder& builder, llvm::ArrayRef<NamedPass> passes) {
  builder.registerPipelineParsingCallback([passes](llvm::StringRef name, llvm::ModulePassManager& manager,
                                                   llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    const auto* found =
        llvm::find_if(passes, [&](const NamedPass& pass) { return name == "sheaf-" + pass.suffix.str(); });
    if (found != passes.end()) manager.addPass(NamedPass(*found));
    return found != passes.end();
  });
}

}  // namespace sheaf::compiler
