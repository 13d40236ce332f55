// The arithmetic in which the vector forms of math functions are written.
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

// A vector of numbers with C++'s operators, which emit instructions that are rounded as written.
class Real {
 public:
  Real(Builder& builder, Value* value) : builder_(&builder), value_(value) {}

  Value* value() const { return value_; }
  Builder& builder() const { return *builder_; }
  bool is_float() const { return value_->getType()->getScalarType()->isFloatTy(); }
  int fraction_bits() const { return is_float() ? 23 : 52; }
  int bias() const { return is_float() ? 127 : 1023; }

  // These give a vector of this one's type.
  Real with(Value* value) const { return {*builder_, value}; }
  Real constant(double number) const { return with(ConstantFP::get(value_->getType(), number)); }
  Real from_bits(Value* bits) const { return with(builder_->CreateBitCast(bits, value_->getType())); }

  Value* bits() const {
    return builder_->CreateBitCast(value_, VectorType::getInteger(cast<VectorType>(value_->getType())));
  }
  Real abs() const { return with(builder_->CreateUnaryIntrinsic(Intrinsic::fabs, value_)); }

  Real operator-() const { return with(builder_->CreateFNeg(value_)); }
  Real operator+(Real other) const { return with(builder_->CreateFAdd(value_, other.value_)); }
  Real operator-(Real other) const { return with(builder_->CreateFSub(value_, other.value_)); }
  Real operator*(Real other) const { return with(builder_->CreateFMul(value_, other.value_)); }
  Real operator/(Real other) const { return with(builder_->CreateFDiv(value_, other.value_)); }
  Real operator+(double other) const { return *this + constant(other); }
  Real operator-(double other) const { return *this - constant(other); }
  Real operator*(double other) const { return *this * constant(other); }

  Value* operator<(double other) const { return builder_->CreateFCmpOLT(value_, constant(other).value_); }
  Value* operator>(double other) const { return builder_->CreateFCmpOGT(value_, constant(other).value_); }
  Value* equals(double other) const { return builder_->CreateFCmpOEQ(value_, constant(other).value_); }

 private:
  Builder* builder_;
  Value* value_;
};

inline Real fused(Real x, Real y, Real z) { return x.with(x.builder().CreateFMA(x.value(), y.value(), z.value())); }
inline Real fused(Real x, double y, Real z) { return fused(x, x.constant(y), z); }

inline Real where(Value* condition, Real chosen, Real other) {
  return chosen.with(chosen.builder().CreateSelect(condition, chosen.value(), other.value()));
}

// NaN stays.
inline Real clamped(Real x, double least, double most) {
  const Real raised = where(x < least, x.constant(least), x);
  return where(raised > most, x.constant(most), raised);
}

// The sum of `coefficient(n) * x^n` for n below `terms`, which is even. The even and the odd powers are summed apart,
// which halves the chain of dependent instructions.
inline Real series(Real x, int terms, function_ref<double(int)> coefficient) {
  const Real square = x * x;
  Real even = x.constant(coefficient(terms - 2));
  Real odd = x.constant(coefficient(terms - 1));
  for (int n = terms - 4; n >= 0; n -= 2) {
    even = fused(even, square, x.constant(coefficient(n)));
    odd = fused(odd, square, x.constant(coefficient(n + 1)));
  }
  return fused(odd, x, even);
}

// The same, of coefficients of which that of the highest power comes first.
inline Real series(Real x, ArrayRef<double> coefficients) {
  const auto terms = static_cast<int>(coefficients.size());
  return series(x, terms, [&](int n) { return coefficients[terms - 1 - n]; });
}

// The highest power comes first.
inline Real polynomial(Real x, ArrayRef<double> coefficients) {
  Real sum = x.constant(coefficients[0]);
  for (const double coefficient : coefficients.drop_front()) sum = fused(sum, x, x.constant(coefficient));
  return sum;
}

// The last bit of a sum with this stands for 1, so the sum is rounded to an integer, which its low bits hold.
inline double rounder(Real x) { return std::ldexp(1.5, x.fraction_bits()); }

// `usual()` if the condition holds in all lanes, as it nearly always does.
inline Value* if_all(Builder& builder, Value* condition, function_ref<Value*()> usual, function_ref<Value*()> other) {
  return either(builder, builder.CreateAndReduce(builder.CreateFreeze(condition)), usual, other, true);
}

}  // namespace sheaf::compiler::cpu
