// Turns `__sheaf_atomic_scope` and `__sheaf_fence` into LLVM's synchronisation scopes.
//
// Where a scope or an order is not a constant, or an address cannot be traced, the strongest stands in for it.
#include <llvm/IR/IRBuilder.h>

#include <sheaf/detail/builtins.hpp>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

detail::scope scope_in(const llvm::Value* argument) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(argument);
  const auto widest = static_cast<std::uint64_t>(detail::scope::system);
  return static_cast<detail::scope>(constant ? constant->getLimitedValue(widest) : widest);
}

llvm::AtomicOrdering order_in(const llvm::Value* argument) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(argument);
  switch (constant ? constant->getSExtValue() : __ATOMIC_SEQ_CST) {
    case __ATOMIC_RELAXED: return llvm::AtomicOrdering::Monotonic;
    case __ATOMIC_CONSUME:
    case __ATOMIC_ACQUIRE: return llvm::AtomicOrdering::Acquire;
    case __ATOMIC_RELEASE: return llvm::AtomicOrdering::Release;
    case __ATOMIC_ACQ_REL: return llvm::AtomicOrdering::AcquireRelease;
    default: return llvm::AtomicOrdering::SequentiallyConsistent;
  }
}

void scope_operations_on(llvm::Value& address, llvm::SyncScope::ID scope) {
  for (llvm::Use& use : address.uses()) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const unsigned address_operand = llvm::isa<llvm::StoreInst>(user) ? 1 : 0;
    if (use.getOperandNo() != address_operand) continue;
    if (llvm::isa<llvm::GetElementPtrInst>(user)) scope_operations_on(*user, scope);
    if (user->isAtomic()) llvm::setAtomicSyncScopeID(user, scope);
  }
}

}  // namespace

void apply_scopes(llvm::Module& module, llvm::ArrayRef<const char*> names) {
  const auto id_of = [&](const llvm::Value* argument) {
    return module.getContext().getOrInsertSyncScopeID(names[static_cast<int>(scope_in(argument))]);
  };
  for (llvm::CallInst* call : calls_of(module.getFunction(symbol_of(Builtin::atomic_scope)))) {
    scope_operations_on(*call, id_of(call->getArgOperand(1)));
    replace(*call, call->getArgOperand(0));
  }
  for (llvm::CallInst* call : calls_of(module.getFunction(symbol_of(Builtin::fence)))) {
    const llvm::AtomicOrdering order = order_in(call->getArgOperand(0));
    if (order != llvm::AtomicOrdering::Monotonic && scope_in(call->getArgOperand(1)) != detail::scope::work_item) {
      llvm::IRBuilder<>(call).CreateFence(order, id_of(call->getArgOperand(1)));
    }
    call->eraseFromParent();
  }
}

}  // namespace sheaf::compiler
