// Says that the pointers in a kernel's closure are global ones.
//
// The host wrote them, and it has no address in a work-item's or a group's memory. That holds as long as the kernel
// does not store to its closure, which a `mutable` member would let it do.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

// False if something may write through `address`.
bool collect_loads(llvm::Value& address, llvm::SmallVectorImpl<llvm::LoadInst*>& loads) {
  return llvm::all_of(address.uses(), [&](llvm::Use& use) {
    llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) return collect_loads(*user, loads);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
      loads.push_back(load);
      return true;
    }
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
    return copy && &use == &copy->getRawSourceUse();
  });
}

void mark_global(llvm::Instruction& pointer) {
  llvm::IRBuilder<> builder(pointer.getNextNode());
  llvm::Value* global = builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(global_space));
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, pointer.getType()),
                            [&](llvm::Use& use) { return use.getUser() != global; });
}

}  // namespace

void mark_closure_pointers(llvm::Function& kernel) {
  llvm::SmallVector<llvm::LoadInst*> loads;
  if (!collect_loads(*kernel.getArg(0), loads)) return;
  for (llvm::LoadInst* load : loads) {
    if (load->getType()->isPointerTy()) mark_global(*load);
  }
}

}  // namespace sheaf::compiler
