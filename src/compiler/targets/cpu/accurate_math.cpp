#include "compiler/targets/cpu/accurate_math.hpp"

#include <llvm/IR/IntrinsicsX86.h>

#include <limits>
#include <numbers>

namespace sheaf::compiler::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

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

Real fused(Real x, Real y, Real z) { return x.with(x.builder().CreateFMA(x.value(), y.value(), z.value())); }
Real fused(Real x, double y, Real z) { return fused(x, x.constant(y), z); }

Real where(Value* condition, Real chosen, Real other) {
  return chosen.with(chosen.builder().CreateSelect(condition, chosen.value(), other.value()));
}

// NaN stays.
Real clamped(Real x, double least, double most) {
  const Real raised = where(x < least, x.constant(least), x);
  return where(raised > most, x.constant(most), raised);
}

// The sum of `coefficient(n) * x^n` for n below `terms`, which is even. The even and the odd powers are summed apart,
// which halves the chain of dependent instructions.
Real series(Real x, int terms, function_ref<double(int)> coefficient) {
  const Real square = x * x;
  Real even = x.constant(coefficient(terms - 2));
  Real odd = x.constant(coefficient(terms - 1));
  for (int n = terms - 4; n >= 0; n -= 2) {
    even = fused(even, square, x.constant(coefficient(n)));
    odd = fused(odd, square, x.constant(coefficient(n + 1)));
  }
  return fused(odd, x, even);
}

// The highest power comes first.
Real polynomial(Real x, ArrayRef<double> coefficients) {
  Real sum = x.constant(coefficients[0]);
  for (const double coefficient : coefficients.drop_front()) sum = fused(sum, x, x.constant(coefficient));
  return sum;
}

// What ln 2 loses when it is rounded to the type of `x`.
double ln2_remainder(Real x) {
  constexpr double of_double = 0x1.abc9e3b39803fp-56;
  return x.is_float() ? std::numbers::ln2 - std::numbers::ln2_v<float> : of_double;
}

// x = 2^k (1 + f), with 1 + f between the roots of 1/2 and of 2.
struct Logarithm {
  Real k;
  Real f;
};

Logarithm split_logarithm(Real x) {
  Builder& builder = x.builder();
  Value* lowest = x.constant(std::numbers::sqrt2 / 2).bits();
  Value* raised = builder.CreateAdd(x.bits(), builder.CreateSub(x.constant(1).bits(), lowest));
  Value* fraction = builder.CreateAnd(raised, (std::uint64_t{1} << x.fraction_bits()) - 1);
  const Real f = x.from_bits(builder.CreateAdd(fraction, lowest)) - 1;
  // The last bit of this number stands for 1, so an integer in its fraction is converted by a subtraction.
  const double whole = std::ldexp(1, x.fraction_bits());
  Value* exponent = builder.CreateOr(builder.CreateLShr(raised, x.fraction_bits()), x.constant(whole).bits());
  return {x.from_bits(exponent) - (whole + x.bias()), f};
}

// log(x) + shift * ln 2 + correction, for a positive normal x and a small correction.
Real logarithm(Real x, Real shift, Real correction) {
  const auto [exponent, f] = split_logarithm(x);
  const Real k = exponent + shift;

  // log(1 + f) = 2 atanh(s) = f - f^2/2 + s (f^2/2 + 2/3 s^2 + 2/5 s^4 + ...)
  const Real s = f / (f + 2);
  const Real z = s * s;
  const Real half_square = f * f * 0.5;
  const Real tail = fused(z, series(z, x.is_float() ? 4 : 10, [](int n) { return 2.0 / (2 * n + 3); }), half_square);
  const Real small = fused(s, tail, fused(k, ln2_remainder(x), correction)) - half_square;
  return fused(k, std::numbers::ln2, small + f);
}

// Of a positive normal x, to the precision of a `float`, or in `double` to 2^-35. That of zero is huge but finite.
Real binary_logarithm(Real x) {
  const auto [k, f] = split_logarithm(x);
  const Real s = f / (f + 2);
  const auto coefficient = [](int n) { return 2 * std::numbers::log2e / (2 * n + 1); };
  const Real usual = fused(s, series(s * s, x.is_float() ? 4 : 6, coefficient), k);
  return where(x.equals(0), x.constant(-std::ldexp(1, x.bias())), usual);
}

// `usual`, unless `x` is not a positive finite number. Then its logarithm.
Real with_special_logarithms(Real x, Real usual) {
  const Real not_positive = where(x.equals(0), x.constant(-infinity), x.constant(std::nan("")));
  return where(x < infinity, where(x > 0, usual, not_positive), x);
}

// The last bit of a sum with this stands for 1, so the sum is rounded to an integer, which its low bits hold.
double rounder(Real x) { return std::ldexp(1.5, x.fraction_bits()); }

// 2^k, from k + rounder.
Real power_of_two(Real rounded) {
  Builder& builder = rounded.builder();
  Value* exponent = builder.CreateShl(rounded.bits(), rounded.fraction_bits());
  return rounded.from_bits(builder.CreateAdd(exponent, rounded.constant(1).bits()));
}

// x * 2^floor(k), with AVX-512.
Real scaled(Real x, Real k) {
  Builder& builder = x.builder();
  Value* all = x.is_float() ? builder.getInt16(0xffff) : builder.getInt8(0xff);
  Value* current_rounding = builder.getInt32(4);
  const Intrinsic::ID id =
      x.is_float() ? Intrinsic::x86_avx512_mask_scalef_ps_512 : Intrinsic::x86_avx512_mask_scalef_pd_512;
  return x.with(builder.CreateIntrinsic(id, {x.value(), k.value(), x.value(), all, current_rounding}));
}

// e^x = 2^k (1 + excess)
struct Exponential {
  Real k;
  Real excess;
};

Exponential split_exponential(Real x) {
  const Real k = fused(x, std::numbers::log2e, x.constant(rounder(x))) - rounder(x);
  const Real r = fused(k, -ln2_remainder(x), fused(k, -std::numbers::ln2, x));
  const auto coefficient = [](int n) {
    double factorial = 1;
    for (int factor = 2; factor <= n + 2; ++factor) factorial *= factor;
    return 1 / factorial;
  };
  return {k, fused(r * r, series(r, x.is_float() ? 6 : 12, coefficient), r)};
}

// Above this e^x overflows.
double overflow_bound(Real x) { return (x.bias() + 1.25) * std::numbers::ln2; }

}  // namespace

Value* emit_log(Builder& builder, Value* argument) {
  const Real x(builder, argument);
  Value* is_subnormal = x < std::ldexp(1, 1 - x.bias());
  const Real normal = where(is_subnormal, x * std::ldexp(1, x.fraction_bits()), x);
  const Real shift = where(is_subnormal, x.constant(-x.fraction_bits()), x.constant(0));
  return with_special_logarithms(x, logarithm(normal, shift, x.constant(-0.0))).value();
}

Value* emit_log1p(Builder& builder, Value* argument) {
  const Real x(builder, argument);
  const Real sum = x + 1;
  const Real lost = x - (sum - 1);
  const Real result = with_special_logarithms(sum, logarithm(sum, x.constant(-0.0), lost / sum));
  return where(x.equals(0), x, result).value();
}

Value* emit_exp(Builder& builder, Value* argument) {
  const Real x(builder, argument);
  const double underflow_bound = -(x.bias() + x.fraction_bits() + 1) * std::numbers::ln2;
  const auto [k, excess] = split_exponential(clamped(x, underflow_bound, overflow_bound(x)));
  if (argument->getType()->getPrimitiveSizeInBits() == 512) return scaled(excess + 1, k).value();
  // 2^k may be out of range, but its halves are not.
  const Real half = fused(k, 0.5, x.constant(rounder(x)));
  const Real first = power_of_two(half);
  const Real second = power_of_two(k - (half - rounder(x)) + rounder(x));
  return (fused(excess, first, first) * second).value();
}

Value* emit_quick_power(Builder& builder, Value* argument, double factor) {
  // The least greatest relative error on [0, 1], which is 9e-8, of those that are exact at both ends. Otherwise factors
  // just below 1 would all be too small, and a long product of them would drift.
  const auto of_fraction = [](Real f) {
    return polynomial(f, {0.00187931862, 0.00899099559, 0.0558186769, 0.240159273, 0.693151712, 1});
  };
  const Real x = Real(builder, argument) * factor;
  if (argument->getType()->getPrimitiveSizeInBits() == 512) {
    Value *round_down = builder.getInt32(9), *current_rounding = builder.getInt32(4);
    Value* fraction =
        builder.CreateIntrinsic(Intrinsic::x86_avx512_mask_reduce_ps_512,
                                {x.value(), round_down, x.value(), builder.getInt16(0xffff), current_rounding});
    return scaled(of_fraction(x.with(fraction)), x).value();
  }
  // At the ends the power of two is zero and infinity.
  const Real within = clamped(x, -x.bias(), x.bias() + 1);
  const Real whole = x.with(builder.CreateUnaryIntrinsic(Intrinsic::floor, within.value()));
  return (of_fraction(within - whole) * power_of_two(whole + rounder(x))).value();
}

Value* emit_expm1(Builder& builder, Value* argument) {
  const Real x(builder, argument);
  const int negligible = -x.fraction_bits() - 3;
  const auto [k, excess] = split_exponential(clamped(x, negligible, overflow_bound(x)));
  // 2^k may overflow where the result does not.
  const Real half_power = power_of_two(k + (rounder(x) - 1));
  const Real result = fused(half_power, excess, half_power - 0.5) * 2;
  return where(x.abs() < std::ldexp(1, negligible), x, result).value();
}

Value* emit_pow(Builder& builder, Value* base, Value* exponent, bool is_quick, function_ref<Value*()> other) {
  const Real x(builder, base), y(builder, exponent);
  const auto quickly = [&] { return emit_quick_power(builder, (binary_logarithm(x) * y).value(), 1); };
  // In `double` the product with y loses nothing.
  const auto accurately = [&] {
    Type* doubles = base->getType()->getWithNewType(builder.getDoubleTy());
    const auto widened = [&](Real narrow) { return narrow.with(builder.CreateFPExt(narrow.value(), doubles)); };
    const Real power = clamped(binary_logarithm(widened(x)) * widened(y), -200, 200);
    const Real rounded = power + rounder(power);
    const auto coefficient = [](int n) { return std::pow(std::numbers::ln2, n) / std::tgamma(n + 1); };
    const Real result = series(power - (rounded - rounder(power)), 8, coefficient) * power_of_two(rounded);
    return builder.CreateFPTrunc(result.value(), base->getType());
  };
  Value* is_normal = builder.CreateAnd(x > std::numeric_limits<float>::min(), x < infinity);
  Value* is_plain = builder.CreateOr(is_normal, builder.CreateIsNull(x.bits()));
  Value* is_usual = builder.CreateFreeze(builder.CreateAnd(is_plain, y.abs() < infinity));
  return either(
      builder, builder.CreateAndReduce(is_usual), [&] { return is_quick ? quickly() : accurately(); }, other, true);
}

// The sine and the cosine of one angle differ only in their last steps, and LLVM shares the rest.
Value* emit_sine(Builder& builder, Value* argument, unsigned quarters, function_ref<Value*()> far) {
  const Real x(builder, argument);
  const Real rounded = fused(x, 2 / std::numbers::pi, x.constant(rounder(x)));
  const Real k = rounded - rounder(x);
  Real r = x;
  for (const double part_of_half_pi : {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50})
    r = fused(k, -part_of_half_pi, r);
  // The least greatest relative errors up to pi / 4, which are 4e-9 and 4e-8.
  const Real z = r * r;
  const Real sine = fused(r * z, polynomial(z, {-0.000195139649, 0.00833215122, -0.166666545}), r);
  const Real cosine = polynomial(z, {-0.00135906353, 0.0416556869, -0.499998833, 1});

  Value* quadrant = builder.CreateAdd(rounded.bits(), ConstantInt::get(rounded.bits()->getType(), quarters));
  const Real size = where(builder.CreateIsNull(builder.CreateAnd(quadrant, 1)), sine, cosine);
  Real result = x.from_bits(builder.CreateXor(size.bits(), builder.CreateShl(builder.CreateAnd(quadrant, 2), 30)));
  if (quarters == 0) result = where(x.equals(0), x, result);
  Value* is_large = builder.CreateOrReduce(builder.CreateFreeze(x.abs() > 32768));
  return either(builder, builder.CreateNot(is_large), [&] { return result.value(); }, far, true);
}

Value* refine_cube_root(Builder& builder, Value* argument, Value* estimate) {
  const Real x(builder, argument);
  const Real root(builder, estimate);
  // One step of Newton's method.
  const Real refined = fused(x / (root * root) - root, 1.0 / 3, root);
  return where(builder.CreateAnd(x.abs() > 0, x.abs() < infinity), refined, root).value();
}

}  // namespace sheaf::compiler::cpu
