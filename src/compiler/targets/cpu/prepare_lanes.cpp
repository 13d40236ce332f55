// Turns a region into a copy that is ready to be vectorised, or says why its work-items are better run one by one.
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/targets/cpu/lane_masks.hpp"
#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Enough for a product with a reciprocal to give the exact quotient of any local id, and few enough for 32 bits.
constexpr unsigned reciprocal_bits = 21;

// What vector code saves on an instruction for each work-item, in scalar instructions.
double gain(Instruction& instruction, const Shapes& shapes) {
  constexpr double vector = 0.85, gathered = -1, scattered = -1.5, lane_by_lane = -3;
  if (Value* address = address_of(instruction)) {
    const Shape shape = shapes.of(address);
    const std::optional<int> pitch = dense_pitch(instruction, shape);
    if (!instruction.isAtomic() && !instruction.isVolatile())
      return pitch ? vector : isa<LoadInst>(instruction) ? gathered : scattered;
    return isa<AtomicRMWInst>(instruction) && (pitch == 0 || (pitch == 1 && is_local(address))) ? vector : lane_by_lane;
  }
  auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || shapes.of(call).is_uniform() || isTriviallyVectorizable(call->getIntrinsicID())) return vector;
  return call->doesNotAccessMemory() ? 10 * vector : lane_by_lane;
}

bool is_worthwhile(const Shapes& shapes) {
  double total = 0;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    if (step.ends_loop) continue;
    // Where few work-items go, vector code skips many at a time.
    const double weight = std::pow(8, shapes.schedule().loops().getLoopDepth(step.block));
    for (Instruction& instruction : *step.block) {
      // These cost scalar code little or nothing.
      if (isa<PHINode, GetElementPtrInst, ZExtInst, TruncInst, ExtractElementInst, InsertElementInst>(instruction) ||
          instruction.isTerminator())
        continue;
      const double saved = gain(instruction, shapes);
      total += weight * (saved < 0 && step.waiting.any() ? saved / 2 : saved);
    }
  }
  return total >= 0;
}

Fallback check_lanes(const Kernel& kernel, const Region& region, Function& lanes) {
  for (Instruction& instruction : instructions(lanes)) {
    if (instruction.getType()->isX86_FP80Ty()) return "it computes with long double";
  }
  const Shapes shapes = Shapes::in_vector(lanes, kernel, kernel.frame.block_items);
  if (splits_full_masks(lanes, shapes, kernel.sub_group_size)) return "lanes may reach an operation at different times";
  if (!region.lockstep && !is_worthwhile(shapes)) return "most of its work would be done a lane at a time";
  return {};
}

}  // namespace

Value* reciprocal(Builder& builder, Value* size) {
  return builder.CreateAdd(builder.CreateUDiv(builder.getInt32((1 << reciprocal_bits) - 1), size), builder.getInt32(1));
}

Function* pack_lanes(Function& lanes) {
  Function* packed = copy_from(lanes, lanes.getEntryBlock().getSingleSuccessor());
  Builder builder(packed->getEntryBlock().getTerminator());
  SmallVector<Use*> uses[3];
  for (unsigned axis = 0; axis < 3; ++axis)
    append_range(uses[axis], make_pointer_range(packed->getArg(param::local_id + axis)->uses()));
  Value* rest = packed->getArg(param::local_id);
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value* id = rest;
    if (axis < 2) {
      rest = builder.CreateLShr(builder.CreateMul(id, packed->getArg(param::local_id + axis + 1)), reciprocal_bits);
      id = builder.CreateSub(id, builder.CreateMul(rest, packed->getArg(param::local_size + axis)));
    }
    for (Use* use : uses[axis]) use->set(id);
  }
  return packed;
}

Fallback prepare_lanes(const Kernel& kernel, Region& region, const Passes& passes) {
  if (region.waits) return "a loop in it may wait for another work-item";
  Function& lanes = *copy_from(*region.function, split_off_variables(*region.function));
  Instruction* place = lanes.getEntryBlock().getSingleSuccessor()->getTerminator();
  for (AllocaInst* array : all<AllocaInst>(lanes)) {
    Builder builder(array);
    const unsigned copies = kernel.frame.block_items;
    AllocaInst* wide = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), padded_size(*array) * copies));
    wide->setAlignment(std::max(array->getAlign(), Align(64)));
    wide->setMetadata(all_lanes_mark, MDNode::get(lanes.getContext(), {}));
    spread_array(*array, wide, place, copies);
  }
  verify_after("cpu-private-arrays", lanes);
  passes.normalize(lanes);
  merge_accesses(kernel, lanes, passes);
  verify_after("cpu-merge-accesses", lanes);
  Fallback fallback = check_lanes(kernel, region, lanes);
  if (fallback) {
    passes.erase(lanes);
  } else {
    region.lanes = &lanes;
  }
  return fallback;
}

}  // namespace sheaf::compiler::cpu
