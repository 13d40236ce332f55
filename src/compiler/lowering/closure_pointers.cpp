// Says that the pointers in a kernel's closure are global ones.
//
// The host wrote them, and it has no address in a work-item's or a group's memory. That holds as long as the kernel
// does not store to its closure, which a `mutable` member would let it do.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

// False if something but `writer` may write through `address`.
bool collect_loads(llvm::Value& address, llvm::SmallVectorImpl<llvm::LoadInst*>& loads,
                   const llvm::User* writer = nullptr) {
  return llvm::all_of(address.uses(), [&](llvm::Use& use) {
    llvm::User* user = use.getUser();
    if (user == writer || llvm::isa<llvm::LifetimeIntrinsic>(user)) return true;
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) return collect_loads(*user, loads, writer);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
      loads.push_back(load);
      return true;
    }
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
    return copy && &use == &copy->getRawSourceUse();
  });
}

// Whether `copy` fills the variable, and nothing else writes to it.
bool is_only_a_copy(llvm::AllocaInst& variable, const llvm::MemCpyInst& copy) {
  const std::optional<llvm::TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  llvm::SmallVector<llvm::LoadInst*> loads;
  return size && length && length->equalsInt(*size) && collect_loads(variable, loads, &copy);
}

}  // namespace

void mark_global(llvm::Instruction& pointer) {
  llvm::IRBuilder<> builder(pointer.getNextNode());
  llvm::Value* global = builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(global_space));
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, pointer.getType()),
                            [&](llvm::Use& use) { return use.getUser() != global; });
}

void read_parameters_in_place(llvm::Function& kernel) {
  llvm::Argument* closure = kernel.getArg(0);
  llvm::SmallVector<llvm::LoadInst*> loads;
  if (!collect_loads(*closure, loads)) return;
  for (llvm::MemCpyInst* copy : instructions_in<llvm::MemCpyInst>(kernel)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(copy->getRawDest());
    std::int64_t offset = 0;
    const llvm::Value* source =
        llvm::GetPointerBaseWithConstantOffset(copy->getRawSource(), offset, kernel.getDataLayout());
    if (!variable || source != closure || !is_only_a_copy(*variable, *copy)) continue;
    if (llvm::commonAlignment(closure->getParamAlign().valueOrOne(), offset) < variable->getAlign()) continue;

    copy->eraseFromParent();
    for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
    llvm::IRBuilder<> builder(variable);
    replace(*variable, builder.CreateInBoundsPtrAdd(closure, builder.getInt64(offset)));
  }
}

bool only_reads_closure(llvm::Function& kernel) {
  llvm::SmallVector<llvm::LoadInst*> loads;
  return collect_loads(*kernel.getArg(0), loads);
}

void mark_closure_pointers(llvm::Function& kernel) {
  llvm::SmallVector<llvm::LoadInst*> loads;
  if (!collect_loads(*kernel.getArg(0), loads)) return;
  for (llvm::LoadInst* load : loads) {
    if (load->getType()->isPointerTy()) mark_global(*load);
  }
}

}  // namespace sheaf::compiler
