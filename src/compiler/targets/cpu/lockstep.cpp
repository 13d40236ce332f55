// Pins down, before LLVM optimises a kernel as if it were one thread, what its lanes must do together.
//
// An access to local memory gets a step before and after it unless it is proven to be independent of all others
// between the same barriers. And what a loop does just before a `break` stays in that loop.
#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr StringLiteral provisional_marker = "sheaf.cpu.never";

// Accesses of one kind can be done in any order, except for writes.
enum class Kind { read, write, count, global_store };

struct Touch {
  const Value* object;  // Null for any. For a store to global memory it is that instruction.
  Kind kind;
  bool is_ordered;

  bool operator==(const Touch&) const = default;
};

bool conflict(const Touch& one, const Touch& other) {
  if (one.kind == Kind::global_store || other.kind == Kind::global_store) {
    return one.kind == other.kind && one.object != other.object;
  }
  const bool overlap = one.object == other.object || one.object == nullptr || other.object == nullptr;
  return overlap && (one.is_ordered || other.is_ordered) && (one.kind != other.kind || one.kind == Kind::write);
}

bool only_counts(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update != nullptr && update->use_empty() && update->getOperation() == AtomicRMWInst::Add;
}

bool may_store_globally(Instruction& instruction) {
  return isa<StoreInst, MemIntrinsic>(instruction) && any_of(accesses_of(instruction), [](const Access& access) {
           return access.writes && !isa<AllocaInst>(getUnderlyingObject(access.address, 0)) &&
                  !is_local(access.address);
         });
}

class Hazards {
 public:
  Hazards(Function& function, bool orders_all) : function_(function) {
    const Memory memory(function);
    for (Instruction& instruction : instructions(function)) {
      if (orders_all && orders_global_stores(function) && may_store_globally(instruction)) {
        touched_[&instruction].push_back(number_of({&instruction, Kind::global_store, true}));
      }
      for (const Access& access : accesses_of(instruction)) {
        const Kind kind = only_counts(instruction) ? Kind::count : access.writes ? Kind::write : Kind::read;
        for (const Value* object : memory.local_objects(access.address)) {
          touched_[&instruction].push_back(number_of({object, kind, orders_all || instruction.isVolatile()}));
        }
      }
    }
  }

  // The accesses that conflict with one that can come before or after them, with no barrier between.
  SmallPtrSet<Instruction*, 16> find() {
    const ReversePostOrderTraversal<Function*> order(&function_);
    const SmallVector<BasicBlock*> blocks(order.begin(), order.end());
    spread(blocks, true);
    spread(to_vector(reverse(blocks)), false);
    return found_;
  }

 private:
  unsigned number_of(const Touch& touch) {
    if (!is_contained(touches_, touch)) touches_.push_back(touch);
    return llvm::find(touches_, touch) - touches_.begin();
  }

  void visit(Instruction& instruction, BitVector& pending) {
    if (is_barrier(instruction)) pending.reset();
    const auto own = touched_.find(&instruction);
    if (own == touched_.end()) return;
    for (const unsigned touch : own->second) {
      const auto conflicts = [&](unsigned other) { return conflict(touches_[touch], touches_[other]); };
      if (any_of(pending.set_bits(), conflicts)) found_.insert(&instruction);
    }
    for (const unsigned touch : own->second) pending.set(touch);
  }

  void spread(ArrayRef<BasicBlock*> blocks, bool forward) {
    DenseMap<BasicBlock*, BitVector> left;
    for (bool changed = true; std::exchange(changed, false);) {
      for (BasicBlock* block : blocks) {
        BitVector pending(touches_.size());
        if (forward) {
          for (BasicBlock* before : predecessors(block)) pending |= left[before];
          for (Instruction& instruction : *block) visit(instruction, pending);
        } else {
          for (BasicBlock* after : successors(block)) pending |= left[after];
          for (Instruction& instruction : reverse(*block)) visit(instruction, pending);
        }
        changed |= pending.test(left[block]);
        left[block] = pending;
      }
    }
  }

  Function& function_;
  SmallVector<Touch> touches_;
  DenseMap<Instruction*, SmallVector<unsigned, 2>> touched_;
  SmallPtrSet<Instruction*, 16> found_;
};

void add_step(Instruction* before, const DebugLoc& place) {
  const Instruction* previous = before->getPrevNode();
  if (previous != nullptr && is_placeholder(*previous)) return;
  Builder builder(before);
  builder.SetCurrentDebugLocation(place);
  auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, false);
  builder.CreateCall(marker_for(*before->getModule(), Builtin::sub_group_barrier, type), builder.getInt32(0));
}

Value* opaque_false(Builder& builder) { return in_any_lane(builder, 0, builder.getFalse()); }

// LLVM would move a step that only a `break` can follow out of its loop. An edge back to the header keeps it in.
void keep_steps_in_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<Instruction*, BasicBlock*>> edges;
  for (BasicBlock& block : function) {
    const Loop* loop = loops.getLoopFor(&block);
    const auto step = find_if(reverse(block), [](const Instruction& each) {
      return is_placeholder(each) || marker_of(each) == Builtin::active_lanes;
    });
    const auto may_break = [&](BasicBlock* each) {
      return each != loop->getHeader() && each != loop->getLoopLatch() && loop->isLoopExiting(each);
    };
    if (loop == nullptr || step == block.rend() || none_of(loop->blocks(), may_break)) continue;
    edges.emplace_back(step->getNextNode(), loop->getHeader());
  }
  for (const auto& [before, header] : edges) add_edge_back(before, header, opaque_false);
}

}  // namespace

Value* provisional_false(Builder& builder) {
  return call_runtime(builder, provisional_marker, builder.getInt1Ty(), {});
}

void drop_provisional_edges(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    if (call->getCalledOperand()->getName() != provisional_marker) continue;
    call->replaceAllUsesWith(ConstantInt::getFalse(call->getContext()));
    call->eraseFromParent();
  }
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
}

bool mark_lockstep(Function& function, bool orders_all) {
  const SmallPtrSet<Instruction*, 16> hazards = Hazards(function, orders_all).find();
  for (Instruction* instruction : all(function)) {
    if (!hazards.contains(instruction)) continue;
    add_step(instruction, instruction->getDebugLoc());
    add_step(instruction->getNextNode(), instruction->getDebugLoc());
  }
  keep_steps_in_loops(function);
  drop_provisional_edges(function);
  verify_after("cpu-lockstep", function);
  return !hazards.empty();
}

}  // namespace sheaf::compiler::cpu
