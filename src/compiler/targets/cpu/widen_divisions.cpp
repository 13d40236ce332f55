// Turns a work-item's integer divisions into floating-point ones, as x86 divides no other vectors.
//
// A division by zero in an idle lane does not trap, as the runtime masks floating-point exceptions.
#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {

// A `double` quotient of 32-bit integers truncates to the right integer.
Value* Widener::divide(Instruction& division) {
  const unsigned opcode = division.getOpcode();
  Value *left = lanes(division.getOperand(0)), *right = lanes(division.getOperand(1));
  const auto finish = [&](Value* quotient) {
    if (opcode == Instruction::UDiv || opcode == Instruction::SDiv) return quotient;
    return builder_.CreateSub(left, builder_.CreateMul(quotient, right));
  };
  const auto are_below = [&](unsigned bits) {
    Value* large = builder_.CreateIsNotNull(builder_.CreateLShr(builder_.CreateOr(left, right), bits));
    return builder_.CreateNot(any(builder_.CreateAnd(mask_, builder_.CreateFreeze(large))));
  };
  const auto in_doubles = [&](Type* type, bool is_signed) {
    const auto convert = [&](Value* value) {
      return builder_.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP,
                                 builder_.CreateTrunc(value, value->getType()->getWithNewType(type->getScalarType())),
                                 value->getType()->getWithNewType(builder_.getDoubleTy()));
    };
    Value* dividend = convert(left);
    Value* divisor = division.getOperand(1);
    Value* quotient = whole_quotient(dividend, convert(shapes_.of(divisor).is_uniform() ? first(divisor) : right));
    quotient = builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, quotient, type);
    return finish(builder_.CreateZExt(quotient, left->getType()));
  };
  if (division.getType()->getIntegerBitWidth() <= 32) {
    const auto whole = [&] {
      return in_doubles(left->getType(), opcode == Instruction::SDiv || opcode == Instruction::SRem);
    };
    if (!division.getType()->isIntegerTy(32) || shapes_.of(division.getOperand(1)).is_uniform()) return whole();
    // Below this a `float` quotient does too, in a third of the time.
    constexpr unsigned float_bits = 23;
    const auto in_floats = [&] {
      Type* floats = wide_type(builder_.getFloatTy());
      Value* dividend = builder_.CreateSIToFP(left, floats);
      return finish(
          builder_.CreateFPToSI(builder_.CreateFDiv(dividend, builder_.CreateSIToFP(right, floats)), left->getType()));
    };
    return either(builder_, are_below(float_bits), in_floats, whole);
  }
  return either(
      builder_, are_below(31), [&] { return in_doubles(wide_type(builder_.getInt32Ty()), true); },
      [&] { return lane_by_lane(division); }, true);
}

}  // namespace sheaf::compiler::cpu
