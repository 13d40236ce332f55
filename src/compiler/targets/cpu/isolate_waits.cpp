// Puts a barrier before each loop that may wait, so that what comes earlier need not run on fibers with it.
//
// A barrier changes nothing where the whole group comes together and no work-item has waited since the last one.
// After a wait it would: the work-item that is waited for may act only once its own wait is over.
#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {
namespace {

bool has_barrier(const Loop& loop) {
  return any_of(loop.blocks(), [](BasicBlock* block) { return any_of(*block, is_barrier); });
}

// The last block on the way to `poll` that the group runs together, outside loops that have no barrier.
BasicBlock* last_common_block(Instruction& poll, const Schedule& schedule, const DominatorTree& dominators) {
  for (const DomTreeNode* node = dominators.getNode(poll.getParent())->getIDom(); node != nullptr;
       node = node->getIDom()) {
    const Loop* loop = schedule.loops().getLoopFor(node->getBlock());
    const bool is_common = schedule.steps()[schedule.step_of(node->getBlock())].waiting.none();
    if (is_common && (loop == nullptr || has_barrier(*loop))) return node->getBlock();
  }
  return nullptr;
}

// A branch counts, as the code on its other side would be in the region of the wait.
bool is_work(Instruction& instruction) {
  if (instruction.isTerminator()) return instruction.getNumSuccessors() > 1;
  return instruction.mayReadOrWriteMemory() && !is_invariant_load(instruction) && !is_barrier(instruction) &&
         !instruction.isLifetimeStartOrEnd();
}

}  // namespace

void isolate_waits(Kernel& kernel, const Passes& passes) {
  Function& item = *kernel.item;
  if (kernel.free || find_waits(item).empty()) return;
  passes.normalize(item);
  const SetVector<Instruction*> waits = find_waits(item);
  const auto is_wait = [&](Instruction& each) { return waits.contains(&each); };
  const Shapes shapes = Shapes::in_group(item, false);
  const DominatorTree dominators(item);
  SmallVector<Value*> steps;
  for (Instruction* poll : find_waits(item, &steps)) {
    const Loop* loop = shapes.schedule().loops().getLoopFor(poll->getParent());
    if (loop == nullptr || has_barrier(*loop)) continue;
    BasicBlock* block = last_common_block(*poll, shapes.schedule(), dominators);
    if (block == nullptr) continue;
    Instruction* place = block->getTerminator();
    if (precedes(place, is_wait, is_barrier) || !precedes(place, is_work, is_barrier)) continue;
    add_barrier(place);
  }
}

Function* test_ticket_steps(Function& region) {
  SmallVector<Value*> steps;
  if (!find_waits(region, &steps).empty()) return nullptr;
  return write_test(region, "draws", [&](Builder& builder) {
    Value* positive = builder.getTrue();
    for (Value* step : steps) {
      Value* rises = builder.CreateICmpSGT(compute_again(builder, step), Constant::getNullValue(step->getType()));
      positive = builder.CreateAnd(builder.CreateFreeze(rises), positive);
    }
    return positive;
  });
}

}  // namespace sheaf::compiler::cpu
