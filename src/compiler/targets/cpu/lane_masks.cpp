#include "compiler/targets/cpu/lane_masks.hpp"

namespace sheaf::compiler::cpu {
namespace {

// The values that surely differ between lanes. What comes of a shuffle, or from before a barrier, may or may not.
SetVector<const Value*> lane_dependent_values(Function& function, const Shapes& shapes) {
  SetVector<const Value*> found;
  found.insert(function.getArg(param::local_id));
  found.insert(function.getArg(param::slot));
  for (unsigned i = 0; i < found.size(); ++i) {
    for (const User* user : found[i]->users()) {
      const Shape shape = shapes.of(user);
      const bool is_flat = shape.is_linear() && shape.stride == 0 && !user->getType()->isVoidTy();
      const bool is_in_frame = isa<GetElementPtrInst>(user) && is_parameter(getUnderlyingObject(user, 0), param::block);
      if (!is_flat && !is_in_frame && !marker_of(*user)) found.insert(user);
    }
  }
  return found;
}

}  // namespace

LateLanes::LateLanes(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (has_mask(instruction)) leading_to_[unsigned(*marker_of(instruction))].insert(instruction.getParent());
  }
  for (auto& [builtin, blocks] : leading_to_) {
    for (unsigned i = 0; i < blocks.size(); ++i) blocks.insert_range(predecessors(blocks[i]));
  }
}

SmallVector<unsigned> LateLanes::steps_for(const Instruction& call, const Schedule& schedule) const {
  if (!has_mask(call)) return {};
  const auto* lanes = dyn_cast<Instruction>(call.getOperand(0));
  if (lanes != nullptr && marker_of(*lanes) == Builtin::active_lanes && lanes->getParent() == call.getParent())
    return {};
  const SetVector<const BasicBlock*>& blocks = leading_to_.find(unsigned(*marker_of(call)))->second;
  SmallVector<unsigned> steps;
  for (const unsigned step : schedule.steps()[schedule.step_of(call.getParent())].waiting.set_bits()) {
    if (blocks.contains(schedule.steps()[step].block)) steps.push_back(step);
  }
  return steps;
}

bool splits_full_masks(Function& function, const Shapes& shapes, unsigned width) {
  SmallVector<CallInst*> calls = all<CallInst>(function);
  erase_if(calls, [&](CallInst* call) {
    const auto* mask = has_mask(*call) ? dyn_cast<ConstantInt>(call->getArgOperand(0)) : nullptr;
    return mask == nullptr || mask->getValue().countr_one() < width;
  });
  if (calls.empty()) return false;
  const SetVector<const Value*> dependent = lane_dependent_values(function, shapes);
  Schedule likely(function);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [index, step] : enumerate(likely.steps())) {
      changed |= likely.propagate(index, !step.ends_loop && dependent.contains(step.block->getTerminator()));
    }
  }
  const LateLanes late(function);
  return any_of(calls, [&](CallInst* call) { return !late.steps_for(*call, likely).empty(); });
}

}  // namespace sheaf::compiler::cpu
