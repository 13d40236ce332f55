// The form in which the passes hand a kernel on: a function that runs one work-item, or a part of one, and is told
// its place by its parameters.
#pragma once

#include <sheaf/detail/builtins.hpp>

#include "compiler/builtin_names.hpp"
#include "compiler/kernel_records.hpp"
#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

namespace param {
// Those with a gap after them are three, one for each axis.
enum : unsigned {
  closure = 0,
  group_id = 1,
  group_count = 4,
  local_id = 7,
  local_size = 10,
  local_memory = 13,
  group_scratch,
  block,       // The part of the frame that holds this work-item's values.
  slot,        // The work-item's index in its block. In a kernel with lockstep that is its lane.
  shared_in,   // What the group had in common at the last barrier.
  shared_out,  // What it has in common at the next.
  count,
};
}  // namespace param

inline bool is_parameter(const Value* value, unsigned index) {
  const auto* argument = dyn_cast<Argument>(value);
  return argument != nullptr && argument->getArgNo() == index;
}

// What work-items keep outside the stack. It is a row of blocks, each for `block_items` neighbours, in which the
// copies of one value lie side by side and so make a vector.
struct Frame {
  unsigned block_items = 16;
  std::uint64_t block_bytes = 0;

  static constexpr unsigned alignment = 128;

  std::uint64_t item_bytes() const { return alignTo(block_bytes, alignment) / block_items; }

  // Makes room for `size` bytes per work-item, and returns their offset in a block.
  std::uint64_t reserve(std::uint64_t size, Align align) {
    const std::uint64_t offset = alignTo(block_bytes, std::max(align, Align(64)));
    block_bytes = offset + size * block_items;
    return offset;
  }
};

// The code from the kernel's start, or from one barrier, up to whichever barrier or return comes next.
struct Region {
  Function* function;
  SmallVector<unsigned, 2> next;  // The regions that can follow.
  // Made from `function` by `prepare_lanes`. Null if the work-items are to run one at a time.
  Function* lanes = nullptr;
  // If not null, it takes a work-item's parameters and returns false if neither that nor any later in the row has
  // anything to do.
  Function* is_busy = nullptr;
  // Runs the work-item that a fiber has, given an array of the group's parameters. Null unless they must take turns
  // in some version.
  Function* on_fiber = nullptr;
  // If not null, it takes a work-item's parameters and returns true if none of its group will wait after all.
  Function* never_waits = nullptr;
  // Given the closure, the counts of groups and their sizes, it says whether the launch may use `lanes`.
  Function* indices_fit = nullptr;
  double scalar_cycles = 0;  // The estimates for a work-item, if it has `lanes` and no lockstep.
  double vector_cycles = 0;
  bool is_doubled = false;      // It runs two vectors at once, as one would wait for itself, or fill half a register.
  bool has_one_worker = false;  // Only the first work-item of a row can be busy.
  bool lockstep = false;        // A vector is to be a sub-group, and without vectors it needs fibers.
  bool waits = false;           // A work-item may wait in it for another.
};

// `param::shared_in` and `param::shared_out` point at these fields, which the group's uniform values follow.
namespace shared {
// 64 bits: the region to run next, or 0. Out of step: a bit for each, by its number modulo 64.
inline constexpr unsigned next = 0;
// 32 bits, out of step only: how many barriers have been passed, modulo 2.
inline constexpr unsigned parity = 8;
// 32 bits, for `assume_guards`.
inline constexpr unsigned needs_masks = 12;
inline constexpr unsigned values = 16;
}  // namespace shared

struct Kernel {
  Function* item = nullptr;  // The whole work-item.
  bool free = false;         // It has no groups, and `param::group_id` is the work-item's id.
  unsigned sub_group_size = detail::sub_group_size;
  bool sanitized = false;
  bool lockstep = false;          // Some region is.
  bool in_step = true;            // Work-items that have not returned always wait at the same barrier.
  bool has_state = false;         // Each work-item notes in the frame whether it is to run a region.
  bool has_one_axis = true;       // It reads its place along one at most, so its rows are long.
  bool packs_short_rows = false;  // It is worth a version whose vectors run across rows, even without lockstep.
  unsigned row_axis = 0;  // The launch's axis that has changed places with the first, in `lane_param` and `size_param`.
  // For each of the launch's axes: whether the work-items along it are all alike, so that one of them is run.
  bool has_twins[3] = {};
  Frame frame;
  std::uint64_t shared_bytes = shared::values;
  std::vector<Region> regions;

  // Whether each work-item needs a place of its own in the frame.
  bool keeps_items() const { return lockstep || regions.size() > 1 || regions[0].on_fiber != nullptr; }
  // Whether it has both lockstep and vector code. Then only the packed version takes rows that end within a sub-group.
  bool has_sub_group_vectors() const {
    return lockstep && any_of(regions, [](const Region& region) { return region.lanes != nullptr; });
  }
  // The parameter that counts up from one lane of a vector to the next.
  unsigned lane_param() const { return free ? param::group_id : param::local_id; }
  // The length of a row.
  unsigned size_param() const { return free ? param::group_count : param::local_size; }
  // The launch's axis for one of the parameters'.
  unsigned launch_axis(unsigned axis) const { return axis == 0 ? row_axis : axis == row_axis ? 0 : axis; }
};

// Why a pass cannot go on with a kernel, if it cannot.
using Fallback = std::optional<std::string>;

// In a kernel's copy each built-in is a declaration with this prefix, which LLVM cannot see through.
inline constexpr StringLiteral marker_prefix = "sheaf.cpu.";

inline std::optional<Builtin> marker_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  StringRef name = callee != nullptr ? callee->getName() : "";
  return name.consume_front(marker_prefix) ? builtin_named(name) : std::nullopt;
}

inline bool is_barrier(const Instruction& instruction) { return marker_of(instruction) == Builtin::group_barrier; }

// The declaration that stands for a built-in.
Function* marker_for(Module& module, Builtin builtin, FunctionType* type);
void add_barrier(Instruction* before);
// Emits whether `condition` holds in any lane of `mask`.
Value* in_any_lane(Builder& builder, std::uint32_t mask, Value* condition);

// Whether the lanes of a sub-group do the instruction together.
inline bool is_sub_group_operation(const Instruction& instruction) {
  const std::optional<Builtin> builtin = marker_of(instruction);
  return builtin && is_collective(*builtin) && builtin != Builtin::group_barrier;
}

// A sub-group operation with an empty mask waits for no lane and yields zero. The passes add these because LLVM
// neither moves, copies nor folds them: a barrier is a step of lockstep, and a ballot a branch that is never taken.
inline bool is_placeholder(const Instruction& instruction) {
  return is_sub_group_operation(instruction) && marker_of(instruction) != Builtin::active_lanes &&
         PatternMatch::match(instruction.getOperand(0), PatternMatch::m_Zero());
}

// Whether the instruction waits for the lanes of a mask.
inline bool has_mask(const Instruction& instruction) {
  return is_sub_group_operation(instruction) && marker_of(instruction) != Builtin::active_lanes &&
         !is_placeholder(instruction);
}

// Whether the instruction reads something that stays the same for the whole launch.
inline bool is_invariant_load(const Instruction& instruction) {
  return isa<LoadInst>(instruction) && instruction.hasMetadata(LLVMContext::MD_invariant_load);
}

// On a load or an address: neighbouring work-items probably get values that differ by this much.
inline constexpr StringLiteral stride_hint = "sheaf.stride";
inline void hint_stride(Instruction& value, std::int64_t stride) {
  Constant* number = ConstantInt::getSigned(Type::getInt64Ty(value.getContext()), stride);
  value.setMetadata(stride_hint, MDNode::get(value.getContext(), ConstantAsMetadata::get(number)));
}
// On a store: where its lanes lie side by side, those of the idle ones are this thread's memory too.
inline constexpr StringLiteral own_row_mark = "sheaf.own";
inline void mark_own_row(Instruction& store) { store.setMetadata(own_row_mark, MDNode::get(store.getContext(), {})); }
// On an extension, a shift or a mask: its operand does not wrap round from one lane to the next.
inline constexpr StringLiteral no_wrap_mark = "sheaf.nowrap";
// On a variable: it has room for all lanes of a vector.
inline constexpr StringLiteral all_lanes_mark = "sheaf.lanes";

}  // namespace sheaf::compiler::cpu
