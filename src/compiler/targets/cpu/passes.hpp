// The steps from a kernel to its span function, in the order in which they run. Each has a file of its name.
#pragma once

#include "abi/cpu_span.hpp"
#include "compiler/lowering/loop_bodies.hpp"
#include "compiler/named_passes.hpp"
#include "compiler/targets/cpu/schedule.hpp"
#include "compiler/targets/cpu/work_item.hpp"

namespace sheaf::compiler::cpu {

// An instruction set for which kernels are compiled.
struct Target {
  detail::cpu_level level;
  bool assumed;  // The program is compiled for it anyway, so it needs no test at run time.

  // A vector runs on from one row of the group into the next, as a sub-group does. The ids then cost more.
  bool packed = false;

  unsigned vector_bits() const { return level == detail::cpu_level::avx512 ? 512 : 256; }
  unsigned lanes_of(const Type* real) const { return vector_bits() / (real->isFloatTy() ? 32 : 64); }
  StringRef name() const { return packed ? "packed" : level == detail::cpu_level::avx512 ? "avx512" : "avx2"; }
  unsigned lanes(const Kernel& kernel, const Region& region) const {
    if (region.lockstep) return kernel.sub_group_size;
    return std::min(vector_bits() / 32 * (region.is_doubled ? 2 : 1), kernel.frame.block_items);
  }
};

// Pairs of a record and its kernel's copy, or null. Being external, it keeps LLVM from changing or dropping them.
inline constexpr StringLiteral pending_table = "sheaf.cpu.pending";

// The built-ins' definitions, for a kernel that turns out to need fibers after its own item has been dropped.
inline constexpr StringLiteral builtins_table = "sheaf.cpu.builtins";

inline cl::opt<bool> keeps_items("sheaf-keep-items", cl::desc("Keep each kernel's code for fibers beside its span"));

// cpu_compiler.cpp
void remark_fallback(const KernelRecord& record, const DISubprogram* place, const Twine& why);

// calls.cpp
std::string quoted(const Function& function);
// Whether the instruction calls code that is not at hand, and that might use the built-ins or wait.
bool is_unknown_call(const Instruction& instruction);
// `root` and the definitions that it calls, directly or not.
SetVector<Function*> reachable_functions(Function& root);
bool is_recursive(Function& function);

// copy_kernels.cpp
void drop_unroll_requests(Function& function);

// lockstep.cpp. Says whether any access needs lockstep. Without `orders_all`, only volatile ones ask for it.
bool mark_lockstep(Function& function, bool orders_all);
// A condition for `extend_loops` that lasts through inlining, until `mark_lockstep` or the next function removes it.
Value* provisional_false(Builder& builder);
void drop_provisional_edges(Function& function);

// waits.cpp. Whether the instruction can learn what another work-item does meanwhile.
bool may_poll(Instruction& instruction);
// Those that do so in loops that may wait. With `steps`, a counter is taken to rise if what is added to it is the same
// in the whole group, and those amounts are listed there.
SetVector<Instruction*> find_waits(Function& function, SmallVectorImpl<Value*>* steps = nullptr);
// Whether there are any in the kernel or in what it calls.
bool may_wait(Function& kernel);

// fiber_steps.cpp
struct Steps {
  SmallVector<Instruction*> accesses;
  SmallVector<Instruction*> convergences;
  SmallVector<Instruction*> calls;                   // Of functions that may have steps.
  SmallVector<std::pair<Instruction*, bool>> polls;  // With whether a loop may wait on each.
};
void add_steps(Function& function, const Steps& steps);
// Whether a kernel that may wait tells the runtime of this instruction.
bool is_reported(const Instruction& instruction);
// Turns a function's markers into steps and built-ins, and has it report its polls.
void lower_for_fibers(Function& function);

// flatten.cpp. Sets `kernel.item`, and leaves `copy` without a body.
Fallback flatten(Function& copy, Kernel& kernel, const Passes& passes);
// Inlines what can be, and says whether there was anything.
bool inline_calls(Function& function);
// Whether a call that `function` makes would pass its values differently with wider registers.
bool passes_wide_vectors(Function& function);

// math_calls.cpp
void mark_approximations(Module& module);
bool is_math_function(StringRef name);
bool is_math_call(const CallInst& call);
bool purify_math_calls(Function& function);
using VectorMath = std::function<Value*(Builder&, ArrayRef<Value*>)>;
// What emits `call` for a register of values, or with AVX2 for several. Null if there is none.
VectorMath vector_math_function(const CallInst& call, const Target& target);

bool has_vector_math(const CallInst& call, const Target& target);
// Tells LLVM's loop vectoriser of the vector forms of what the function's own loops call.
void offer_vector_math(Function& function, const Target& target);

// halves.cpp
bool is_half_conversion(const Instruction& instruction);
void hold_half_conversions(Module& module);
void use_half_instructions(Function& function);
void inline_half_conversions(Module& module);

// closure_copies.cpp
void read_closure_in_place(Function& item);

// split_values.cpp
void split_values(Function& function, const Passes& passes);

// equal_choices.cpp
void merge_equal_choices(Function& item);

// row_axis.cpp. Sets `packs_short_rows`, and `row_axis` and `has_twins` if work-items may run in any order.
void choose_row_axis(Kernel& kernel, bool may_reorder, const Passes& passes);

// atomics.cpp
void mark_atomics(Kernel& kernel);
void lower_marked_atomics(Function& span);

// private_arrays.cpp. `base` points at room for `lanes` copies of `array`, from `place` on. `param::slot` picks one.
void spread_array(AllocaInst& array, Value* base, Instruction* place, unsigned lanes);
std::uint64_t padded_size(const AllocaInst& array);

// fixed_values.cpp. Whether a region's value is the same within one of these, and can be computed outside it.
enum class Within { row, group, launch };
bool is_fixed(Value* value, Within within);
// Emits such a value, or one that also depends on the ids, in a test.
Value* compute_again(Builder& builder, Value* value);
// A function with the region's parameters that returns a `bool`.
Function* write_test(Function& region, StringRef name, function_ref<Value*(Builder&)> result);

// isolate_lockstep.cpp. It is for kernels that never wait.
void isolate_lockstep(Kernel& kernel, const Passes& passes);

// isolate_waits.cpp. The second returns what `Region::never_waits` is to be.
void isolate_waits(Kernel& kernel, const Passes& passes);
Function* test_ticket_steps(Function& region);

// early_returns.cpp
using Edge = std::pair<BasicBlock*, BasicBlock*>;
void find_early_returns(const Schedule& schedule, SetVector<Edge>& found);

// cut_barriers.cpp. Sets `kernel.regions`.
Fallback cut_barriers(Kernel& kernel, const Passes& passes);

// idle_items.cpp. Sets `region.is_busy` and `region.has_one_worker`.
void find_idle_items(Region& region);
// Whether a work-item that left the instruction out would be missed.
bool has_own_effect(Instruction& instruction);

// cubed_roots.cpp
void merge_cubed_roots(Function& lanes);

// merge_accesses.cpp
void merge_accesses(const Kernel& kernel, Function& lanes, const Passes& passes);

// bound_indices.cpp. Returns what `Region::indices_fit` is to be.
Function* bound_indices(const Kernel& kernel, Function& lanes, const Passes& passes);

// streaming_stores.cpp. The second has the function's non-temporal stores seen by all before it returns.
class Shapes;
void mark_streaming_stores(const Kernel& kernel, Function& lanes, const Shapes& shapes);
void fence_streaming_stores(Function& loops);

// prepare_lanes.cpp. Sets `region.lanes`, or says why not.
Fallback prepare_lanes(Kernel& kernel, Region& region, const Passes& passes);

// assume_guards.cpp. A copy of `region.lanes` for whole vectors, which sets `shared::needs_masks` if it has not done
// one's work. Null if the region has no guard.
Function* assume_guards(const Kernel& kernel, Function& lanes, const Passes& passes);

// pack_lanes.cpp. A copy of `region.lanes` for a packed target. In place of its local ids it takes the linear id, and
// then the `reciprocal` of the group's size along the first axis and along the second. Without groups the first id
// runs on past the end of the row that the second gives, below `max_group_size`, and only one reciprocal is needed.
Function* pack_lanes(const Kernel& kernel, Function& lanes);
Value* reciprocal(Builder& builder, Value* size);
// Whether one more copy of the function costs little time to compile.
bool is_small(Function& function);

// fiber_regions.cpp. The first returns what `Region::on_fiber` is to be. The second runs that for a group, whose rows
// lie `pitch` work-items apart in the frame. `param::block` is the frame's start. Only the first `length` work-items
// of each row run.
Function* outline_for_fibers(const Kernel& kernel, const Region& region, const Passes& passes);
void run_on_fibers(Builder& builder, const Region& region, ArrayRef<Value*> arguments, Value* pitch, Value* length);
// The `param::block` and `param::slot` of the work-item that is `index`th in the frame.
std::pair<Value*, Value*> place_in_frame(Builder& builder, const Frame& layout, Value* frame, Value* index);

// vectorize.cpp. The result takes the first lane's parameters, and then a mask of the lanes to run.
Function* vectorize(const Kernel& kernel, Function& lanes, const Target& target, unsigned width);

// group_loops.cpp. The result takes a span's parameters, and then the local memory, group scratch and frame.
// With no target it runs one work-item at a time.
Function* build_loops(const Kernel& kernel, const Target* target, const Passes& passes);

// versions.cpp
Value* load_shape(Builder& builder, const Kernel& kernel, Value* shape, unsigned param);
SmallVector<Target, 2> targets_of(const Function& function);
void compile_for(Function& function, const Target& target);
// Each returns the kernel's new span, or null.
Function* build_span(const Kernel& kernel, const Passes& passes);
Function* multiply_span(Function& span, const Passes& passes);

// finish_vectors.cpp. The second function is for those to which the first has given the attribute.
inline constexpr StringLiteral vector_code_attribute = "sheaf-vector-code";
void mark_vector_code(Function& version, const Kernel& kernel);
void finish_vectors(Function& version);

// wide_masks.cpp. It is for AVX2.
void widen_masks(Function& version);

// guard_divisions.cpp. Has an integer division by zero divide by one. False if the function has none that could.
bool guard_divisions(Function& function);

// shards.cpp. Has other processes make the machine code of those functions that `is_chosen`, if there is much of it.
void generate_in_shards(Module& module, function_ref<bool(Function&)> is_chosen, OptimizationLevel level);

// object_text.cpp. Assembly for an ELF object's code and data. `name` sets its labels apart from those of others.
std::string as_assembly(StringRef object, StringRef name);

}  // namespace sheaf::compiler::cpu
