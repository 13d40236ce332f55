// Makes a function have the same type in the module that exports it and in those that import it.
//
// SPIR-V's pointers have types, which the back end guesses from their uses, and a linker refuses two guesses that
// differ. A step of no bytes makes it guess a byte.
#include <llvm/IR/IRBuilder.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

llvm::Value* as_bytes(llvm::Value* pointer, llvm::BasicBlock::iterator place) {
  llvm::IRBuilder<> types(pointer->getContext());
  return llvm::GetElementPtrInst::Create(types.getInt8Ty(), pointer, {types.getInt64(0)}, "", place);
}

void give_as_bytes(llvm::Use& use) {
  if (use->getType()->isPointerTy())
    use.set(as_bytes(use, llvm::cast<llvm::Instruction>(use.getUser())->getIterator()));
}

void take_as_bytes(llvm::Value& value, llvm::BasicBlock::iterator place) {
  if (!value.getType()->isPointerTy()) return;
  llvm::Value* bytes = as_bytes(&value, place);
  value.replaceUsesWithIf(bytes, [&](llvm::Use& use) { return use.getUser() != bytes; });
}

}  // namespace

void link_by_byte_pointers(DeviceModule& device) {
  for (llvm::Function& function : *device.module) {
    const bool is_linked = function.isDeclaration() ? llvm::is_contained(device.result.imports, function.getName())
                                                    : !function.hasLocalLinkage() &&
                                                          function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL;
    if (!is_linked) continue;
    for (llvm::CallInst* call : calls_of(&function)) {
      for (llvm::Use& argument : call->args()) give_as_bytes(argument);
      take_as_bytes(*call, std::next(call->getIterator()));
    }
    if (function.isDeclaration()) continue;
    for (llvm::Argument& parameter : function.args())
      take_as_bytes(parameter, function.front().getFirstNonPHIOrDbgOrAlloca());
    for (llvm::ReturnInst* exit : instructions_in<llvm::ReturnInst>(function)) {
      for (llvm::Use& result : exit->operands()) give_as_bytes(result);
    }
  }
}

}  // namespace sheaf::compiler
