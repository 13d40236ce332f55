// Emits the vector form of a work-item's instructions, one at a time, under a mask of the lanes that run them.
//
// The mask is empty only for plain arithmetic, so what is uniform runs once as it stands. Lanes outside it may hold
// poison.
#pragma once

#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {

// A value in all lanes. A uniform one has only `first`, and a varying one only `lanes`.
struct Wide {
  Value* first = nullptr;  // In the first lane. If strided: what that would hold, were it running.
  Value* holds = nullptr;  // Whether each running lane has `first + lane * stride`.
  Value* lanes = nullptr;  // A vector, or for an aggregate or a vector an aggregate of vectors.
};

// Whether a vector of the type lies in memory as an array of it does.
inline bool packs(Type* type) {
  return type->isPointerTy() || type->isIEEELikeFPTy() ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

inline unsigned element_count(const Instruction& access) {
  const auto* vector = dyn_cast<FixedVectorType>(access.getAccessType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

// How many elements apart the lanes' accesses are, if that is close enough for them to be done as one.
std::optional<int> dense_pitch(const Instruction& access, const Shape& address);

// Whether it is a load whose lanes lie at regular distances in a large array, as opposed to one from a table. A gather
// instruction does not train the processor's prefetcher, and takes several times as long there as a load for each lane.
bool walks_through_memory(Instruction& access, const Shapes& shapes);

// prefetch.cpp. The last asks for the memory that comes some way after a run of `bytes` at `start`.
bool is_streaming(Instruction& access, const LoopInfo& loops);
bool is_worth_prefetching(Instruction& access, const Shapes& shapes);
void prefetch_beyond(Builder& builder, Value* start, std::uint64_t bytes);

class Widener {
 public:
  Widener(Builder& builder, const Kernel& kernel, const Shapes& shapes, const Target& target, unsigned width)
      : builder_(builder), kernel_(kernel), shapes_(shapes), target_(target), width_(width) {}

  void define(const Value* value, const Wide& wide) { values_[value] = wide; }
  void set_mask(Value* mask) { mask_ = mask; }
  void widen(Instruction& instruction);

  Value* first(Value* value) const;
  Value* holds(Value* value) const;
  Value* lanes(Value* value);

  Type* wide_type(Type* type) const;
  Value* blend(Value* mask, Value* chosen, Value* other);
  Value* any(Value* mask);
  // The lanes of a value that is known to have the stride.
  Value* spread(Value* first, std::int64_t stride);
  // Finds out whether the running lanes have the stride.
  Wide observe(Value* lanes, std::int64_t stride);

 private:
  // widen_values.cpp
  Instruction* copy(Instruction& instruction, function_ref<Value*(Value*)> operand);
  Value* splat(Value* value);
  Value* lane_of(Value* wide, Type* type, Value* lane);
  Value* with_lane(Value* wide, Value* value, Value* lane);
  void spill(Value* vector, AllocaInst* array);
  Value* mask_bits();
  Value* both(Value* left, Value* right);
  Wide follow_stride(Instruction& instruction, const Shape& shape);
  Value* widen_operation(Instruction& instruction);
  Value* compare_indices(ICmpInst& comparison);
  Value* widen_part(Instruction& instruction);
  Value* lane_by_lane(Instruction& instruction);

  // widen_divisions.cpp
  Value* divide(Instruction& division);

  // widen_memory.cpp
  Value* widen_access(Instruction& access);
  Value* access_once(Instruction& access);
  Value* access_run(Instruction& access, int pitch, bool all);
  Value* last_running_lane();
  Value* load_run(Instruction& load, Value* start, Value* mask);
  Value* joined_elements(Value* value, unsigned count);
  Value* joined_elements(Instruction& store);
  Instruction* store_lane(Instruction& store, Value* values, unsigned lane, Value* address, Align align);
  Value* pick_elements(Instruction& load, Value* memory, int pitch);
  Value* widen_update(AtomicRMWInst& update);
  Value* update_once(AtomicRMWInst& update);

  // widen_gathers.cpp
  Value* without_idle_lanes(Value* value);
  Value* base_of(Value* address, const Use& index);
  Value* access_each(Instruction& access);
  Value* access_at(Instruction& access, Value* stored, function_ref<Value*(unsigned)> address_of_lane);
  Value* gather(Instruction& access);
  Value* gather_words(Instruction& load, Value* addresses, Type* word);
  Value* scatter(Instruction& store);

  // streaming_stores.cpp. `memory` is what the lanes store from `start` on.
  void store_streaming(Instruction& store, Value* start, Value* memory, function_ref<void()> otherwise);

  // widen_rows.cpp
  Value* access_by_rows(Instruction& access, function_ref<Value*()> otherwise);

  // widen_calls.cpp
  Value* widen_call(CallInst& call);
  Value* widen_intrinsic(CallInst& call);
  Value* in_registers(ArrayRef<Value*> vectors, function_ref<Value*(ArrayRef<Value*>)> operation);
  Value* permute(Value* values, Value* sources);
  Wide widen_sub_group(CallInst& call, Builtin builtin);

  // widen_reciprocals.cpp. The first returns null where the exact operation is to be used.
  Value* approximate(Instruction& operation);
  Value* avx2_root_estimate(Value* x);
  Value* avx2_over_cubed_root(Value* x, Value* y, bool has_infinities);
  Value* avx2_reciprocal_root(Value* x, bool is_rough);
  // For `double`s that hold 32-bit integers: what truncates to their quotient. The divisor may be a scalar.
  Value* whole_quotient(Value* dividend, Value* divisor);

  Builder& builder_;
  const Kernel& kernel_;
  const Shapes& shapes_;
  const Target& target_;
  unsigned width_;
  Value* mask_ = nullptr;
  AllocaInst* spare_ = nullptr;   // What idle lanes access.
  AllocaInst* places_ = nullptr;  // The lanes' addresses or indices.
  DenseMap<const Value*, Wide> values_;
  DenseMap<const Value*, Value*> runs_;  // Some loads' structures, as they lie in memory.
};

}  // namespace sheaf::compiler::cpu
