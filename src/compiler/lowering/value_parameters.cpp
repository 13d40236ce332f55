// Turns a `byval` parameter of a function that was not inlined into a pointer, from which the callee makes its own
// copy.
//
// With short pointers NVPTX crashes on such a parameter, and SPIR-V would pass it in the wrong address space.
#include <llvm/IR/IRBuilder.h>

#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

void copy_on_entry(llvm::Argument& parameter) {
  llvm::Function& function = *parameter.getParent();
  llvm::IRBuilder<> builder(&function.front().front());
  llvm::AllocaInst* copy = builder.CreateAlloca(parameter.getParamByValType());
  copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
  parameter.replaceAllUsesWith(copy);
  builder.SetInsertPoint(function.front().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateMemCpy(copy, copy->getAlign(), &parameter, parameter.getParamAlign(),
                       *copy->getAllocationSize(function.getDataLayout()));
}

}  // namespace

void copy_value_parameters(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Argument& parameter : function.args()) {
      if (!parameter.hasByValAttr() || function.hasFnAttribute(kernel_attribute)) continue;
      if (!function.isDeclaration()) copy_on_entry(parameter);
      parameter.removeAttr(llvm::Attribute::ByVal);
    }
    for (llvm::CallInst* call : instructions_in<llvm::CallInst>(function)) {
      for (unsigned index = 0; index < call->arg_size(); ++index) call->removeParamAttr(index, llvm::Attribute::ByVal);
    }
  }
}

}  // namespace sheaf::compiler
