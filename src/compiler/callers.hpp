// Walks the call graph upwards.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

namespace sheaf::compiler {

using FunctionSet = llvm::SetVector<const llvm::Function*>;

// The functions that call `callee` or take its address.
inline FunctionSet callers_of(const llvm::Value& callee) {
  FunctionSet callers;
  for (const llvm::User* user : callee.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) callers.insert(instruction->getFunction());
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

}  // namespace sheaf::compiler
