// The vector forms of `sin` and `cos`. Those of one angle differ only in their last steps, and LLVM shares the rest.
#include <numbers>

#include "compiler/targets/cpu/accurate_math.hpp"
#include "compiler/targets/cpu/real.hpp"

namespace sheaf::compiler::cpu {
namespace {

// x - k * pi / 2
Real less_quarter_turns(Real x, Real k) {
  constexpr double in_floats[] = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
  constexpr double in_doubles[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
  for (const double part : x.is_float() ? in_floats : in_doubles) x = fused(k, -part, x);
  return x;
}

// These have the least greatest errors up to pi / 4: 4e-9 and 4e-8 in `float`, and 4e-18 and 5e-20 in `double`.
Real small_sine(Real r) {
  const Real z = r * r;
  if (r.is_float()) return fused(r * z, polynomial(z, {-0.000195139649, 0.00833215122, -0.166666545}), r);
  const Real tail = polynomial(z, {0x1.5d92f415b89f9p-33, -0x1.ae5e660f8a439p-26, 0x1.71de357781aaap-19,
                                   -0x1.a01a019c115ecp-13, 0x1.111111110f879p-7, -0x1.5555555555549p-3});
  return fused(r * z, tail, r);
}

Real small_cosine(Real r) {
  if (r.is_float()) return polynomial(r * r, {-0.00135906353, 0.0416556869, -0.499998833, 1});
  return polynomial(r * r, {-0x1.8fae8e65d28e1p-37, 0x1.1ee9ebcef5588p-29, -0x1.27e4f809cb86cp-22,
                            0x1.a01a019cb18c8p-16, -0x1.6c16c16c1517cp-10, 0x1.555555555554cp-5, -0.5, 1});
}

}  // namespace

Value* emit_sine(Builder& builder, Value* argument, unsigned quarters, function_ref<Value*()> far) {
  const Real x(builder, argument);
  const Real rounded = fused(x, 2 / std::numbers::pi, x.constant(rounder(x)));
  const Real r = less_quarter_turns(x, rounded - rounder(x));
  const Real sine = small_sine(r), cosine = small_cosine(r);

  Value* quadrant = builder.CreateAdd(rounded.bits(), ConstantInt::get(rounded.bits()->getType(), quarters));
  const Real size = where(builder.CreateIsNull(builder.CreateAnd(quadrant, 1)), sine, cosine);
  Value* sign = builder.CreateShl(builder.CreateAnd(quadrant, 2), x.is_float() ? 30 : 62);
  Real result = x.from_bits(builder.CreateXor(size.bits(), sign));
  if (quarters == 0) result = where(x.equals(0), x, result);
  Value* is_near = builder.CreateNot(x.abs() > (x.is_float() ? 0x1p15 : 0x1p30));
  return if_all(builder, is_near, [&] { return result.value(); }, far);
}

}  // namespace sheaf::compiler::cpu
