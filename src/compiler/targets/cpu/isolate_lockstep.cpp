// Puts barriers round the long stretches of a kernel in which lanes have nothing to do with each other.
//
// A region with a sub-group operation runs a whole sub-group as one vector, whatever the shape of the group. That
// takes several registers for each value, and has to test each address. A stretch that is a region of its own runs
// along rows instead. A barrier changes nothing where all work-items come together that still have others to meet.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>

#include "compiler/targets/cpu/lane_masks.hpp"
#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// A stretch has to be worth keeping its values in the frame, and a loop of its own.
constexpr unsigned least_weight = 48, access_weight = 6, loop_factor = 8;

bool is_joint(const Instruction& instruction) { return is_barrier(instruction) || is_sub_group_operation(instruction); }

// What comes of a work-item's row or plane. A vector across rows computes that lane by lane.
SetVector<const Value*> values_by_row(const Function& item) {
  SetVector<const Value*> found;
  for (const unsigned axis : {1, 2}) found.insert(item.getArg(param::local_id + axis));
  for (unsigned i = 0; i < found.size(); ++i) {
    for (const User* user : found[i]->users()) {
      if (!marker_of(*user) && !isa<LoadInst, CmpInst>(user)) found.insert(user);
    }
  }
  return found;
}

class Stretches {
 public:
  explicit Stretches(Function& item)
      : item_(item),
        shapes_(Shapes::in_group(item, false)),
        dominators_(item),
        post_dominators_(item),
        by_row_(values_by_row(item)) {
    for (BasicBlock& block : item) {
      if (any_of(block, is_joint)) before_joint_.insert(&block);
    }
    for (unsigned i = 0; i < before_joint_.size(); ++i) before_joint_.insert_range(predecessors(before_joint_[i]));
    find_ways_of_late_lanes();
  }

  // The first instruction of each, and the one that follows it.
  SmallVector<std::pair<Instruction*, Instruction*>> find() {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item_)) {
      if (!seen_.contains(block) && is_common(*block)) walk_from(block);
    }
    return found_;
  }

 private:
  // Lanes at an operation wait for those of its mask that get to one later, which a barrier on their way would stop.
  void find_ways_of_late_lanes() {
    const Schedule& schedule = shapes_.schedule();
    const LateLanes late(item_);
    for (Instruction& call : instructions(item_)) {
      for (const unsigned step : late.steps_for(call, schedule)) {
        Instruction& first = schedule.steps()[step].block->front();
        if (has_mask(first) || (!is_barrier(first) && follows(&first, has_mask, is_barrier)))
          awaited_.insert(first.getParent());
      }
    }
    for (unsigned i = 0; i < awaited_.size(); ++i) {
      if (any_of(*awaited_[i], is_barrier)) continue;
      for (const BasicBlock* next : successors(awaited_[i])) {
        if (before_joint_.contains(next)) awaited_.insert(next);
      }
    }
  }

  unsigned weight_of(const Instruction& instruction) const {
    if (isa<PHINode>(instruction) || is_invariant_load(instruction) || instruction.isLifetimeStartOrEnd()) return 0;
    const Value* address = getLoadStorePointerOperand(&instruction);
    if (by_row_.contains(address) && !is_local(address)) return least_weight;
    return instruction.mayReadOrWriteMemory() || isa<CallInst>(instruction) ? access_weight : 1;
  }

  bool is_common(const BasicBlock& block) const {
    const Schedule& schedule = shapes_.schedule();
    return !awaited_.contains(&block) &&
           none_of(schedule.steps()[schedule.step_of(&block)].waiting.set_bits(),
                   [&](unsigned step) { return before_joint_.contains(schedule.steps()[step].block); });
  }

  const Loop* loop_of(const BasicBlock* block) const { return shapes_.schedule().loops().getLoopFor(block); }

  // The next block that runs exactly when `block` does, or null.
  BasicBlock* sequel_of(BasicBlock* block) const {
    const DomTreeNode* node = post_dominators_.getNode(block)->getIDom();
    for (; node != nullptr && node->getBlock() != nullptr; node = node->getIDom()) {
      BasicBlock* later = node->getBlock();
      if (!dominators_.dominates(block, later)) return nullptr;
      if (loop_of(later) == loop_of(block)) return is_common(*later) ? later : nullptr;
    }
    return nullptr;
  }

  // Follows a chain of sequels. What lies between two of them is in a stretch as a whole, or not at all.
  void walk_from(BasicBlock* block) {
    for (BasicBlock* next = nullptr; block != nullptr; block = next) {
      seen_.insert(block);
      for (Instruction& instruction : make_range(block->getFirstNonPHIOrDbgOrAlloca(), block->end())) {
        if (first_ == nullptr) first_ = &instruction;
        if (is_joint(instruction)) {
          end_at(instruction);
        } else {
          weight_ += weight_of(instruction);
        }
      }
      next = sequel_of(block);
      if (next == nullptr || !take_between(block, next)) end_at(*block->getTerminator());
    }
  }

  bool take_between(BasicBlock* from, BasicBlock* to) {
    SetVector<BasicBlock*> between;
    between.insert_range(successors(from));
    unsigned weight = 0;
    for (unsigned i = 0; i < between.size(); ++i) {
      BasicBlock* block = between[i];
      if (block == to) continue;
      if (block == from || any_of(*block, is_joint)) return false;
      const unsigned times = loop_of(block) == loop_of(from) ? 1 : loop_factor;
      for (const Instruction& instruction : *block) weight += times * weight_of(instruction);
      between.insert_range(successors(block));
    }
    weight_ += weight;
    seen_.insert_range(between);
    return true;
  }

  void end_at(Instruction& next) {
    if (weight_ >= least_weight) found_.emplace_back(first_, &next);
    first_ = nullptr;
    weight_ = 0;
  }

  Function& item_;
  const Shapes shapes_;
  const DominatorTree dominators_;
  const PostDominatorTree post_dominators_;
  const SetVector<const Value*> by_row_;
  SetVector<const BasicBlock*> before_joint_;  // The blocks from which a work-item can get to meet others.
  SetVector<const BasicBlock*> awaited_;       // Those in which others may be waiting for it.
  SmallPtrSet<const BasicBlock*, 32> seen_;
  SmallVector<std::pair<Instruction*, Instruction*>> found_;
  Instruction* first_ = nullptr;
  unsigned weight_ = 0;
};

}  // namespace

void isolate_lockstep(Kernel& kernel, const Passes& passes) {
  if (!kernel.lockstep || kernel.sanitized) return;
  passes.normalize(*kernel.item);
  split_off_variables(*kernel.item);
  for (const auto& [first, next] : Stretches(*kernel.item).find()) {
    if (precedes(first, is_sub_group_operation, is_barrier)) add_barrier(first);
    if (is_sub_group_operation(*next) || (!is_barrier(*next) && follows(next, is_sub_group_operation, is_barrier))) {
      add_barrier(next);
    }
  }
}

}  // namespace sheaf::compiler::cpu
