// Turns atomic operations and fences into calls of SPIR-V's instructions.
//
// The back end would emit plain loads and stores, and its other instructions would order no kind of memory.
#include <llvm/IR/IRBuilder.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

// The numbers are those of the SPIR-V specification.
unsigned scope_code(const llvm::Instruction& instruction) {
  const llvm::StringRef name =
      instruction.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&instruction)).value_or("");
  return llvm::StringSwitch<unsigned>(name)
      .Case("device", 1)
      .Case("workgroup", 2)
      .Case("subgroup", 3)
      .Case("singlethread", 4)
      .Default(0);
}

unsigned semantics_code(llvm::AtomicOrdering order) {
  constexpr unsigned local_and_global_memory = 0x100 | 0x200;
  switch (order) {
    case llvm::AtomicOrdering::Acquire: return 0x2 | local_and_global_memory;
    case llvm::AtomicOrdering::Release: return 0x4 | local_and_global_memory;
    case llvm::AtomicOrdering::AcquireRelease: return 0x8 | local_and_global_memory;
    case llvm::AtomicOrdering::SequentiallyConsistent: return 0x10 | local_and_global_memory;
    default: return 0;
  }
}

// The others have become loops by now.
llvm::StringRef name_of(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Xchg: return "AtomicExchange";
    case llvm::AtomicRMWInst::Add: return "AtomicIAdd";
    case llvm::AtomicRMWInst::Sub: return "AtomicISub";
    case llvm::AtomicRMWInst::And: return "AtomicAnd";
    case llvm::AtomicRMWInst::Or: return "AtomicOr";
    case llvm::AtomicRMWInst::Xor: return "AtomicXor";
    case llvm::AtomicRMWInst::Max: return "AtomicSMax";
    case llvm::AtomicRMWInst::Min: return "AtomicSMin";
    case llvm::AtomicRMWInst::UMax: return "AtomicUMax";
    case llvm::AtomicRMWInst::UMin: return "AtomicUMin";
    case llvm::AtomicRMWInst::FAdd: return "AtomicFAddEXT";
    default: llvm::reportFatalInternalError("SPIR-V lacks an atomic operation");
  }
}

class OrderedAccess {
 public:
  explicit OrderedAccess(llvm::Instruction& at) : at_(at), builder_(&at) {}

  void bind() {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&at_)) {
      call("MemoryBarrier", builder_.getVoidTy(), {scope(), semantics(fence->getOrdering())});
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&at_)) {
      use_word_of(load->getType());
      llvm::Value* value =
          call("AtomicLoad", word_, {load->getPointerOperand(), scope(), semantics(load->getOrdering())});
      load->replaceAllUsesWith(builder_.CreateBitOrPointerCast(value, load->getType()));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&at_)) {
      use_word_of(store->getValueOperand()->getType());
      call("AtomicStore", builder_.getVoidTy(),
           {store->getPointerOperand(), scope(), semantics(store->getOrdering()), as_word(store->getValueOperand())});
    } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&at_)) {
      word_ = update->getType();
      update->replaceAllUsesWith(
          call(name_of(update->getOperation()), word_,
               {update->getPointerOperand(), scope(), semantics(update->getOrdering()), update->getValOperand()}));
    } else {
      bind_exchange(llvm::cast<llvm::AtomicCmpXchgInst>(at_));
    }
    at_.eraseFromParent();
  }

 private:
  void bind_exchange(llvm::AtomicCmpXchgInst& exchange) {
    llvm::Type* type = exchange.getCompareOperand()->getType();
    use_word_of(type);
    llvm::Value* expected = as_word(exchange.getCompareOperand());
    llvm::Value* found =
        call("AtomicCompareExchange", word_,
             {exchange.getPointerOperand(), scope(), semantics(exchange.getMergedOrdering()),
              semantics(exchange.getFailureOrdering()), as_word(exchange.getNewValOperand()), expected});
    llvm::Value* pair = llvm::PoisonValue::get(exchange.getType());
    pair = builder_.CreateInsertValue(pair, builder_.CreateBitOrPointerCast(found, type), 0);
    exchange.replaceAllUsesWith(builder_.CreateInsertValue(pair, builder_.CreateICmpEQ(found, expected), 1));
  }

  void use_word_of(llvm::Type* type) { word_ = builder_.getIntNTy(at_.getDataLayout().getTypeSizeInBits(type)); }
  llvm::Value* as_word(llvm::Value* value) { return builder_.CreateBitOrPointerCast(value, word_); }
  llvm::Value* scope() { return builder_.getInt32(scope_code(at_)); }
  llvm::Value* semantics(llvm::AtomicOrdering order) { return builder_.getInt32(semantics_code(order)); }

  // The back end reads what a pointer points to from the mangled name.
  llvm::Value* call(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
    const auto letter = [](const llvm::Type* type) {
      if (type->isFloatingPointTy()) return type->isFloatTy() ? 'f' : 'd';
      return type->isIntegerTy(32) ? 'j' : 'm';
    };
    std::string symbol = "_Z" + std::to_string(name.size() + 8) + "__spirv_" + name.str();
    const auto types = llvm::map_to_vector(arguments, [](llvm::Value* each) { return each->getType(); });
    for (const llvm::Type* type : types) {
      if (type->isPointerTy()) symbol += "PU3AS" + std::to_string(type->getPointerAddressSpace());
      symbol += letter(type->isPointerTy() ? word_ : type);
    }
    return builder_.CreateCall(
        at_.getModule()->getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false)), arguments);
  }

  llvm::Instruction& at_;
  llvm::IRBuilder<> builder_;
  llvm::Type* word_ = nullptr;
};

}  // namespace

void bind_ordered_access(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_in(function)) {
    if (instruction->isAtomic()) OrderedAccess(*instruction).bind();
  }
}

}  // namespace sheaf::compiler
