#include "compiler/targets/cpu/accurate_math.hpp"

#include <llvm/IR/IntrinsicsX86.h>

#include <limits>
#include <numbers>

#include "compiler/targets/cpu/real.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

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

// (e^r - 1 - r) / r^2, for r up to half of ln 2.
Real exponential_tail(Real r) {
  return series(r, r.is_float() ? 6 : 12, [](int n) { return 1 / std::round(std::tgamma(n + 3)); });
}

// e^x = 2^k (1 + excess)
struct Exponential {
  Real k;
  Real excess;
};

Exponential split_exponential(Real x) {
  const Real k = fused(x, std::numbers::log2e, x.constant(rounder(x))) - rounder(x);
  const Real r = fused(k, -ln2_remainder(x), fused(k, -std::numbers::ln2, x));
  return {k, fused(r * r, exponential_tail(r), r)};
}

// Above this e^x overflows.
double overflow_bound(Real x) { return (x.bias() + 1.25) * std::numbers::ln2; }

// The sum of a number and a much smaller one, which is not to be rounded.
struct Pair {
  Real high;
  Real low;
};

// `large` is zero, or has the greater exponent.
Pair exact_sum(Real large, Real small) {
  const Real sum = large + small;
  return {sum, (large - sum) + small};
}

// Of a positive normal `double`, to within 2^-59.
Pair long_logarithm(Real x) {
  // Its product with any exponent is exact.
  constexpr double short_ln2 = 0x1.62e42fefa38p-1;
  const auto [k, f] = split_logarithm(x);
  // log(1 + f) = 2 atanh(s), where s = f / (2 + f)
  const Real inverse = x.constant(1) / (f + 2);
  const Real s = f * inverse;
  const Real s_low = fused(-s, f, fused(s, -2, f)) * inverse;
  const Real z = s * s;
  const Real tail =
      z * series(z, {0x1.0f62556c572b0p-3, 0x1.0f5cdda5fa13ap-3, 0x1.3b20aaa67a14bp-3, 0x1.745cde3aecc7dp-3,
                     0x1.c71c7258ecccep-3, 0x1.249249242b4f8p-2, 0x1.9999999999dfep-2, 0x1.5555555555555p-1});
  const Pair start = exact_sum(k * short_ln2, s + s);
  const Real rest = fused(k, std::numbers::ln2 - short_ln2 + ln2_remainder(x), start.low);
  return exact_sum(start.high, fused(s, tail, fused(s_low, fused(z, 2, x.constant(2)), rest)));
}

// Only its last addition loses much, so a power that a `double` can hold comes out exactly. It must be normal.
Real long_exponential(Pair x) {
  const Real rounded = fused(x.high, std::numbers::log2e, x.high.constant(rounder(x.high)));
  const Real k = rounded - rounder(rounded);
  const Real r = fused(k, -std::numbers::ln2, x.high);
  const Real r_low = fused(k, -ln2_remainder(r), x.low);
  const Real tail = r * r * exponential_tail(r);
  const Pair start = exact_sum(r.constant(1), r);
  return (start.high + (fused(r_low, start.high + tail, start.low) + tail)) * power_of_two(rounded);
}

// The error of the logarithm grows with the exponent.
Value* pow_of_doubles(Real x, Real y, function_ref<Value*()> other) {
  Builder& builder = x.builder();
  const Pair logarithm = long_logarithm(x);
  const Real product = logarithm.high * y;
  Value* is_normal = builder.CreateAnd(x > std::numeric_limits<double>::min(), x < infinity);
  Value* is_usual = builder.CreateAnd({is_normal, y.abs() < 36, product.abs() < 700});
  const auto usual = [&] {
    return long_exponential({product, fused(logarithm.low, y, fused(logarithm.high, y, -product))}).value();
  };
  return if_all(builder, is_usual, usual, other);
}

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

Value* emit_exp(Builder& builder, Value* argument, bool has_avx512) {
  const Real x(builder, argument);
  const double underflow_bound = -(x.bias() + x.fraction_bits() + 1) * std::numbers::ln2;
  const auto [k, excess] = split_exponential(clamped(x, underflow_bound, overflow_bound(x)));
  if (has_avx512) return scaled(excess + 1, k).value();
  // 2^k may be out of range, but its halves are not.
  const Real half = fused(k, 0.5, x.constant(rounder(x)));
  const Real first = power_of_two(half);
  const Real second = power_of_two(k - (half - rounder(x)) + rounder(x));
  return (fused(excess, first, first) * second).value();
}

Value* emit_quick_power(Builder& builder, Value* argument, double factor, bool has_avx512) {
  // The least greatest relative error on [0, 1], which is 9e-8, of those that are exact at both ends. Otherwise factors
  // just below 1 would all be too small, and a long product of them would drift.
  const auto of_fraction = [](Real f) {
    return polynomial(f, {0.00187931862, 0.00899099559, 0.0558186769, 0.240159273, 0.693151712, 1});
  };
  const Real x = Real(builder, argument) * factor;
  const auto floor = [&](Real number) {
    return x.with(builder.CreateUnaryIntrinsic(Intrinsic::floor, number.value()));
  };
  // The fraction of an infinity is NaN, which the instruction scales to zero or infinity.
  if (has_avx512) return scaled(of_fraction(x - floor(x)), x).value();
  // At the ends the power of two is zero and infinity.
  const Real within = clamped(x, -x.bias(), x.bias() + 1);
  const Real whole = floor(within);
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

Value* emit_pow(Builder& builder, Value* base, Value* exponent, bool is_quick, bool has_avx512,
                function_ref<Value*()> other) {
  const Real x(builder, base), y(builder, exponent);
  if (!x.is_float()) return pow_of_doubles(x, y, other);
  const auto quickly = [&] { return emit_quick_power(builder, (binary_logarithm(x) * y).value(), 1, has_avx512); };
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
  Value* is_usual = builder.CreateAnd(is_plain, y.abs() < infinity);
  return if_all(builder, is_usual, [&] { return is_quick ? quickly() : accurately(); }, other);
}

Value* emit_tanh(Builder& builder, Value* argument) {
  const Real x(builder, argument);
  // Beyond it the result rounds to one.
  const double flat = x.is_float() ? 10 : 20;
  const Real size = where(x.abs() > flat, x.constant(flat), x.abs());
  const auto [k, excess] = split_exponential(size + size);
  const Real power = power_of_two(k + rounder(x));
  return builder.CreateCopySign((fused(power, excess, power - 1) / fused(power, excess, power + 1)).value(), argument);
}

Value* refine_cube_root(Builder& builder, Value* argument, Value* estimate) {
  const Real x(builder, argument);
  const Real root(builder, estimate);
  // One step of Newton's method.
  const Real refined = fused(x / (root * root) - root, 1.0 / 3, root);
  return where(builder.CreateAnd(x.abs() > 0, x.abs() < infinity), refined, root).value();
}

}  // namespace sheaf::compiler::cpu
