// Turns each reference to the host object of a device variable into a load of its slot.
//
// The slot holds the address of the running device's own copy, so `__sheaf_global_address` becomes the identity. A
// variable is known by being that built-in's argument, or else by its type.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

bool has_device_global_type(const llvm::GlobalVariable& variable) {
  const auto* type = llvm::dyn_cast<llvm::StructType>(variable.getValueType());
  return type && type->hasName() && type->getName().starts_with("class.sycl::ext::oneapi::experimental::device_global");
}

void redirect_to_slot(llvm::GlobalVariable& variable, const std::string& name) {
  llvm::Type* pointer = variable.getType();
  auto* slot = new llvm::GlobalVariable(*variable.getParent(), pointer, /*isConstant=*/true,
                                        llvm::GlobalValue::ExternalLinkage, nullptr, name);
  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) continue;
    llvm::Value*& address = addresses[user->getFunction()];
    if (!address) {
      llvm::IRBuilder<> builder(&*user->getFunction()->front().getFirstNonPHIOrDbgOrAlloca());
      address = builder.CreateLoad(pointer, slot);
    }
    use.set(address);
  }
}

}  // namespace

void bind_device_variables(DeviceModule& device) {
  llvm::SetVector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : device.module->globals()) {
    if (has_device_global_type(variable)) variables.insert(&variable);
  }
  for (llvm::CallInst* call : calls_of(device.module->getFunction(symbol_of(Builtin::global_address)))) {
    // The runtime knows a variable by its address and size, so a part of a larger one will not do.
    llvm::Value* host = call->getArgOperand(0);
    auto* whole = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(host));
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
    if (whole) {
      if (host != whole || !size || !size->equalsInt(whole->getDataLayout().getTypeAllocSize(whole->getValueType()))) {
        continue;
      }
      variables.insert(whole);
    }
    replace(*call, host);
  }
  for (llvm::GlobalVariable* variable : variables) {
    device.result.variables.push_back(variable->getName().str());
    redirect_to_slot(*variable, device.job.slot_of(variable->getName()));
  }
}

}  // namespace sheaf::compiler
