// Turns the host's one kind of pointer into SPIR-V's generic one.
//
// Variables move to the address spaces that hold them, and their addresses are cast to generic where they are taken.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/importer.hpp"
#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

class GenericPointers : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (type->isPointerTy()) {
      return type->getPointerAddressSpace() == 0 ? llvm::PointerType::get(type->getContext(), generic_space) : type;
    }
    const auto parts = llvm::map_to_vector(type->subtypes(), [&](llvm::Type* part) { return remapType(part); });
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isFunctionTy()) {
      return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    }
    if (auto* vector = llvm::dyn_cast<llvm::VectorType>(type)) return llvm::VectorType::get(parts[0], vector);
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    return llvm::StructType::get(type->getContext(), parts, llvm::cast<llvm::StructType>(type)->isPacked());
  }
};

class SpirvImporter : public Importer {
 public:
  using Importer::Importer;

 private:
  // SPIR-V's constant address space cannot be cast to generic, so constants are global variables.
  llvm::Constant* map_variable(llvm::GlobalVariable& variable) override {
    if (variable.getAddressSpace() != 0) return Importer::map_variable(variable);
    llvm::GlobalVariable* copy =
        variable.isDeclaration() ? declare(variable, global_space) : define(variable, global_space);
    return llvm::ConstantExpr::getAddrSpaceCast(copy, llvm::PointerType::get(variable.getContext(), generic_space));
  }

  void copied(llvm::Function& function) override {
    for (llvm::AllocaInst* generic : instructions_in<llvm::AllocaInst>(function)) {
      llvm::AllocaInst* variable =
          llvm::IRBuilder<>(&function.front().front()).CreateAlloca(generic->getAllocatedType(), private_space);
      variable->setAlignment(generic->getAlign());
      replace(*generic, llvm::IRBuilder<>(generic).CreateAddrSpaceCast(variable, generic->getType()));
    }
  }
};

// The math built-ins that have a second result were given a private variable for it.
void restore_private_parameters(llvm::Function& function) {
  if (!function.isDeclaration() || !function.hasFnAttribute(spirv_builtin_attribute) || function.arg_empty()) return;
  if (!function.getFunctionType()->params().back()->isPointerTy()) return;
  llvm::SmallVector<llvm::Type*> parameters(function.getFunctionType()->params());
  parameters.back() = llvm::PointerType::get(function.getContext(), private_space);
  llvm::Function* restored =
      llvm::Function::Create(llvm::FunctionType::get(function.getReturnType(), parameters, false),
                             function.getLinkage(), "", function.getParent());
  restored->takeName(&function);
  for (llvm::CallInst* call : calls_of(&function)) {
    llvm::Use& last = call->getArgOperandUse(call->arg_size() - 1);
    last.set(llvm::IRBuilder<>(call).CreateAddrSpaceCast(last, parameters.back()));
    call->setCalledFunction(restored);
  }
}

}  // namespace

void copy_with_generic_pointers(llvm::ArrayRef<llvm::Function*> roots, llvm::Module& module) {
  GenericPointers types;
  SpirvImporter importer(module, &types);
  for (llvm::Function* root : roots) importer.import(*root).setLinkage(llvm::GlobalValue::ExternalLinkage);

  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    restore_private_parameters(function);
    if (!function.isIntrinsic()) continue;
    if (const std::optional<llvm::Function*> renamed = llvm::Intrinsic::remangleIntrinsicFunction(&function)) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
    }
  }
}

// Intel's GPU compiler has no `OpPtrEqual`. In a narrower address space, null could be a variable's address.
void compare_addresses(llvm::Function& function) {
  for (llvm::ICmpInst* comparison : instructions_in<llvm::ICmpInst>(function)) {
    llvm::Type* type = comparison->getOperand(0)->getType();
    if (!type->isPtrOrPtrVectorTy()) continue;
    llvm::IRBuilder<> builder(comparison);
    llvm::Type* word = function.getDataLayout().getIntPtrType(type);
    for (llvm::Use& side : comparison->operands()) side.set(builder.CreatePtrToInt(side, word));
  }
}

}  // namespace sheaf::compiler
