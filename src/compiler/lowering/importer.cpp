#include "compiler/lowering/importer.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler {

llvm::Function& Importer::import(llvm::Function& function) {
  auto* copy = llvm::cast<llvm::Function>(map_constant(function));
  while (!unfinished_.empty()) {
    const auto [from, to] = unfinished_.pop_back_val();
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(to)) {
      variable->setInitializer(map_constant(*llvm::cast<llvm::GlobalVariable>(from)->getInitializer()));
    } else {
      copy_body(*llvm::cast<llvm::Function>(from), *llvm::cast<llvm::Function>(to));
    }
  }
  return *copy;
}

llvm::Constant* Importer::map_constant(llvm::Constant& constant) {
  return llvm::MapValue(&constant, map_, llvm::RF_NoModuleLevelChanges, types_, this);
}

llvm::Value* Importer::materialize(llvm::Value* value) {
  if (auto* function = llvm::dyn_cast<llvm::Function>(value)) return map_function(*function);
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) return map_variable(*variable);
  if (auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(value)) return map_constant(*alias->getAliasee());
  if (auto* ifunc = llvm::dyn_cast<llvm::GlobalIFunc>(value)) {
    auto* type = llvm::cast<llvm::FunctionType>(map_type(ifunc->getValueType()));
    return destination_.getOrInsertFunction(ifunc->getName(), type).getCallee();
  }
  return nullptr;
}

llvm::Function* Importer::map_function(llvm::Function& function) {
  const bool has_body = !function.isDeclaration() && wants_body(function);
  if (llvm::Function* known = destination_.getFunction(function.getName());
      !has_body && known && known->isDeclaration()) {
    return known;
  }
  const auto linkage = has_body ? llvm::GlobalValue::InternalLinkage : llvm::GlobalValue::ExternalLinkage;
  llvm::Function* copy = llvm::Function::Create(llvm::cast<llvm::FunctionType>(map_type(function.getFunctionType())),
                                                linkage, 0, function.getName(), &destination_);
  copy->setAttributes(function.getAttributes());
  copy->setCallingConv(function.getCallingConv());
  if (has_body) unfinished_.emplace_back(&function, copy);
  return copy;
}

void Importer::copy_body(llvm::Function& from, llvm::Function& to) {
  if (llvm::Error error = from.materialize()) llvm::reportFatalUsageError(std::move(error));
  for (auto [old_argument, new_argument] : llvm::zip_equal(from.args(), to.args())) map_[&old_argument] = &new_argument;
  llvm::SmallVector<llvm::ReturnInst*> returns;
  llvm::CloneFunctionBodyInto(to, from, map_, llvm::RF_NoModuleLevelChanges, returns, "", nullptr, types_, this);
  to.setSubprogram(from.getSubprogram());
  for (llvm::Instruction& instruction : llvm::instructions(to)) {
    instruction.dropDbgRecords();
    instruction.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
  }
  copied(to);
}

llvm::Constant* Importer::map_variable(llvm::GlobalVariable& variable) {
  const unsigned space = variable.getAddressSpace();
  return variable.hasInitializer() ? define(variable, space) : declare(variable, space);
}

llvm::GlobalVariable* Importer::declare(llvm::GlobalVariable& variable, unsigned address_space) {
  llvm::GlobalVariable* known = destination_.getNamedGlobal(variable.getName());
  if (known && known->hasExternalLinkage()) return known;
  auto* copy = new llvm::GlobalVariable(destination_, map_type(variable.getValueType()), variable.isConstant(),
                                        llvm::GlobalValue::ExternalLinkage, nullptr, variable.getName(), nullptr,
                                        llvm::GlobalValue::NotThreadLocal, address_space);
  copy->setAlignment(variable.getAlign());
  return copy;
}

llvm::GlobalVariable* Importer::define(llvm::GlobalVariable& variable, unsigned address_space) {
  llvm::Type* type = map_type(variable.getValueType());
  auto* copy = new llvm::GlobalVariable(destination_, type, variable.isConstant(), llvm::GlobalValue::InternalLinkage,
                                        llvm::UndefValue::get(type), variable.getName(), nullptr,
                                        llvm::GlobalValue::NotThreadLocal, address_space);
  copy->setAlignment(variable.getAlign());
  copy->setUnnamedAddr(variable.getUnnamedAddr());
  if (variable.isConstant()) unfinished_.emplace_back(&variable, copy);
  return copy;
}

}  // namespace sheaf::compiler
