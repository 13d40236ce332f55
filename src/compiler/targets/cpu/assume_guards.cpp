// Turns a region that starts with a guard such as `if (id < n)` into one for vectors whose lanes all pass it, or none.
// Nearly all do, and their code then needs no masks. For any other vector it does nothing, and says so.
#include <llvm/ADT/DepthFirstIterator.h>

#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Whether lanes that belong elsewhere can run all that follows, to no effect.
bool is_idle_from(BasicBlock* start) {
  const auto is_harmless = [](Instruction& each) {
    if (isa<StoreInst>(each)) return !has_own_effect(each);
    const auto* branch = dyn_cast<BranchInst>(&each);
    if (branch != nullptr) return branch->isUnconditional();
    return isa<PHINode, ReturnInst>(each) || is_fixed(&each, Within::row) || isSafeToSpeculativelyExecute(&each);
  };
  return all_of(depth_first(start), [&](BasicBlock* block) { return all_of(*block, is_harmless); });
}

struct Guard {
  BranchInst* branch;
  bool passes_if;
};

// Those that come before any effect, and on which lanes may differ.
SmallVector<Guard, 2> find_guards(Function& lanes, const Shapes& shapes) {
  SmallVector<Guard, 2> guards;
  const auto has_effect = [](const Instruction& each) {
    return each.mayHaveSideEffects() && !each.isLifetimeStartOrEnd();
  };
  for (BasicBlock* block = &lanes.getEntryBlock(); none_of(*block, has_effect);) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr) break;
    const bool passes_if = branch->isUnconditional() || is_idle_from(branch->getSuccessor(1));
    if (!passes_if && !is_idle_from(branch->getSuccessor(0))) break;
    if (branch->isConditional() && !shapes.of(branch->getCondition()).is_uniform())
      guards.push_back({branch, passes_if});
    block = branch->getSuccessor(passes_if ? 0 : 1);
    if (block->getSinglePredecessor() == nullptr) break;
  }
  return guards;
}

void assume(const Guard& guard) {
  Builder builder(guard.branch);
  Function& lanes = *guard.branch->getFunction();
  Value* taken = guard.branch->getCondition();
  Value* any_takes = in_any_lane(builder, ~0U, taken);
  Value* any_leaves = in_any_lane(builder, ~0U, builder.CreateNot(taken));
  builder.CreateStore(builder.CreateZExt(builder.CreateAnd(any_takes, any_leaves), builder.getInt32Ty()),
                      offset_by(builder, lanes.getArg(param::shared_out), shared::needs_masks));
  guard.branch->setCondition(guard.passes_if ? builder.CreateNot(any_leaves) : any_takes);
}

}  // namespace

Function* assume_guards(const Kernel& kernel, Function& lanes, const Passes& passes) {
  Function* copy = copy_from(lanes, lanes.getEntryBlock().getSingleSuccessor());
  const SmallVector<Guard, 2> guards = find_guards(*copy, Shapes::in_vector(*copy, kernel, kernel.frame.block_items));
  for_each(guards, assume);
  if (!guards.empty()) return copy;
  passes.erase(*copy);
  return nullptr;
}

}  // namespace sheaf::compiler::cpu
