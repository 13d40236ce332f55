// Turns a work-item function into the `Shape` of each value, and its `Schedule`.
//
// The two depend on each other: a branch on a value that is not uniform parts work-items, and a phi where they meet
// again is not uniform. Both start from the best case and are revised until nothing changes.
#include "compiler/targets/cpu/shapes.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace sheaf::compiler::cpu {
namespace {

constexpr Shape uniform_shape{Shape::uniform};
constexpr Shape varying_shape{Shape::varying};

unsigned bits_of(const Type* type) {
  return type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
}

// Strides wrap round as their values do.
Shape strided(const Type* type, std::uint64_t stride, Shape::Test test = Shape::operands) {
  const unsigned bits = bits_of(type);
  if (bits < 8 || bits > 64) return varying_shape;
  const std::int64_t step = SignExtend64(stride, bits);
  constexpr std::int64_t largest = std::int64_t{1} << 48;
  return step < -largest || step > largest ? varying_shape : Shape{Shape::strided, step, test};
}

Shape hinted(const Instruction& value) {
  const MDNode* hint = value.getMetadata(stride_hint);
  if (hint == nullptr) return varying_shape;
  return strided(value.getType(), mdconst::extract<ConstantInt>(hint->getOperand(0))->getZExtValue(), Shape::lanes);
}

// Whether the instruction can tell a work-item that others have got somewhere, as taking a lock does.
bool may_synchronize(Instruction& instruction) {
  if (isa<CallBase>(instruction)) {
    return !isa<IntrinsicInst>(instruction) && !marker_of(instruction) && instruction.mayReadFromMemory();
  }
  if (isa<FenceInst>(instruction)) return true;
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

// The loads that find one value in all work-items that give one address, unless the kernel has a race.
SmallPtrSet<const Value*, 16> settled_loads(Function& function) {
  SmallPtrSet<const Value*, 16> settled;
  for (LoadInst* load : all<LoadInst>(function)) settled.insert(load);
  const auto unsettle = [&](Instruction& later) { return settled.erase(&later), false; };
  for (Instruction& instruction : instructions(function)) {
    if (may_synchronize(instruction)) follows(&instruction, unsettle, is_barrier);
  }
  return settled;
}

}  // namespace

Shapes::Shapes(Function& function, unsigned lane_param, unsigned lanes, bool race_free)
    : lane_param_(lane_param), lanes_(lanes), schedule_(function) {
  if (lanes == 0 && race_free) {
    settled_ = settled_loads(function);
    memory_.emplace(function);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [index, step] : enumerate(schedule_.steps())) {
      if (step.ends_loop) {
        changed |= schedule_.propagate(index, false);
        continue;
      }
      for (Instruction& instruction : *step.block) {
        const Shape old = of(&instruction);
        if (old.kind == Shape::varying || instruction.getType()->isVoidTy()) continue;
        Shape shape = compute(instruction);
        if (shape == old) continue;
        // Shapes only get worse, which bounds the rounds.
        const bool stricter_test = shape.kind == old.kind && shape.stride == old.stride && shape.test > old.test;
        if ((shape.kind <= old.kind && !stricter_test) || (lanes_ == 0 && !shape.is_uniform())) shape = varying_shape;
        shapes_[&instruction] = shape;
        changed = true;
      }
      auto* branch = dyn_cast<BranchInst>(step.block->getTerminator());
      changed |= schedule_.propagate(
          index, branch != nullptr && branch->isConditional() && !of(branch->getCondition()).is_uniform());
    }
  }
  find_certain(function);
}

void Shapes::find_certain(Function& function) {
  for (auto& [value, shape] : shapes_) shape.is_certain = shape.kind == Shape::strided && shape.test == Shape::operands;
  const auto is_doubtful = [&](const Value* value) {
    return isa<UndefValue>(value) || (!of(value).is_uniform() && !of(value).is_certain);
  };
  SmallVector<const User*> pending(make_pointer_range(instructions(function)));
  while (!pending.empty()) {
    const User* user = pending.pop_back_val();
    if (!of(user).is_certain || none_of(user->operand_values(), is_doubtful)) continue;
    shapes_[user].is_certain = false;
    append_range(pending, user->users());
  }
}

Shape Shapes::of(const Value* value) const {
  if (const auto* argument = dyn_cast<Argument>(value)) return of_argument(argument->getArgNo());
  return isa<Instruction>(value) ? shapes_.lookup(value) : uniform_shape;
}

Shape Shapes::of_argument(unsigned index) const {
  if (lanes_ != 0)
    return index == lane_param_ || index == param::slot ? Shape{Shape::strided, 1, Shape::operands, true}
                                                        : uniform_shape;
  const bool is_id = index >= param::local_id && index < param::local_id + 3;
  return is_id || index == param::block || index == param::slot ? varying_shape : uniform_shape;
}

Shape Shapes::compute(Instruction& instruction) const {
  Type* type = instruction.getType();
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    return of_choice(type, SmallVector<Value*>(phi->incoming_values()), schedule_.merges(phi->getParent()));
  }
  if (isa<AllocaInst>(instruction)) return instruction.hasMetadata(all_lanes_mark) ? uniform_shape : varying_shape;
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return of_load(*load);
  if (auto* call = dyn_cast<CallInst>(&instruction)) return of_call(*call);
  if (instruction.mayReadOrWriteMemory()) return varying_shape;
  if (all_of(instruction.operands(), [&](Value* operand) { return of(operand).is_uniform(); })) return uniform_shape;
  if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    return of_choice(type, {select->getTrueValue(), select->getFalseValue()}, true);
  }
  if (!all_of(instruction.operands(), [&](Value* operand) { return of(operand).is_linear(); }))
    return hinted(instruction);
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return of_address(*address);
  return of_arithmetic(instruction);
}

// Where lanes choose differently, as when an index is clamped, most vectors still take the strided choice whole.
Shape Shapes::of_choice(Type* type, ArrayRef<Value*> choices, bool diverges) const {
  std::optional<std::int64_t> stride;
  bool any_uniform = false;
  for (const Value* choice : choices) {
    const Shape shape = of(choice);
    if (shape.kind == Shape::varying || (shape.kind == Shape::strided && stride && stride != shape.stride)) {
      return varying_shape;
    }
    if (shape.kind == Shape::strided) stride = shape.stride;
    any_uniform |= shape.is_uniform() && !isa<UndefValue>(choice);
  }
  if (!stride) return diverges ? varying_shape : uniform_shape;
  return strided(type, *stride, diverges || (any_uniform && stride != 0) ? Shape::lanes : Shape::operands);
}

// A load that all work-items make has no race with a store between the same barriers. But where memory is known to be
// there, LLVM may run in all of them a load that only the one which stores needs, and some kernels do so themselves.
bool Shapes::is_overwritten(LoadInst& load) const {
  const auto [known, is_new] = overwritten_.try_emplace(&load, false);
  if (!is_new) return known->second;
  const Value* address = load.getPointerOperand();
  const Value* object = getUnderlyingObject(address, 0);
  const bool is_speculable =
      memory_->may_be_local(address) || isa<GlobalValue>(object) || isSafeToSpeculativelyExecute(&load);
  const auto overwrites = [&](Instruction& other) {
    const auto* call = dyn_cast<CallInst>(&other);
    if (call != nullptr && !isa<IntrinsicInst>(call) && !marker_of(*call)) {
      return is_speculable && call->mayWriteToMemory() && !call->doesNotReturn();
    }
    return any_of(accesses_of(other), [&](const Access& access) {
      if (!access.writes) return false;
      if (is_speculable) return memory_->may_overlap(access.address, address);
      return getUnderlyingObject(access.address, 0) == object;
    });
  };
  known->second = follows(&load, overwrites, is_barrier) || (is_speculable && precedes(&load, overwrites, is_barrier));
  return known->second;
}

Shape Shapes::of_load(LoadInst& load) const {
  if (!load.isSimple()) return varying_shape;
  const Shape address = of(load.getPointerOperand());
  if (address.is_uniform()) {
    const bool same = lanes_ != 0 || is_invariant_load(load) || (settled_.contains(&load) && !is_overwritten(load));
    return same ? uniform_shape : varying_shape;
  }
  if (load.hasMetadata(stride_hint)) return hinted(load);
  return address.is_linear() && address.stride == 0 ? strided(load.getType(), 0, Shape::lanes) : varying_shape;
}

Shape Shapes::of_call(CallInst& call) const {
  const auto is_uniform = [&](Value* argument) { return of(argument).is_uniform(); };
  if (const std::optional<Builtin> builtin = marker_of(call)) {
    if (is_placeholder(call)) return uniform_shape;
    if (builtin == Builtin::shuffle) {
      return is_uniform(call.getArgOperand(2)) ? strided(call.getType(), 0, Shape::lanes) : varying_shape;
    }
    const bool same = builtin == Builtin::active_lanes || is_uniform(call.getArgOperand(0));
    return lanes_ != 0 && same ? uniform_shape : varying_shape;
  }
  if (call.doesNotAccessMemory() && !call.mayHaveSideEffects() && all_of(call.args(), is_uniform)) return uniform_shape;
  if (isa<MinMaxIntrinsic>(call)) return of_choice(call.getType(), {call.getOperand(0), call.getOperand(1)}, true);
  return varying_shape;
}

Shape Shapes::of_address(GetElementPtrInst& address) const {
  std::uint64_t stride = of(address.getPointerOperand()).stride;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    const Shape shape = of(index.getOperand());
    if (shape.stride == 0) continue;
    if (bits_of(index.getOperand()->getType()) != 64) return varying_shape;
    stride += shape.stride * index.getSequentialElementStride(address.getDataLayout()).getFixedValue();
  }
  return strided(address.getType(), stride);
}

// The instruction keeps the bits [low, high) of its first operand, and moves them down by `shift`.
Shape Shapes::of_bit_field(Instruction& instruction, unsigned low, unsigned high, unsigned shift) const {
  const std::int64_t stride = of(instruction.getOperand(0)).stride;
  const auto span_bits = static_cast<unsigned>(bit_width(static_cast<std::uint64_t>(std::abs(stride)) * (lanes_ - 1)));
  if (span_bits > high || span_bits >= bits_of(instruction.getOperand(0)->getType())) return varying_shape;
  if (countr_zero(static_cast<std::uint64_t>(stride)) >= static_cast<int>(low)) {
    // Ids within a group are far from wrapping round.
    const bool is_small = isa<CastInst>(instruction) && isa<Argument>(instruction.getOperand(0));
    const Shape::Test test = is_small || instruction.hasMetadata(no_wrap_mark) ? Shape::operands : Shape::ends;
    return strided(instruction.getType(), stride >> shift, test);
  }
  return span_bits <= low && span_bits < high ? strided(instruction.getType(), 0, Shape::ends) : varying_shape;
}

Shape Shapes::of_arithmetic(Instruction& instruction) const {
  Type* type = instruction.getType();
  const unsigned bits = bits_of(instruction.getOperand(0)->getType());
  if (bits == 0 || bits > 64 || lanes_ == 0) return varying_shape;
  const bool binary = isa<BinaryOperator>(instruction);
  const std::uint64_t left = of(instruction.getOperand(0)).stride;
  const std::uint64_t right = binary ? of(instruction.getOperand(1)).stride : 0;
  const auto* constant = binary ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
  const std::uint64_t number = constant != nullptr ? constant->getZExtValue() : 0;
  const bool flat = left == 0 && right == 0;
  const bool known_shift = constant != nullptr && number < bits;

  switch (instruction.getOpcode()) {
    case Instruction::Add: return strided(type, left + right);
    case Instruction::Sub: return strided(type, left - right);
    case Instruction::Mul: return flat || constant != nullptr ? strided(type, left * number) : varying_shape;
    case Instruction::Shl: return known_shift ? strided(type, left << number) : varying_shape;
    case Instruction::Trunc:
    case Instruction::Freeze: return strided(type, left);
    case Instruction::PtrToInt:
    case Instruction::IntToPtr: return bits == 64 && bits_of(type) <= 64 ? strided(type, left) : varying_shape;
    case Instruction::SExt:
    case Instruction::ZExt: return of_bit_field(instruction, 0, bits, 0);
    case Instruction::LShr:
    case Instruction::AShr: return known_shift ? of_bit_field(instruction, number, bits, number) : varying_shape;
    case Instruction::Or:
      if (flat || cast<PossiblyDisjointInst>(instruction).isDisjoint()) return strided(type, left + right);
      return strided(type, left + right, Shape::lanes);
    case Instruction::Xor:
      if (constant != nullptr && constant->isMinusOne()) return strided(type, -left);
      return strided(type, left + right, flat ? Shape::operands : Shape::lanes);
    case Instruction::And:
      if (unsigned low = 0, length = 0; isShiftedMask_64(number, low, length)) {
        return of_bit_field(instruction, low, low + length, 0);
      }
      return strided(type, left + right, flat ? Shape::operands : Shape::lanes);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem: {
      // A vector seldom lies across a multiple of the divisor, unless that is small.
      const bool small = constant != nullptr && number < lanes_;
      if (small || left > 1 || bits < 32 || !of(instruction.getOperand(1)).is_uniform()) return varying_shape;
      const bool quotient = is_contained({Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode());
      return strided(type, quotient ? 0 : left, Shape::ends);
    }
    default: return varying_shape;
  }
}

}  // namespace sheaf::compiler::cpu
