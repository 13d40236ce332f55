// Turns divisions and square roots that need not be exact into the processor's estimates, refined to about 2 ulp.
//
// AVX-512 divides no faster than AVX2 does, but multiplies twice as fast and has better estimates. So with AVX2 only
// the reciprocal of a root gains.
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

bool may_approximate(const Instruction& operation) {
  const bool is_allowed = operation.hasApproxFunc() && (isa<CallInst>(operation) || operation.hasAllowReciprocal());
  return is_allowed || cast<FPMathOperator>(operation).getFPAccuracy() >= 2;
}

// The divider works beside the other units, so an exact result is free among enough other operations.
bool keeps_divider_busy(const BasicBlock& block) {
  constexpr int float_operations = 16, double_operations = 28, call_operations = 12;
  int excess = 0;
  for (const Instruction& each : block) {
    if (each.getOpcode() == Instruction::FDiv || match(&each, m_Sqrt(m_Value()))) {
      excess += each.getType()->isFloatTy() ? float_operations : double_operations;
    } else if (each.getType()->isFloatingPointTy() && !isa<PHINode, LoadInst>(each)) {
      excess -= isa<CallInst>(each) && is_math_call(cast<CallInst>(each)) ? call_operations : 1;
    }
  }
  return excess > 0;
}

bool holds_floats(const Value* vector) { return vector->getType()->getScalarType()->isFloatTy(); }

// AVX-512's estimates have 14 bits, which each of Newton's steps doubles. They are exact at zero and infinity, where
// the steps give NaN.
class Newton {
 public:
  explicit Newton(Builder& builder) : builder_(builder) {}

  Value* quotient(Value* x, Value* y) {
    Value* inverse = reciprocal_estimate(y);
    Value* rough = builder_.CreateFMul(x, inverse);
    Value* result = rough;
    if (!holds_floats(y)) {
      inverse = refined_reciprocal(inverse, y);
      result = builder_.CreateFMul(x, inverse);
    }
    return unless_nan(builder_.CreateFMA(less_product(x, y, result), inverse, result), rough);
  }

  // Of finite `double`s other than zero.
  Value* reciprocal(Value* y) { return refined_reciprocal(refined_reciprocal(reciprocal_estimate(y), y), y); }

  Value* reciprocal_root(Value* x) {
    Value* rough = root_estimate(x);
    return unless_nan(refined_root(holds_floats(x) ? rough : refined_root(rough, x), x), rough);
  }

  Value* root(Value* x) {
    Value* inverse = holds_floats(x) ? root_estimate(x) : refined_root(root_estimate(x), x);
    Value* rough = builder_.CreateFMul(x, inverse);
    Value* half = builder_.CreateFMul(inverse, number(x, 0.5));
    Value* result = builder_.CreateFMA(less_product(x, rough, rough), half, rough);
    // Zero and infinity are their own roots.
    Value* is_own = builder_.CreateAnd(builder_.CreateFCmpUNO(result, result), builder_.CreateFCmpOGE(x, number(x, 0)));
    return builder_.CreateSelect(is_own, x, result);
  }

  Value* refined_root(Value* inverse, Value* x) {
    Value* error = root_error(inverse, x);
    return builder_.CreateFMA(builder_.CreateFMul(inverse, number(x, 0.5)), error, inverse);
  }

  // 1 - x * inverse^2
  Value* root_error(Value* inverse, Value* x) {
    return less_product(number(x, 1), builder_.CreateFMul(x, inverse), inverse);
  }

  static Value* number(Value* like, double value) { return ConstantFP::get(like->getType(), value); }

 private:
  Value* estimate(Value* x, Intrinsic::ID of_floats, Intrinsic::ID of_doubles) {
    Value* all = holds_floats(x) ? builder_.getInt16(0xffff) : builder_.getInt8(0xff);
    return builder_.CreateIntrinsic(holds_floats(x) ? of_floats : of_doubles, {x, x, all});
  }

  Value* reciprocal_estimate(Value* y) {
    return estimate(y, Intrinsic::x86_avx512_rcp14_ps_512, Intrinsic::x86_avx512_rcp14_pd_512);
  }

  Value* refined_reciprocal(Value* inverse, Value* y) {
    return builder_.CreateFMA(inverse, less_product(number(y, 1), y, inverse), inverse);
  }

  Value* root_estimate(Value* x) {
    return estimate(x, Intrinsic::x86_avx512_rsqrt14_ps_512, Intrinsic::x86_avx512_rsqrt14_pd_512);
  }

  // from - x * y
  Value* less_product(Value* from, Value* x, Value* y) { return builder_.CreateFMA(builder_.CreateFNeg(x), y, from); }

  Value* unless_nan(Value* value, Value* other) {
    return builder_.CreateSelect(builder_.CreateFCmpORD(value, value), value, other);
  }

  Builder& builder_;
};

}  // namespace

Value* Widener::avx2_root_estimate(Value* x) {
  return in_registers(
      x, [&](ArrayRef<Value*> parts) { return builder_.CreateIntrinsic(Intrinsic::x86_avx_rsqrt_ps_256, parts); });
}

// x / y^1.5. The cube of the estimate is refined itself, which errs no more than cubing a refined one.
Value* Widener::avx2_over_cubed_root(Value* x, Value* y, bool has_infinities) {
  Value* estimate = avx2_root_estimate(y);
  Value* square = builder_.CreateFMul(estimate, estimate);
  Value* factor = builder_.CreateFMA(y, square, Newton::number(y, -5.0 / 3));
  if (has_infinities) {
    // Where the estimate is zero or infinite, so is the result.
    Value* most = Newton::number(y, -0.5);
    factor = builder_.CreateSelect(builder_.CreateFCmpOLT(factor, most), factor, most);
  }
  Value* cube = builder_.CreateFMul(builder_.CreateFMul(square, estimate), factor);
  return builder_.CreateFMul(builder_.CreateFMul(x, Newton::number(x, -1.5)), cube);
}

// AVX2's estimate has 12 bits, so it needs a second term, and it takes subnormal numbers for zero. A rough result
// may err by 4 ulp, and need not be right for those or for infinity.
Value* Widener::avx2_reciprocal_root(Value* x, bool is_rough) {
  Value* estimate = avx2_root_estimate(x);
  if (is_rough) return Newton(builder_).refined_root(estimate, x);
  Value* error = Newton(builder_).root_error(estimate, x);
  Value* is_special = builder_.CreateFreeze(builder_.CreateFCmpULT(error, Newton::number(x, -1)));
  const auto refined = [&] {
    Value* factor = builder_.CreateFMA(error, Newton::number(x, 0.375), Newton::number(x, 0.5));
    return builder_.CreateFMA(builder_.CreateFMul(estimate, error), factor, estimate);
  };
  const auto exact = [&] {
    return builder_.CreateFDiv(Newton::number(x, 1), builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  };
  return either(builder_, builder_.CreateNot(any(builder_.CreateAnd(mask_, is_special))), refined, exact, true);
}

// A reciprocal that is a little too large lifts a whole quotient above its integer, and no other up to the next.
Value* Widener::whole_quotient(Value* dividend, Value* divisor) {
  Value* above_one = Newton::number(divisor, 1 + 0x1p-45);
  if (!divisor->getType()->isVectorTy())
    return builder_.CreateFMul(dividend, splat(builder_.CreateFDiv(above_one, divisor)));
  if (target_.level != detail::cpu_level::avx512) return builder_.CreateFDiv(dividend, divisor);
  Value* inverse = in_registers(divisor, [&](ArrayRef<Value*> parts) { return Newton(builder_).reciprocal(parts[0]); });
  return builder_.CreateFMul(builder_.CreateFMul(dividend, above_one), inverse);
}

Value* Widener::approximate(Instruction& operation) {
  Value *x = nullptr, *y = nullptr, *square = nullptr;
  const bool is_root = match(&operation, m_Sqrt(m_Value(x)));
  Type* type = operation.getType();
  if (!(is_root || match(&operation, m_FDiv(m_Value(x), m_Value(y)))) || !(type->isFloatTy() || type->isDoubleTy()) ||
      !may_approximate(operation)) {
    return nullptr;
  }
  Newton newton(builder_);
  const bool is_wide = target_.level == detail::cpu_level::avx512;
  const auto pays = [&] { return is_wide && keeps_divider_busy(*operation.getParent()); };
  if (is_root) {
    return pays() ? in_registers(lanes(x), [&](ArrayRef<Value*> parts) { return newton.root(parts[0]); }) : nullptr;
  }
  // LLVM takes the reciprocal of such a divisor once, outside the loops.
  if (shapes_.of(y).is_uniform() && operation.hasAllowReciprocal()) return nullptr;
  const bool is_cubed = operation.hasAllowReassoc() && match(y, m_c_FMul(m_Sqrt(m_Value(square)), m_Deferred(square)));
  if (is_cubed && !is_wide && type->isFloatTy() && operation.hasApproxFunc()) {
    return avx2_over_cubed_root(lanes(x), lanes(square), !operation.hasNoInfs());
  }
  if ((is_cubed || match(y, m_Sqrt(m_Value(square)))) && (is_wide || type->isFloatTy())) {
    const bool is_rough = operation.hasApproxFunc() && operation.hasNoInfs();
    const auto invert = [&](ArrayRef<Value*> parts) { return newton.reciprocal_root(parts[0]); };
    Value* inverse = is_wide ? in_registers(lanes(square), invert) : avx2_reciprocal_root(lanes(square), is_rough);
    if (is_cubed) inverse = builder_.CreateFMul(builder_.CreateFMul(inverse, inverse), inverse);
    return match(x, m_FPOne()) ? inverse : builder_.CreateFMul(lanes(x), inverse);
  }
  if (!pays()) return nullptr;
  return in_registers({lanes(x), lanes(y)},
                      [&](ArrayRef<Value*> parts) { return newton.quotient(parts[0], parts[1]); });
}

}  // namespace sheaf::compiler::cpu
