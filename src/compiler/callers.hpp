// Walks the call graph.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace sheaf::compiler {

using FunctionSet = llvm::SetVector<const llvm::Function*>;

// Null for a call through a pointer. A constructor is often called by an alias.
inline llvm::Function* callee_of(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

// The functions that call `callee` or take its address.
inline FunctionSet callers_of(const llvm::Value& callee) {
  FunctionSet callers;
  for (const llvm::User* user : callee.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) callers.insert(instruction->getFunction());
    if (llvm::isa<llvm::GlobalAlias>(user)) callers.insert_range(callers_of(*user));
  }
  return callers;
}

// Adds whatever reaches one of `functions` by way of functions that `admits` accepts.
inline void add_all_callers(FunctionSet& functions, llvm::function_ref<bool(const llvm::Function&)> admits = nullptr) {
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const llvm::Function* caller : callers_of(*functions[i])) {
      if (!admits || admits(*caller)) functions.insert(caller);
    }
  }
}

// Adds the definitions that `functions` call, directly or not, but for calls that do not return.
template <class Set>
void add_all_callees(Set& functions) {
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const llvm::Instruction& each : llvm::instructions(*functions[i])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
      llvm::Function* callee = call != nullptr && !call->doesNotReturn() ? callee_of(*call) : nullptr;
      if (callee != nullptr && !callee->isDeclaration()) functions.insert(callee);
    }
  }
}

}  // namespace sheaf::compiler
