// Turns a work-item's arithmetic into vector arithmetic, and what has no vector form into a loop over the lanes.
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Zero for a scalar.
unsigned part_count(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->isStructTy() ? type->getStructNumElements() : 0;
}

bool is_compound(const Type* type) { return type->isVectorTy() || type->isAggregateType(); }

Value* part_of(Builder& builder, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index)
                                        : builder.CreateExtractValue(value, index);
}

Value* from_parts(Builder& builder, Type* type, function_ref<Value*(unsigned)> part) {
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i < part_count(type); ++i) {
    Value* next = part(i);
    whole =
        type->isVectorTy() ? builder.CreateInsertElement(whole, next, i) : builder.CreateInsertValue(whole, next, i);
  }
  return whole;
}

Value* advance(Builder& builder, Value* value, std::int64_t distance) {
  if (distance == 0) return value;
  if (value->getType()->isPointerTy()) return offset_by(builder, value, distance);
  return builder.CreateAdd(value, builder.CreateTrunc(builder.getInt64(distance), value->getType()));
}

}  // namespace

Type* Widener::wide_type(Type* type) const {
  if (auto* structure = dyn_cast<StructType>(type)) {
    return StructType::get(type->getContext(),
                           map_to_vector(structure->elements(), [&](Type* part) { return wide_type(part); }));
  }
  if (is_compound(type)) return ArrayType::get(wide_type(type->getContainedType(0)), part_count(type));
  return FixedVectorType::get(type, width_);
}

Value* Widener::first(Value* value) const {
  return isa<Instruction, Argument>(value) ? values_.lookup(value).first : value;
}

Value* Widener::holds(Value* value) const {
  return shapes_.of(value).is_uniform() ? builder_.getTrue() : values_.lookup(value).holds;
}

Value* Widener::lanes(Value* value) {
  return shapes_.of(value).is_uniform() ? splat(first(value)) : values_.lookup(value).lanes;
}

Value* Widener::splat(Value* value) {
  if (!is_compound(value->getType())) return builder_.CreateVectorSplat(width_, value);
  return from_parts(builder_, wide_type(value->getType()),
                    [&](unsigned i) { return splat(part_of(builder_, value, i)); });
}

Value* Widener::blend(Value* mask, Value* chosen, Value* other) {
  if (chosen->getType()->isVectorTy()) return builder_.CreateSelect(mask, chosen, other);
  return from_parts(builder_, chosen->getType(), [&](unsigned i) {
    Value* part = part_of(builder_, chosen, i);
    return blend(mask, part, part_of(builder_, other, i));
  });
}

Value* Widener::lane_of(Value* wide, Type* type, Value* lane) {
  if (!is_compound(type)) return builder_.CreateExtractElement(wide, lane);
  return from_parts(builder_, type, [&](unsigned i) {
    return lane_of(part_of(builder_, wide, i), type->getContainedType(type->isStructTy() ? i : 0), lane);
  });
}

Value* Widener::with_lane(Value* wide, Value* value, Value* lane) {
  if (!is_compound(value->getType())) {
    // Inserting at a variable place would go through memory, and stall the load that follows.
    return builder_.CreateSelect(builder_.CreateICmpEQ(spread(builder_.getInt32(0), 1), splat(lane)), splat(value),
                                 wide);
  }
  return from_parts(builder_, wide->getType(), [&](unsigned i) {
    Value* part = part_of(builder_, wide, i);
    return with_lane(part, part_of(builder_, value, i), lane);
  });
}

Value* Widener::any(Value* mask) {
  return builder_.CreateIsNotNull(builder_.CreateBitCast(mask, builder_.getIntNTy(width_)));
}

// Intel's processors forward no load from the upper half of a 64-byte store. Being volatile, the pieces stay apart, and
// are read back in place of being extracted, which is slower.
void Widener::spill(Value* vector, AllocaInst* array) {
  const std::uint64_t size = array->getDataLayout().getTypeStoreSize(vector->getType()->getScalarType());
  const auto length = std::min<unsigned>(width_, 32 / size);
  for (unsigned start = 0; start < width_; start += length) {
    builder_.CreateAlignedStore(builder_.CreateShuffleVector(vector, createSequentialMask(start, length, 0)),
                                offset_by(builder_, array, start * size),
                                commonAlignment(array->getAlign(), start * size), true);
  }
}

Value* Widener::mask_bits() {
  return builder_.CreateZExt(builder_.CreateBitCast(mask_, builder_.getIntNTy(width_)), builder_.getInt32Ty());
}

Value* Widener::both(Value* left, Value* right) {
  return left == builder_.getTrue() ? right : right == builder_.getTrue() ? left : builder_.CreateAnd(left, right);
}

Value* Widener::spread(Value* first, std::int64_t stride) {
  if (stride == 0) return splat(first);
  SmallVector<std::uint64_t> offsets;
  for (unsigned lane = 0; lane < width_; ++lane) offsets.push_back(lane * stride);
  Value* steps = ConstantDataVector::get(builder_.getContext(), offsets);
  if (first->getType()->isPointerTy()) return builder_.CreatePtrAdd(first, steps);
  return builder_.CreateAdd(splat(first), builder_.CreateTrunc(steps, wide_type(first->getType())));
}

Wide Widener::observe(Value* lanes, std::int64_t stride) {
  Value* first = builder_.CreateFreeze(builder_.CreateExtractElement(lanes, std::uint64_t{0}));
  Value* wrong = builder_.CreateFreeze(builder_.CreateICmpNE(lanes, spread(first, stride)));
  return {first, builder_.CreateNot(any(builder_.CreateAnd(mask_, wrong))), lanes};
}

Instruction* Widener::copy(Instruction& instruction, function_ref<Value*(Value*)> operand) {
  const auto operands = map_to_vector(instruction.operand_values(), operand);
  Instruction* copy = instruction.clone();
  for (const auto [index, value] : enumerate(operands)) copy->setOperand(index, value);
  return builder_.Insert(copy);
}

// The first lane need not be running, so nothing that the instruction promises about its operands holds for it.
Wide Widener::follow_stride(Instruction& instruction, const Shape& shape) {
  Wide wide{nullptr, builder_.getTrue(), nullptr};
  for (Value* operand : instruction.operands()) wide.holds = both(wide.holds, holds(operand));
  const auto in_lane = [&](unsigned lane) -> Value* {
    const auto operand = [&](Value* value) { return advance(builder_, first(value), lane * shapes_.of(value).stride); };
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (!instruction.isIntDivRem() && (disjoint == nullptr || !disjoint->isDisjoint())) {
      Instruction* result = copy(instruction, operand);
      result->dropPoisonGeneratingFlags();
      return result;
    }
    Value *left = operand(instruction.getOperand(0)), *right = operand(instruction.getOperand(1));
    if (disjoint != nullptr) return builder_.CreateAdd(left, right);
    wide.holds = both(wide.holds, builder_.CreateIsNotNeg(builder_.CreateOr(left, right)));
    const bool quotient = is_contained({Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode());
    return quotient ? builder_.CreateUDiv(left, right) : builder_.CreateURem(left, right);
  };
  wide.first = in_lane(0);
  if (shape.test == Shape::ends) {
    Value* last = in_lane(width_ - 1);
    wide.holds =
        both(wide.holds, builder_.CreateICmpEQ(last, advance(builder_, wide.first, (width_ - 1) * shape.stride)));
  }
  return wide;
}

void Widener::widen(Instruction& instruction) {
  if (const std::optional<Builtin> builtin = marker_of(instruction)) {
    return define(&instruction, widen_sub_group(cast<CallInst>(instruction), *builtin));
  }
  const Shape shape = shapes_.of(&instruction);
  if (shape.is_uniform() || isa<FenceInst>(instruction)) {
    return define(&instruction, {copy(instruction, [&](Value* operand) { return first(operand); })});
  }
  Wide wide;
  const bool strided = shape.kind == Shape::strided;
  if (strided && shape.test != Shape::lanes) wide = follow_stride(instruction, shape);
  if (wide.holds == builder_.getTrue() && !instruction.isCast()) {
    wide.lanes = spread(wide.first, shape.stride);
  } else if (wide.holds != nullptr && instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))) {
    wide.lanes = either(
        builder_, wide.holds, [&] { return spread(wide.first, shape.stride); }, [&] { return divide(instruction); },
        true);
  } else {
    wide.lanes = widen_operation(instruction);
  }
  define(&instruction, strided && shape.test == Shape::lanes ? observe(wide.lanes, shape.stride) : wide);
}

Value* Widener::widen_operation(Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) return widen_access(instruction);
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return widen_update(*update);
  if (Value* result = approximate(instruction)) return result;
  if (auto* call = dyn_cast<CallInst>(&instruction)) return widen_call(*call);
  if (Value* part = widen_part(instruction)) return part;
  const auto has_parts = [](Value* operand) { return is_compound(operand->getType()); };
  if (has_parts(&instruction) || any_of(instruction.operands(), has_parts) ||
      !isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst>(instruction)) {
    return lane_by_lane(instruction);
  }
  if (instruction.isIntDivRem() && !isa<ConstantInt>(instruction.getOperand(1))) return divide(instruction);
  if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    if (Value* mask = compare_indices(*comparison)) return mask;
  }

  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    // A gather is faster with a scalar base.
    const auto operands = map_to_vector(address->operand_values(), [&](Value* operand) {
      return shapes_.of(operand).is_uniform() ? first(operand) : lanes(operand);
    });
    Value* result = builder_.CreateGEP(address->getSourceElementType(), operands[0], ArrayRef(operands).drop_front());
    return result->getType()->isVectorTy() ? result : splat(result);
  }
  Instruction* vector = copy(instruction, [&](Value* operand) { return lanes(operand); });
  vector->mutateType(wide_type(instruction.getType()));
  vector->dropUnknownNonDebugMetadata();
  return vector;
}

// AVX2 takes several times as long over integers of 64 bits, which indices seldom need. Null if these are no indices.
Value* Widener::compare_indices(ICmpInst& comparison) {
  constexpr std::int64_t largest_stride = 1 << 16, reach = 1 << 30;
  const auto is_index = [&](const Value* value) {
    return shapes_.of(value).is_linear() && std::abs(shapes_.of(value).stride) <= largest_stride;
  };
  if (target_.level != detail::cpu_level::avx2 || !comparison.getOperand(0)->getType()->isIntegerTy(64) ||
      !all_of(comparison.operand_values(), is_index)) {
    return nullptr;
  }
  Value *left = comparison.getOperand(0), *right = comparison.getOperand(1);
  const auto raised = [&](Value* index) { return builder_.CreateAdd(first(index), builder_.getInt64(reach)); };
  Value* raised_left = raised(left);
  Value* are_short =
      builder_.CreateICmpULT(builder_.CreateOr(raised_left, raised(right)), builder_.getInt64(2 * reach));
  const auto compare = [&](function_ref<Value*(Value*)> operand) {
    Value* left_lanes = operand(left);
    return builder_.CreateICmp(comparison.getPredicate(), left_lanes, operand(right));
  };
  const auto shortened = [&](Value* index) {
    return spread(builder_.CreateTrunc(first(index), builder_.getInt32Ty()), shapes_.of(index).stride);
  };
  return either(
      builder_, builder_.CreateFreeze(both(both(holds(left), holds(right)), are_short)),
      [&] { return compare(shortened); }, [&] { return compare([&](Value* index) { return lanes(index); }); }, true);
}

// The parts of an aggregate or vector have vectors of their own, so these only pick among them.
Value* Widener::widen_part(Instruction& instruction) {
  if (isa<FreezeInst>(instruction) && is_compound(instruction.getType())) {
    return builder_.CreateFreeze(lanes(instruction.getOperand(0)));
  }
  if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    return builder_.CreateExtractValue(lanes(extract->getAggregateOperand()), extract->getIndices());
  }
  SmallVector<unsigned> path;
  if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
    append_range(path, insert->indices());
  } else if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    if (index == nullptr || index->getValue().uge(part_count(instruction.getOperand(0)->getType()))) return nullptr;
    path.push_back(index->getZExtValue());
  } else {
    return nullptr;
  }
  Value* whole = lanes(instruction.getOperand(0));
  if (isa<ExtractElementInst>(instruction)) return builder_.CreateExtractValue(whole, path);
  return builder_.CreateInsertValue(whole, lanes(instruction.getOperand(1)), path);
}

Value* Widener::lane_by_lane(Instruction& instruction) {
  const bool has_result = !instruction.use_empty();
  Value* running = mask_bits();
  // To index a vector, the code generator would store all of it again for each lane.
  DenseMap<Value*, AllocaInst*> arrays;
  for (Value* operand : instruction.operands()) {
    if (!packs(operand->getType()) || shapes_.of(operand).is_uniform() || arrays.contains(operand)) continue;
    Value* values = lanes(operand);
    spill(values, arrays[operand] = variable(builder_, values->getType()));
  }
  BasicBlock* loop = new_block(builder_, "lane");
  BasicBlock* before = builder_.CreateBr(loop)->getParent();
  builder_.SetInsertPoint(loop);
  PHINode* left = builder_.CreatePHI(running->getType(), 2);
  PHINode* so_far = has_result ? builder_.CreatePHI(wide_type(instruction.getType()), 2) : nullptr;
  // The last lane's bit keeps the index valid, should LLVM hoist this to where no lane runs.
  Value* candidates = builder_.CreateOr(left, std::uint64_t{1} << (width_ - 1));
  Value* lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, candidates, builder_.getTrue());
  Instruction* one = copy(instruction, [&](Value* operand) -> Value* {
    Type* type = operand->getType();
    if (Value* array = arrays.lookup(operand)) return builder_.CreateLoad(type, builder_.CreateGEP(type, array, lane));
    return shapes_.of(operand).is_uniform() ? first(operand) : lane_of(lanes(operand), type, lane);
  });
  if (auto* call = dyn_cast<CallInst>(one)) call->setTailCall(false);
  Value* result = has_result ? with_lane(so_far, one, lane) : nullptr;
  Value* rest = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt32(1)));
  BasicBlock* after = new_block(builder_);
  builder_.CreateCondBr(builder_.CreateIsNotNull(rest), loop, after);
  left->addIncoming(running, before);
  left->addIncoming(rest, loop);
  if (has_result) {
    so_far->addIncoming(Constant::getNullValue(so_far->getType()), before);
    so_far->addIncoming(result, loop);
  }
  builder_.SetInsertPoint(after);
  return result != nullptr || instruction.getType()->isVoidTy() ? result
                                                                : PoisonValue::get(wide_type(instruction.getType()));
}

}  // namespace sheaf::compiler::cpu
