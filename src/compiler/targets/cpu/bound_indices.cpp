// Proves that a region's narrow indices do not wrap round within a vector, so that their accesses need neither a test
// nor code for when it fails.
//
// Arithmetic that cannot overflow is done in 64 bits. What is left is mostly made of ids, whose bounds the launch
// tells. A launch in which such an index could wrap round runs the scalar version.
#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

// The strided values of which the addresses of dense accesses are made.
SetVector<Instruction*> index_parts(Function& lanes, const Shapes& shapes) {
  SetVector<Instruction*> parts;
  const auto add = [&](Value* value) {
    const Shape shape = shapes.of(value);
    if (isa<Instruction>(value) && shape.kind == Shape::strided && shape.test != Shape::lanes) {
      parts.insert(cast<Instruction>(value));
    }
  };
  for (Instruction& access : instructions(lanes)) {
    Value* address = address_of(access);
    if (address != nullptr && dense_pitch(access, shapes.of(address))) add(address);
  }
  for (unsigned i = 0; i < parts.size(); ++i) for_each(parts[i]->operand_values(), add);
  return parts;
}

// Moves extensions to the operands of arithmetic that cannot overflow. Neighbouring indices then share one.
class Extender {
 public:
  Extender(Function& lanes, const SetVector<Instruction*>& parts) : lanes_(lanes), parts_(parts) {}

  void run() {
    for (Instruction* part : parts_) {
      if (!isa<SExtInst, ZExtInst>(part) || !part->getType()->isIntegerTy(64)) continue;
      Value* narrow = part->getOperand(0);
      const bool is_signed = isa<SExtInst>(part) || (part->hasNonNeg() && !isa<Argument>(narrow));
      part->replaceAllUsesWith(extended(narrow, is_signed));
    }
  }

 private:
  static bool cannot_overflow(Instruction& operation, bool is_signed) {
    if (match(&operation, m_DisjointOr(m_Value(), m_Value()))) return true;
    if (!isa<OverflowingBinaryOperator>(operation) || isa<TruncInst>(operation)) return false;
    return is_signed ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap();
  }

  Value* extended(Value* value, bool is_signed) {
    if (Value* known = extended_[is_signed].lookup(value)) return known;
    auto* operation = dyn_cast<Instruction>(value);
    Builder builder(lanes_.getContext());
    builder.SetInsertPoint(operation != nullptr ? *operation->getInsertionPointAfterDef()
                                                : lanes_.getEntryBlock().getSingleSuccessor()->getFirstInsertionPt());
    if (operation == nullptr || !parts_.contains(operation) || !cannot_overflow(*operation, is_signed)) {
      return extended_[is_signed][value] = builder.CreateIntCast(value, builder.getInt64Ty(), is_signed);
    }
    Value* left = extended(operation->getOperand(0), is_signed);
    Value* right = extended(operation->getOperand(1), is_signed);
    const Instruction::BinaryOps opcode = cast<BinaryOperator>(operation)->getOpcode();
    return extended_[is_signed][value] =
               builder.CreateBinOp(opcode == Instruction::Or ? Instruction::Add : opcode, left, right);
  }

  Function& lanes_;
  const SetVector<Instruction*>& parts_;
  DenseMap<Value*, Value*> extended_[2];
};

// Emits, in a test, how far from zero an integer can be in a launch, were its arithmetic not to wrap round.
class Magnitudes {
 public:
  explicit Magnitudes(Builder& builder) : builder_(builder) {}

  // Null if it is unknown. Without `is_signed` it also has to be plain that the integer is never negative.
  Value* of(Value* value, bool is_signed) {
    if (const auto known = known_[is_signed].find(value); known != known_[is_signed].end()) return known->second;
    Value* magnitude = compute(value, is_signed);
    return known_[is_signed][value] = magnitude;
  }

  Value* number(double value) { return ConstantFP::get(builder_.getDoubleTy(), value); }

 private:
  Value* of_fixed(Value* value, bool is_signed) {
    Value* again = builder_.CreateFreeze(compute_again(builder_, value));
    if (!is_signed) return builder_.CreateUIToFP(again, builder_.getDoubleTy());
    return builder_.CreateUnaryIntrinsic(Intrinsic::fabs, builder_.CreateSIToFP(again, builder_.getDoubleTy()));
  }

  Value* of_id(const Argument& id) {
    const unsigned index = id.getArgNo();
    const auto is_one_of = [&](unsigned first) { return index >= first && index < first + 3; };
    if (!is_one_of(param::group_id) && !is_one_of(param::local_id)) return nullptr;
    // The counts come after the ids.
    Value* count = builder_.GetInsertBlock()->getParent()->getArg(index + 3);
    return builder_.CreateFSub(builder_.CreateSIToFP(count, builder_.getDoubleTy()), number(1));
  }

  // An unsigned argument that is added may stand for a negative one. A pitch does not.
  Value* of_factor(Value* value, bool is_signed) {
    return !isa<Constant>(value) && is_fixed(value, Within::launch) ? of_fixed(value, is_signed) : of(value, is_signed);
  }

  Value* combine(Instruction::BinaryOps opcode, Value* left, Value* right) {
    return left != nullptr && right != nullptr ? builder_.CreateBinOp(opcode, left, right) : nullptr;
  }

  Value* at_most(Value* magnitude, const APInt& limit) {
    return magnitude != nullptr ? builder_.CreateMinNum(magnitude, number(limit.roundToDouble())) : nullptr;
  }

  Value* compute(Value* value, bool is_signed) {
    const APInt* constant = nullptr;
    if (match(value, m_APInt(constant))) {
      return is_signed || constant->isNonNegative() ? number(constant->abs().roundToDouble()) : nullptr;
    }
    if (is_fixed(value, Within::launch) && (is_signed || isa<Argument>(value))) return of_fixed(value, true);
    if (const auto* id = dyn_cast<Argument>(value)) return of_id(*id);
    Value *x = nullptr, *y = nullptr;
    if (match(value, m_AddLike(m_Value(x), m_Value(y))) || (is_signed && match(value, m_Sub(m_Value(x), m_Value(y))))) {
      Value* left = of(x, is_signed);
      return combine(Instruction::FAdd, left, of(y, is_signed));
    }
    if (match(value, m_Mul(m_Value(x), m_Value(y)))) {
      Value* left = of_factor(x, is_signed);
      return combine(Instruction::FMul, left, of_factor(y, is_signed));
    }
    if (match(value, m_Trunc(m_Value(x))) || (is_signed && match(value, m_SExt(m_Value(x))))) return of(x, is_signed);
    if (match(value, m_ZExt(m_Value(x)))) return of(x, false);
    if (!match(value, m_BinOp(m_Value(x), m_APInt(constant))) || constant->isNegative()) return nullptr;
    const auto power = [&](int sign) { return number(std::exp2(sign * constant->roundToDouble())); };
    switch (cast<Instruction>(value)->getOpcode()) {
      case Instruction::Shl: return combine(Instruction::FMul, of(x, is_signed), power(1));
      case Instruction::LShr: return combine(Instruction::FMul, of(x, false), power(-1));
      case Instruction::UDiv: return combine(Instruction::FDiv, of(x, false), number(constant->roundToDouble()));
      case Instruction::URem: return at_most(of(x, false), *constant);
      case Instruction::And: return constant->isShiftedMask() ? at_most(of(x, false), *constant) : nullptr;
      default: return nullptr;
    }
  }

  Builder& builder_;
  DenseMap<Value*, Value*> known_[2];
};

// The integers in which an instruction's operand has to stay, for its result to keep a stride.
struct Window {
  unsigned bits;
  bool is_signed;
};

std::optional<Window> window_of(Instruction& part, const Shapes& shapes) {
  if (shapes.of(&part).test != Shape::ends || shapes.of(&part).stride == 0 || part.isIntDivRem()) return {};
  const bool is_signed = isa<SExtInst>(part) || part.getOpcode() == Instruction::AShr;
  unsigned bits = part.getOperand(0)->getType()->getIntegerBitWidth();
  if (const APInt* mask = nullptr; match(&part, m_And(m_Value(), m_APInt(mask)))) bits = mask->getActiveBits();
  // Narrower ones wrap round on purpose.
  if (bits < 31 || (!is_signed && shapes.of(part.getOperand(0)).stride < 0)) return {};
  return Window{bits, is_signed};
}

}  // namespace

Function* bound_indices(const Kernel& kernel, Function& lanes, const Passes& passes) {
  Extender(lanes, index_parts(lanes, Shapes::in_vector(lanes, kernel, kernel.frame.block_items))).run();
  const Shapes shapes = Shapes::in_vector(lanes, kernel, kernel.frame.block_items);
  Function* test = write_test(lanes, "indices.fit", [&](Builder& builder) {
    constexpr double rounding_margin = 1 - 0x1p-40;
    Magnitudes magnitudes(builder);
    Value* all_fit = builder.getTrue();
    for (Instruction* part : index_parts(lanes, shapes)) {
      const std::optional<Window> window = window_of(*part, shapes);
      Value* magnitude = window ? magnitudes.of(part->getOperand(0), window->is_signed) : nullptr;
      if (magnitude == nullptr) continue;
      part->setMetadata(no_wrap_mark, MDNode::get(lanes.getContext(), {}));
      const double limit = std::ldexp(rounding_margin, static_cast<int>(window->bits) - (window->is_signed ? 1 : 0));
      all_fit = builder.CreateAnd(all_fit, builder.CreateFCmpOLT(magnitude, magnitudes.number(limit)));
    }
    return all_fit;
  });
  passes.run(lanes, "dce");
  passes.run(*test, "instsimplify,dce");
  return test;
}

}  // namespace sheaf::compiler::cpu
