// Turns a work-group's variable into the middle of a larger one, whose ends the code that uses it poisons.
//
// AddressSanitizer gives red zones to other variables by itself, but not to those that are `thread_local`.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/builtin_names.hpp"
#include "compiler/frontend/hip/hip.hpp"
#include "compiler/kernel_records.hpp"
#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler::hip {
namespace {

void add_red_zones(llvm::GlobalVariable& variable, llvm::ArrayRef<llvm::IntrinsicInst*> addresses) {
  llvm::Module& module = *variable.getParent();
  const llvm::Align alignment = std::max(variable.getAlign().valueOrOne(), llvm::Align(16));
  const std::uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
  const std::uint64_t zone = llvm::alignTo(std::clamp<std::uint64_t>(size / 4, 128, 4096), alignment);
  const std::uint64_t whole = llvm::alignTo(size, alignment) + 2 * zone;

  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), whole);
  auto* guarded = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                           llvm::Constant::getNullValue(type), variable.getName() + ".guarded",
                                           &variable, variable.getThreadLocalMode());
  guarded->setAlignment(alignment);
  guarded->copyMetadata(&variable, zone);
  variable.replaceAllUsesWith(guarded);
  variable.eraseFromParent();

  for (llvm::IntrinsicInst* start : addresses) {
    const auto uses = llvm::to_vector(llvm::make_pointer_range(start->uses()));
    llvm::IRBuilder<> builder(start->getNextNode());
    const auto at = [&](std::uint64_t offset) { return builder.CreatePtrAdd(start, builder.getInt64(offset)); };
    const llvm::FunctionCallee poison = module.getOrInsertFunction("__asan_poison_memory_region", builder.getVoidTy(),
                                                                   builder.getPtrTy(), builder.getInt64Ty());
    builder.CreateCall(poison, {start, builder.getInt64(zone)});
    builder.CreateCall(poison, {at(zone + size), builder.getInt64(whole - zone - size)});
    llvm::Value* middle = at(zone);
    for (llvm::Use* use : uses) use->set(middle);
  }
}

}  // namespace

void guard_shared_variables(llvm::Module& host) {
  for (llvm::GlobalVariable* variable : annotated_variables(host, group_local_annotation)) {
    llvm::SmallVector<llvm::IntrinsicInst*> addresses;
    for (llvm::User* user : variable->users()) {
      if (auto* address = llvm::dyn_cast<llvm::IntrinsicInst>(user)) addresses.push_back(address);
    }
    const auto is_checked = [](const llvm::Instruction* address) {
      return address->getFunction()->hasFnAttribute(llvm::Attribute::SanitizeAddress);
    };
    if (variable->hasLocalLinkage() && llvm::any_of(addresses, is_checked)) add_red_zones(*variable, addresses);
  }
}

}  // namespace sheaf::compiler::hip
