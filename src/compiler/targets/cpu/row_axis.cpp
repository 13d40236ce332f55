// Chooses the axis along which vectors lie, and makes it the first of the work-item's parameters.
//
// It is `x`, unless the kernel ignores that, as with blocks of 1 × N, or neighbours in memory lie along another.
#include "compiler/targets/cpu/costs.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Another axis has to be this much cheaper, as rows along it may turn out to be short. They are then packed in a small
// kernel, and in another run a work-item at a time.
constexpr double least_packed_gain = 1.5, least_gain = 2;

// A failed `assert` reports all the ids.
bool is_used(const Argument& id) {
  return any_of(id.users(),
                [](const User* user) { return none_of(*cast<Instruction>(user)->getParent(), ends_program); });
}

// Whether it tells how many work-items have run the instruction, in a kernel with no race.
bool counts_work_items(Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  const bool is_plain = !isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction) || is_barrier(instruction);
  return !is_plain && instruction.mayHaveSideEffects() && !ends_program(instruction);
}

// Work-items that cannot tell themselves apart do the same. A GPU's warp then updates a variable once, and not once
// for each lane. Programs count on that, though it is a race.
void find_twins(Kernel& kernel) {
  Function& item = *kernel.item;
  if (kernel.free || any_of(instructions(item), counts_work_items)) return;
  for (unsigned axis = 0; axis < 3; ++axis) {
    kernel.has_twins[axis] =
        item.getArg(param::local_id + axis)->use_empty() && item.getArg(param::local_size + axis)->use_empty();
  }
}

void swap_uses(Argument& one, Argument& other) {
  const SmallVector<Use*> uses(make_pointer_range(one.uses()));
  other.replaceAllUsesWith(&one);
  for (Use* use : uses) use->set(&other);
}

}  // namespace

void choose_row_axis(Kernel& kernel, bool may_reorder, const Passes& passes) {
  Function& item = *kernel.item;
  const unsigned ids = kernel.lane_param();
  SmallVector<unsigned, 3> used;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (is_used(*item.getArg(ids + axis))) used.push_back(axis);
  }
  kernel.has_one_axis = used.size() <= 1;
  kernel.packs_short_rows = !kernel.has_one_axis && is_small(item);
  if (may_reorder) find_twins(kernel);
  if (used.empty() || !may_reorder) return;

  kernel.row_axis = used[0];
  if (used.size() > 1) {
    passes.normalize(item);
    const auto cost = [&](unsigned axis) {
      return vector_cost(item, Shapes::along(item, ids + axis, kernel.frame.block_items), passes);
    };
    double limit = cost(used[0]) / (kernel.packs_short_rows ? least_packed_gain : least_gain);
    for (const unsigned axis : drop_begin(used)) {
      const double along = cost(axis);
      if (along >= limit) continue;
      limit = along;
      kernel.row_axis = axis;
    }
  }
  if (kernel.row_axis == 0) return;
  for (const unsigned first : {ids, kernel.size_param()}) {
    swap_uses(*item.getArg(first), *item.getArg(first + kernel.row_axis));
  }
}

}  // namespace sheaf::compiler::cpu
