#include "compiler/frontend/attributes/call_locals.hpp"

#include <llvm/IR/InstrTypes.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/builtin_names.hpp"
#include "compiler/callers.hpp"
#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {
namespace {

llvm::GlobalVariable* copy_of(llvm::GlobalVariable& variable) {
  auto* copy = new llvm::GlobalVariable(*variable.getParent(), variable.getValueType(), /*isConstant=*/false,
                                        llvm::GlobalValue::InternalLinkage, variable.getInitializer(),
                                        variable.getName(), nullptr, variable.getThreadLocalMode());
  copy->setAlignment(variable.getAlign());
  copy_annotations(variable, *copy);
  return copy;
}

void call_own_copy(llvm::CallBase& call, llvm::ArrayRef<llvm::GlobalVariable*> variables) {
  llvm::ValueToValueMapTy copies;
  for (llvm::GlobalVariable* variable : variables) copies[variable] = copy_of(*variable);
  llvm::Function* copy = llvm::CloneFunction(call.getCalledFunction(), copies);
  copy->setComdat(nullptr);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  call.setCalledFunction(copy);
}

}  // namespace

void separate_call_locals(llvm::Module& module) {
  const llvm::SmallVector<llvm::GlobalVariable*> locals = annotated_variables(module, group_local_annotation);
  for (llvm::GlobalValue* function : annotated_values(module, "sheaf.per_call")) {
    const auto is_own = [&](llvm::GlobalVariable* each) {
      return callers_of(*each).contains(llvm::cast<llvm::Function>(function));
    };
    const auto own = llvm::to_vector(llvm::make_filter_range(locals, is_own));
    for (llvm::User* user : llvm::to_vector(function->users())) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call && call->getCalledFunction() == function) call_own_copy(*call, own);
    }
  }
}

}  // namespace sheaf::compiler
