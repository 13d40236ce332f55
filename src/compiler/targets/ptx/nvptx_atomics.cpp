#include "compiler/targets/ptx/nvptx_atomics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

// The operation and the letter of its type. Null for one that the back end makes a loop of `cas`, scope and all.
const char* atom_operation(const AtomicRMWInst& atomic) {
  const bool is_narrow = atomic.getType()->isIntegerTy(32);
  switch (atomic.getOperation()) {
    case AtomicRMWInst::Xchg: return "exch.b";
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return "add.u";
    case AtomicRMWInst::And: return "and.b";
    case AtomicRMWInst::Or: return "or.b";
    case AtomicRMWInst::Xor: return "xor.b";
    case AtomicRMWInst::Max: return "max.s";
    case AtomicRMWInst::Min: return "min.s";
    case AtomicRMWInst::UMax: return "max.u";
    case AtomicRMWInst::UMin: return "min.u";
    case AtomicRMWInst::FAdd: return "add.f";
    case AtomicRMWInst::UIncWrap: return is_narrow ? "inc.u" : nullptr;
    case AtomicRMWInst::UDecWrap: return is_narrow ? "dec.u" : nullptr;
    default: return nullptr;
  }
}

// The back end would make a loop of this, and the hardware adds.
void subtract_by_adding(AtomicRMWInst& atomic) {
  if (atomic.getOperation() != AtomicRMWInst::FSub) return;
  atomic.setOperand(1, llvm::IRBuilder<>(&atomic).CreateFNeg(atomic.getValOperand()));
  atomic.setOperation(AtomicRMWInst::FAdd);
}

void order_by_fences(AtomicRMWInst& atomic) {
  const AtomicOrdering order = atomic.getOrdering();
  const llvm::SyncScope::ID scope = atomic.getSyncScopeID();
  const bool is_total = order == AtomicOrdering::SequentiallyConsistent;
  if (llvm::isReleaseOrStronger(order)) {
    llvm::IRBuilder<>(&atomic).CreateFence(is_total ? order : AtomicOrdering::Release, scope);
  }
  if (llvm::isAcquireOrStronger(order)) {
    llvm::IRBuilder<>(atomic.getNextNode()).CreateFence(AtomicOrdering::Acquire, scope);
  }
  atomic.setOrdering(AtomicOrdering::Monotonic);
}

// `instruction` has a state space only if the address is global.
void replace_by_atom(AtomicRMWInst& atomic, const std::string& instruction) {
  llvm::IRBuilder<> builder(&atomic);
  const std::uint64_t bits = atomic.getDataLayout().getTypeSizeInBits(atomic.getType());
  llvm::Type* word = builder.getIntNTy(bits);
  llvm::Value* value = builder.CreateBitOrPointerCast(atomic.getValOperand(), word);
  if (atomic.getOperation() == AtomicRMWInst::Sub) value = builder.CreateNeg(value);
  llvm::Value* address = atomic.getPointerOperand();
  if (atomic.getPointerAddressSpace() != global_space)
    address = builder.CreateAddrSpaceCast(address, builder.getPtrTy());
  auto* type = llvm::FunctionType::get(word, {address->getType(), word}, /*isVarArg=*/false);
  auto* assembly = llvm::InlineAsm::get(type, instruction + " $0, [$1], $2;",
                                        bits == 32 ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}", true);
  replace(atomic, builder.CreateBitOrPointerCast(builder.CreateCall(assembly, {address, value}), atomic.getType()));
}

void widen_to_system(AtomicRMWInst& atomic) {
  const char* operation = atom_operation(atomic);
  const std::uint64_t bits = atomic.getDataLayout().getTypeSizeInBits(atomic.getType());
  const unsigned space = atomic.getPointerAddressSpace();
  if (!operation || (bits != 32 && bits != 64) || atomic.getType()->isVectorTy() || space > global_space) return;
  replace_by_atom(atomic, std::string("atom.relaxed.sys.") + (space == global_space ? "global." : "") + operation +
                              std::to_string(bits));
}

}  // namespace

void lower_nvptx_atomics(llvm::Function& function) {
  for (AtomicRMWInst* atomic : instructions_in<AtomicRMWInst>(function)) {
    subtract_by_adding(*atomic);
    order_by_fences(*atomic);
    if (atomic->getSyncScopeID() == llvm::SyncScope::System) widen_to_system(*atomic);
  }
  // A signal fence only holds the optimiser back, and the back end knows no such scope.
  for (llvm::FenceInst* fence : instructions_in<llvm::FenceInst>(function)) {
    if (fence->getSyncScopeID() == llvm::SyncScope::SingleThread) fence->eraseFromParent();
  }
}

void use_narrow_atomics(llvm::Module& module) {
  for (llvm::CallInst* call : calls_of(module.getFunction("sheaf_ptx_atomic_add_narrow"))) {
    const auto is_set = [&](unsigned index) {
      return llvm::cast<llvm::Constant>(call->getArgOperand(index))->isOneValue();
    };
    llvm::IRBuilder<> builder(call);
    llvm::Type* type = is_set(2) ? builder.getBFloatTy() : builder.getHalfTy();
    if (is_set(3)) type = llvm::FixedVectorType::get(type, 2);
    llvm::Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    llvm::Value* value = builder.CreateBitCast(builder.CreateTrunc(call->getArgOperand(1), bits), type);
    llvm::Value* old =
        builder.CreateAtomicRMW(AtomicRMWInst::FAdd, call->getArgOperand(0), value, std::nullopt,
                                AtomicOrdering::Monotonic, module.getContext().getOrInsertSyncScopeID("device"));
    replace(*call, builder.CreateZExt(builder.CreateBitCast(old, bits), call->getType()));
  }
}

void add_pairs_atomically(llvm::Module& module, unsigned capability) {
  for (llvm::Function& function : module) {
    for (AtomicRMWInst* atomic : instructions_in<AtomicRMWInst>(function)) {
      const auto* pair = llvm::dyn_cast<llvm::FixedVectorType>(atomic->getType());
      if (!pair || atomic->getOperation() != AtomicRMWInst::FAdd || pair->getPrimitiveSizeInBits() != 32) continue;
      const bool is_half = pair->getElementType()->isHalfTy();
      if (atomic->getSyncScopeID() == llvm::SyncScope::System || (!is_half && capability < 90)) continue;
      const bool is_global = atomic->getPointerAddressSpace() == global_space;
      replace_by_atom(*atomic, std::string("atom.") + (is_global ? "global." : "") +
                                   (is_half ? "add.noftz.f16x2" : "add.noftz.bf16x2"));
    }
  }
}

}  // namespace sheaf::compiler
