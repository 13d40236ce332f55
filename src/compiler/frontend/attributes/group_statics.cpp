#include "compiler/frontend/attributes/group_statics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/builtin_names.hpp"
#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {
namespace {

bool is_group_static(const llvm::Type* type) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  const auto* named = llvm::dyn_cast<llvm::StructType>(type);
  return named && named->hasName() &&
         named->getName().split("class.").second.split('.').first ==
             "sycl::ext::oneapi::experimental::work_group_static";
}

llvm::GlobalVariable* make_static(llvm::AllocaInst& automatic) {
  llvm::Type* type = automatic.getAllocatedType();
  auto* variable =
      new llvm::GlobalVariable(*automatic.getModule(), type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                               llvm::Constant::getNullValue(type), "work_group_static");
  variable->setAlignment(automatic.getAlign());
  for (llvm::User* user : llvm::to_vector(automatic.users())) {
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
  }
  automatic.replaceAllUsesWith(variable);
  automatic.eraseFromParent();
  return variable;
}

void annotate_as_local(llvm::Module& module, llvm::ArrayRef<llvm::GlobalVariable*> variables) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Constant* null = llvm::ConstantPointerNull::get(builder.getPtrTy());
  llvm::Constant* text = text_constant(module, group_local_annotation);
  llvm::SmallVector<llvm::Constant*> entries;
  for (llvm::GlobalVariable* variable : variables) {
    entries.push_back(llvm::ConstantStruct::getAnon({variable, text, null, builder.getInt32(0), null}));
  }
  llvm::GlobalVariable* list = module.getOrInsertGlobal("llvm.global.annotations", builder.getPtrTy());
  if (list->hasInitializer()) {
    for (llvm::Value* entry : list->getInitializer()->operands()) entries.push_back(llvm::cast<llvm::Constant>(entry));
  }
  list->replaceInitializer(
      llvm::ConstantArray::get(llvm::ArrayType::get(entries[0]->getType(), entries.size()), entries));
  list->setLinkage(llvm::GlobalValue::AppendingLinkage);
  list->setSection("llvm.metadata");
}

}  // namespace

void place_group_statics(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (is_group_static(variable.getValueType())) variables.push_back(&variable);
  }
  llvm::SmallVector<llvm::AllocaInst*> automatics;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (llvm::Instruction& instruction : function.front()) {
      auto* automatic = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (automatic && is_group_static(automatic->getAllocatedType())) automatics.push_back(automatic);
    }
  }
  for (llvm::AllocaInst* automatic : automatics) variables.push_back(make_static(*automatic));
  for (llvm::GlobalVariable* variable : variables) variable->setThreadLocal(true);
  if (!variables.empty()) annotate_as_local(module, variables);
}

}  // namespace sheaf::compiler
