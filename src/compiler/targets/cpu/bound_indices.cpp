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

// The bits of an integer that count, and how they are read.
struct Window {
  unsigned bits;
  bool is_signed;
};

// Emits, in a test, how far from zero an integer can be in a launch, were its arithmetic not to wrap round.
class Magnitudes {
 public:
  explicit Magnitudes(Builder& builder) : builder_(builder) {}

  // Null if it is unknown. Unless it is signed, it also has to be plain that the integer is never negative. The bits
  // above the window are ignored, as LLVM leaves anything there.
  Value* of(Value* value, Window window) {
    window.bits = std::min(window.bits, value->getType()->getIntegerBitWidth());
    const std::tuple key(value, window.bits, unsigned{window.is_signed});
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    Value* magnitude = compute(value, window);
    return known_[key] = magnitude;
  }

  Value* number(double value) { return ConstantFP::get(builder_.getDoubleTy(), value); }

 private:
  Value* of_fixed(Value* value, Window window) {
    Value* again = builder_.CreateFreeze(compute_again(builder_, value));
    again = builder_.CreateTrunc(again, builder_.getIntNTy(window.bits));
    if (!window.is_signed) return builder_.CreateUIToFP(again, builder_.getDoubleTy());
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
  Value* of_factor(Value* value, Window window) {
    return !isa<Constant>(value) && is_fixed(value, Within::launch) ? of_fixed(value, window) : of(value, window);
  }

  // Of an integer that is then moved up by so many bits.
  Value* of_shifted(Value* value, Window window, std::uint64_t shift) {
    if (shift >= window.bits) return nullptr;
    return of(value, {static_cast<unsigned>(window.bits - shift), window.is_signed});
  }

  Value* combine(Instruction::BinaryOps opcode, Value* left, Value* right) {
    return left != nullptr && right != nullptr ? builder_.CreateBinOp(opcode, left, right) : nullptr;
  }

  Value* at_most(Value* magnitude, const APInt& limit) {
    return magnitude != nullptr ? builder_.CreateMinNum(magnitude, number(limit.roundToDouble())) : nullptr;
  }

  Value* compute(Value* value, Window window) {
    const APInt* constant = nullptr;
    if (match(value, m_APInt(constant))) {
      const APInt low = constant->trunc(window.bits);
      return window.is_signed || low.isNonNegative() ? number(low.abs().roundToDouble()) : nullptr;
    }
    if (is_fixed(value, Within::launch) && (window.is_signed || isa<Argument>(value))) return of_fixed(value, window);
    if (const auto* id = dyn_cast<Argument>(value)) return of_id(*id);
    Value *x = nullptr, *y = nullptr;
    if (match(value, m_AddLike(m_Value(x), m_Value(y))) ||
        (window.is_signed && match(value, m_Sub(m_Value(x), m_Value(y))))) {
      Value* left = of(x, window);
      return combine(Instruction::FAdd, left, of(y, window));
    }
    if (match(value, m_Mul(m_Value(x), m_Value(y)))) {
      Value* left = match(y, m_APInt(constant)) ? of_shifted(x, window, constant->countr_zero()) : of_factor(x, window);
      return combine(Instruction::FMul, left, of_factor(y, window));
    }
    if (match(value, m_CombineOr(m_Trunc(m_Value(x)), m_ZExtOrSExt(m_Value(x))))) {
      if (x->getType()->getIntegerBitWidth() >= window.bits) return of(x, window);
      return isa<ZExtInst>(value) || window.is_signed ? of(x, {window.bits, isa<SExtInst>(value)}) : nullptr;
    }
    if (!match(value, m_BinOp(m_Value(x), m_APInt(constant))) || constant->isNegative()) return nullptr;
    const auto power = [&](int sign) { return number(std::exp2(sign * constant->roundToDouble())); };
    const Window whole{constant->getBitWidth(), false};
    switch (cast<Instruction>(value)->getOpcode()) {
      case Instruction::Shl:
        return combine(Instruction::FMul, of_shifted(x, window, constant->getLimitedValue()), power(1));
      case Instruction::LShr: return combine(Instruction::FMul, of(x, whole), power(-1));
      case Instruction::UDiv: return combine(Instruction::FDiv, of(x, whole), number(constant->roundToDouble()));
      case Instruction::URem: return at_most(of(x, whole), *constant);
      case Instruction::And:
        return constant->isShiftedMask() ? at_most(of(x, {constant->getActiveBits(), false}), *constant) : nullptr;
      default: return nullptr;
    }
  }

  Builder& builder_;
  DenseMap<std::tuple<Value*, unsigned, unsigned>, Value*> known_;
};

// That in which an instruction's operand has to stay, for its result to keep a stride.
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
      Value* magnitude = window ? magnitudes.of(part->getOperand(0), *window) : nullptr;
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
