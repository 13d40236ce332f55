// Turns a region into a copy that is ready to be vectorised, or says why its work-items are better run one by one.
#include "compiler/targets/cpu/costs.hpp"
#include "compiler/targets/cpu/lane_masks.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

Fallback check_lanes(const Kernel& kernel, Region& region, Function& lanes, const Shapes& shapes,
                     const Passes& passes) {
  for (Instruction& instruction : instructions(lanes)) {
    if (instruction.getType()->isX86_FP80Ty()) return "it computes with long double";
  }
  if (splits_full_masks(lanes, shapes, kernel.sub_group_size)) return "lanes may reach an operation at different times";
  if (region.lockstep) return {};
  passes.run(*region.function, "loop-simplify,lcssa");
  region.vector_cycles = vector_cost(lanes, shapes, passes);
  region.scalar_cycles = scalar_cost(*region.function, passes);
  if (region.vector_cycles > region.scalar_cycles) return "most of its work would be done a lane at a time";
  return {};
}

}  // namespace

Fallback prepare_lanes(Kernel& kernel, Region& region, const Passes& passes) {
  if (region.waits && region.never_waits == nullptr) return "a loop in it may wait for another work-item";
  if (region.has_one_worker && !region.lockstep) return "one work-item does its work";
  Function& lanes = *copy_from(*region.function, split_off_variables(*region.function));
  use_half_instructions(lanes);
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
  merge_cubed_roots(lanes);
  merge_accesses(kernel, lanes, passes);
  verify_after("cpu-merge-accesses", lanes);
  const Shapes shapes = Shapes::in_vector(lanes, kernel, kernel.frame.block_items);
  if (Fallback fallback = check_lanes(kernel, region, lanes, shapes, passes)) {
    passes.erase(lanes);
    return fallback;
  }
  region.lanes = &lanes;
  region.is_doubled =
      !region.lockstep && (is_latency_bound(lanes, shapes, passes) ||
                           (kernel.has_one_axis && is_small(lanes) && moves_narrow_values(lanes, shapes)));
  const bool is_busy_computing = !region.lockstep && kernel.has_one_axis && mostly_computes(lanes, shapes, passes);
  mark_streaming_stores(kernel, lanes, shapes);
  region.indices_fit = bound_indices(kernel, lanes, passes);
  verify_after("cpu-bound-indices", lanes);
  const bool has_no_blocks = !kernel.keeps_items() && kernel.frame.block_bytes == 0 && all<AllocaInst>(lanes).empty();
  if (region.is_doubled && has_no_blocks) kernel.frame.block_items *= 2;
  // A block holds two of AVX2's vectors anyway.
  region.is_doubled |= is_busy_computing;
  return {};
}

}  // namespace sheaf::compiler::cpu
