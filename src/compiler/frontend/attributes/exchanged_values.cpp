#include "compiler/frontend/attributes/exchanged_values.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/builtin_names.hpp"
#include "compiler/callers.hpp"

namespace sheaf::compiler {
namespace {

template <class FunctionOrCall>
void drop_promises(FunctionOrCall& target) {
  for (unsigned i = 0; i < target.arg_size(); ++i) target.removeParamAttr(i, llvm::Attribute::NoUndef);
  target.removeRetAttr(llvm::Attribute::NoUndef);
}

bool is_signal_fence(const llvm::Instruction& instruction) {
  const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction);
  return fence != nullptr && fence->getSyncScopeID() == llvm::SyncScope::SingleThread;
}

// The value may go through any helper on its way, such as one that takes a `double` apart.
FunctionSet functions_round_exchanges(const llvm::Module& module) {
  FunctionSet functions;
  for (const Builtin builtin : {Builtin::shuffle, Builtin::group_scratch}) {
    if (const llvm::Function* function = module.getFunction(symbol_of(builtin))) functions.insert(function);
  }
  add_all_callers(functions);
  add_all_callees(functions);
  return functions;
}

}  // namespace

void loosen_exchanged_values(llvm::Module& module) {
  const FunctionSet functions = functions_round_exchanges(module);
  for (llvm::Function& function : module) {
    // MemorySanitizer's callers and callees have to agree on the promise, across files too.
    if (!functions.contains(&function) || function.hasFnAttribute(llvm::Attribute::SanitizeMemory)) continue;
    drop_promises(function);
    const bool casts_pointers = llvm::any_of(llvm::instructions(function), is_signal_fence);
    for (llvm::Instruction& each : llvm::instructions(function)) {
      if (casts_pointers) each.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
      each.setMetadata(llvm::LLVMContext::MD_noundef, nullptr);
      auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
      if (call == nullptr) continue;
      drop_promises(*call);
      llvm::Function* callee = callee_of(*call);
      if (callee != nullptr && callee->isDeclaration() && !callee->isIntrinsic()) drop_promises(*callee);
    }
  }
}

}  // namespace sheaf::compiler
