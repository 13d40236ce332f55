// Turns a work-item's calls into vector intrinsics and calls of the vector library, and its sub-group operations into
// operations on the vector that is the sub-group.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {

// Applies `operation` to each register's worth of the vectors, and joins the results.
Value* Widener::in_registers(ArrayRef<Value*> vectors, function_ref<Value*(ArrayRef<Value*>)> operation) {
  return in_parts(builder_, vectors, target_.vector_bits() / vectors[0]->getType()->getScalarSizeInBits(), operation);
}

Value* Widener::widen_call(CallInst& call) {
  if (isa<AssumeInst>(call) || call.isLifetimeStartOrEnd()) return nullptr;
  if (call.getIntrinsicID() == Intrinsic::prefetch) {
    // The first lane's cache line stands for its neighbours'.
    if (shapes_.of(call.getArgOperand(0)).is_linear()) copy(call, [&](Value* operand) { return first(operand); });
    return nullptr;
  }
  if (const VectorMath function = vector_math_function(call, target_)) {
    // What is left in an idle lane could send the library down its slow path.
    const auto arguments = map_to_vector(call.args(), [&](Value* argument) {
      return blend(mask_, lanes(argument), ConstantFP::get(wide_type(call.getType()), 1));
    });
    // A polynomial waits for each of its terms, unless the instructions of several registers alternate.
    const unsigned registers = target_.level == detail::cpu_level::avx2 ? 2 : 1;
    return in_parts(builder_, arguments, std::min(registers * target_.lanes_of(call.getType()), width_),
                    [&](ArrayRef<Value*> parts) { return function(builder_, parts); });
  }
  Value* vector = widen_intrinsic(call);
  return vector != nullptr ? vector : lane_by_lane(call);
}

Value* Widener::widen_intrinsic(CallInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const auto is_vector = [](Type* type) { return type->isVectorTy(); };
  if (!isTriviallyVectorizable(id) || any_of(call.getFunctionType()->subtypes(), is_vector) ||
      any_of(call.getType()->subtypes(), is_vector)) {
    return nullptr;
  }
  SmallVector<Value*> arguments;
  for (const auto [index, argument] : enumerate(call.args())) {
    const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
    if (stays_scalar && !shapes_.of(argument).is_uniform()) return nullptr;
    arguments.push_back(stays_scalar ? first(argument) : lanes(argument));
  }
  return builder_.CreateIntrinsic(wide_type(call.getType()), id, arguments,
                                  isa<FPMathOperator>(call) ? FMFSource(&call) : FMFSource());
}

// Lane n of the result is lane `sources[n]` of `values`.
Value* Widener::permute(Value* values, Value* sources) {
  const unsigned length = target_.vector_bits() / 32;
  SmallVector<Value*> tables;
  for (unsigned start = 0; start < width_; start += length) {
    tables.push_back(builder_.CreateShuffleVector(values, createSequentialMask(start, length, 0)));
  }
  return in_registers(sources, [&](ArrayRef<Value*> parts) -> Value* {
    Value* from = parts[0];
    if (target_.level == detail::cpu_level::avx512) {
      return builder_.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {tables[0], from, tables.back()});
    }
    const auto choose = [&](unsigned bit, Value* without, Value* with) {
      return builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateAnd(from, bit)), without, with);
    };
    const auto picks = map_to_vector(
        tables, [&](Value* table) { return builder_.CreateIntrinsic(Intrinsic::x86_avx2_permd, {table, from}); });
    if (picks.size() == 1) return picks[0];
    Value* low = choose(8, picks[0], picks[1]);
    return picks.size() == 2 ? low : choose(16, low, choose(8, picks[2], picks[3]));
  });
}

Wide Widener::widen_sub_group(CallInst& call, Builtin builtin) {
  Value* result = nullptr;
  if (builtin == Builtin::sub_group_barrier) return {};
  if (is_placeholder(call)) return {builder_.getInt32(0)};
  if (builtin == Builtin::shuffle) {
    // A lane that asks for an idle one gets its own value.
    Value* values = builder_.CreateFreeze(lanes(call.getArgOperand(1)));
    Value* sources = builder_.CreateAnd(builder_.CreateFreeze(lanes(call.getArgOperand(2))), width_ - 1);
    Value* present = builder_.CreateAnd(splat(mask_bits()), lanes(call.getArgOperand(0)));
    present = builder_.CreateTrunc(builder_.CreateLShr(present, sources), mask_->getType());
    result = builder_.CreateSelect(present, permute(values, sources), values);
    return shapes_.of(&call).is_linear() ? observe(result, 0) : Wide{nullptr, nullptr, result};
  }
  result = mask_bits();
  if (builtin == Builtin::ballot) {
    Value* votes = builder_.CreateFreeze(lanes(call.getArgOperand(1)));
    votes = builder_.CreateZExt(builder_.CreateBitCast(votes, builder_.getIntNTy(width_)), result->getType());
    result = builder_.CreateAnd(result, votes);
    if (!shapes_.of(&call).is_uniform()) {
      return {nullptr, nullptr, builder_.CreateAnd(splat(result), lanes(call.getArgOperand(0)))};
    }
    result = builder_.CreateAnd(result, first(call.getArgOperand(0)));
  }
  return {result};
}

}  // namespace sheaf::compiler::cpu
