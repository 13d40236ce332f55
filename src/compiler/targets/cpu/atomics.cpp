// Turns atomic operations that need no lock into plain ones.
//
// A group runs on one thread, so those on its local memory are a load and a store. And a kernel that only counts,
// as a histogram does, sums its counts in a table of the span's own and adds them to memory at the end. Both kinds
// are marked first and lowered last, as the lanes of a vector still have to take turns.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr StringLiteral deferred_mark = "sheaf.deferred";
constexpr unsigned table_entries = 1024;

bool is_on_one_thread(const Instruction& instruction) {
  return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread;
}

// Whether the address is known to be neither in local memory nor on the work-item's stack, so that a late addition to
// it cannot be missed by a blind instruction, or outlive its target.
bool is_global(const Value* address, const Memory& memory, Function& item) {
  const auto may_be_in = [&](const AllocaInst* array) { return memory.may_overlap(array, address); };
  return !memory.may_be_local(address) && none_of(all<AllocaInst>(item), may_be_in);
}

// Whether it makes no difference to the instruction that some addition to global memory has not yet happened.
bool is_blind(Instruction& instruction) {
  if (!instruction.mayReadOrWriteMemory() || is_invariant_load(instruction) || instruction.isLifetimeStartOrEnd()) {
    return true;
  }
  const Value* address = address_of(instruction);
  return address != nullptr && (is_local(address) || isa<AllocaInst>(getUnderlyingObject(address, 0)));
}

// Relaxed additions commute, and other work-items cannot read their target without a race unless they synchronise.
// So they may happen late if nothing synchronises and their own work-item looks at nothing afterwards.
void mark_deferred(Function& item) {
  SmallVector<Instruction*> additions, barriers;
  const Memory memory(item);
  for (Instruction& instruction : instructions(item)) {
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (is_barrier(instruction)) barriers.push_back(&instruction);
    if (is_on_one_thread(instruction) || marker_of(instruction) || is_blind(instruction)) continue;
    if (update != nullptr && update->getOperation() == AtomicRMWInst::Add && update->use_empty() &&
        update->getOrdering() == AtomicOrdering::Monotonic && !update->isVolatile() &&
        is_global(update->getPointerOperand(), memory, item) &&
        (additions.empty() || additions[0]->getType() == update->getType())) {
      additions.push_back(update);
    } else if (instruction.isAtomic() || instruction.isVolatile() || isa<CallBase>(instruction)) {
      return;
    }
  }
  if (additions.empty()) return;
  const DominatorTree dominators(item);
  const auto sees = [&](Instruction& later) { return !is_blind(later) && !is_contained(additions, &later); };
  for (Instruction* addition : additions) {
    if (follows(addition, sees, [](Instruction&) { return false; })) return;
    if (!all_of(barriers, [&](Instruction* barrier) { return dominators.dominates(barrier, addition); })) return;
  }
  for (Instruction* addition : additions) addition->setMetadata(deferred_mark, MDNode::get(item.getContext(), {}));
}

// A direct-mapped cache of sums that are owed to memory, with a list of the entries in use.
class OwedSums {
 public:
  OwedSums(Function& span, Type* type) : builder_(span.getEntryBlock().getTerminator()), type_(type) {
    addresses_ = variable(builder_, ArrayType::get(builder_.getPtrTy(), table_entries));
    sums_ = variable(builder_, ArrayType::get(type, table_entries));
    used_ = variable(builder_, ArrayType::get(builder_.getInt64Ty(), table_entries));
    used_count_ = variable(builder_, builder_.getInt64Ty());
    builder_.CreateMemSet(addresses_, builder_.getInt8(0), table_entries * sizeof(void*), addresses_->getAlign());
    builder_.CreateStore(builder_.getInt64(0), used_count_);
  }

  void defer(AtomicRMWInst& addition) {
    builder_.SetInsertPoint(&addition);
    Value* address = addition.getPointerOperand();
    Value* entry = builder_.CreateLShr(builder_.CreatePtrToInt(address, builder_.getInt64Ty()),
                                       Log2_32(type_->getIntegerBitWidth() / 8));
    entry = builder_.CreateAnd(entry, table_entries - 1);
    Value* owner = builder_.CreateLoad(builder_.getPtrTy(), element(addresses_, entry));
    const auto add = [&] {
      return builder_.CreateAdd(builder_.CreateLoad(type_, element(sums_, entry)), addition.getValOperand());
    };
    const auto take_over = [&] {
      either(builder_, builder_.CreateIsNull(owner), [&] { return note_use(entry); }, [&] { return pay(entry); });
      builder_.CreateStore(address, element(addresses_, entry));
      return addition.getValOperand();
    };
    Value* sum = either(builder_, builder_.CreateICmpEQ(owner, address), add, take_over, true);
    builder_.CreateStore(sum, element(sums_, entry));
    addition.eraseFromParent();
  }

  void pay_all(ReturnInst& exit) {
    builder_.SetInsertPoint(&exit);
    Value* count = builder_.CreateLoad(builder_.getInt64Ty(), used_count_);
    only_if(builder_, builder_.CreateIsNotNull(count), [&] {
      repeat(builder_, builder_.getInt64(0), count, 1,
             [&](Value* i) { pay(builder_.CreateLoad(builder_.getInt64Ty(), element(used_, i))); });
    });
  }

 private:
  Value* element(AllocaInst* array, Value* index) {
    return builder_.CreateInBoundsGEP(array->getAllocatedType()->getArrayElementType(), array, index);
  }

  Value* note_use(Value* entry) {
    Value* count = builder_.CreateLoad(builder_.getInt64Ty(), used_count_);
    builder_.CreateStore(entry, element(used_, count));
    builder_.CreateStore(builder_.CreateAdd(count, builder_.getInt64(1)), used_count_);
    return nullptr;
  }

  Value* pay(Value* entry) {
    Value* address = builder_.CreateLoad(builder_.getPtrTy(), element(addresses_, entry));
    builder_.CreateAtomicRMW(AtomicRMWInst::Add, address, builder_.CreateLoad(type_, element(sums_, entry)), {},
                             AtomicOrdering::Monotonic);
    return nullptr;
  }

  Builder builder_;
  Type* type_;
  AllocaInst *addresses_, *sums_, *used_, *used_count_;
};

bool is_relaxed_extreme(const AtomicRMWInst& update) {
  using enum AtomicRMWInst::BinOp;
  return is_contained({Min, Max, UMin, UMax, FMin, FMax}, update.getOperation()) && !update.isVolatile() &&
         update.getOrdering() == AtomicOrdering::Monotonic;
}

// x86 has to write even an unchanged minimum or maximum, which takes the cache line from the other threads.
void write_only_changes(AtomicRMWInst& update) {
  Builder builder(&update);
  LoadInst* found = builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  found->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  Type* bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  Value* result = buildAtomicRMWValue(update.getOperation(), builder, found, update.getValOperand());
  Value* is_same = builder.CreateICmpEQ(builder.CreateBitCast(result, bits), builder.CreateBitCast(found, bits));
  update.replaceAllUsesWith(either(
      builder, builder.CreateFreeze(is_same), [&] { return found; }, [&] { return builder.Insert(update.clone()); }));
  update.eraseFromParent();
}

}  // namespace

void mark_atomics(Kernel& kernel) {
  if (kernel.sanitized) return;
  for (Instruction& instruction : instructions(*kernel.item)) {
    const Value* address = address_of(instruction);
    if (instruction.isAtomic() && address != nullptr && is_local(address)) {
      setAtomicSyncScopeID(&instruction, SyncScope::SingleThread);
    }
  }
  mark_deferred(*kernel.item);
}

void lower_marked_atomics(Function& span) {
  std::optional<OwedSums> sums;
  for (Instruction* instruction : all(span)) {
    auto* update = dyn_cast<AtomicRMWInst>(instruction);
    if (update != nullptr && update->hasMetadata(deferred_mark)) {
      if (!sums) sums.emplace(span, update->getType());
      sums->defer(*update);
    } else if (is_on_one_thread(*instruction)) {
      if (update != nullptr)
        lowerAtomicRMWInst(update);
      else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction))
        lowerAtomicCmpXchgInst(exchange);
    } else if (update != nullptr && is_relaxed_extreme(*update) && !update->getType()->isVectorTy()) {
      write_only_changes(*update);
    }
  }
  if (!sums) return;
  for (ReturnInst* exit : all<ReturnInst>(span)) sums->pay_all(*exit);
}

}  // namespace sheaf::compiler::cpu
