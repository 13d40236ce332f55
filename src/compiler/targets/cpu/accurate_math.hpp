// Vector forms of the math functions for which libmvec's, with up to 4 ulp of error, are not as accurate as SYCL asks,
// or are not worth a call.
//
// Each takes a vector of `float` or of `double`, and needs a fused multiply-add to be fast. With `has_avx512` the
// vector fills one register.
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

// Within 1.1 ulp.
Value* emit_log(Builder& builder, Value* x);
Value* emit_log1p(Builder& builder, Value* x);
Value* emit_exp(Builder& builder, Value* x, bool has_avx512);
// Within 2.3 ulp.
Value* emit_expm1(Builder& builder, Value* x);
// Within 3 ulp.
Value* emit_tanh(Builder& builder, Value* x);
// 2^(x * factor) of `float`, as GPUs approximate it: within 2 ulp but for the rounding of the product.
Value* emit_quick_power(Builder& builder, Value* x, double factor, bool has_avx512);
// The sine of an angle plus some quarter turns, within 2 ulp. `far` gives it if any lane's angle is large.
Value* emit_sine(Builder& builder, Value* x, unsigned quarters, function_ref<Value*()> far);
// x^y within 1 ulp, or if quick, in `float`, as GPUs approximate it. `other` gives it if any lane has a negative or
// subnormal x, or a number that is not finite; in `double` also a zero, a large y or a result near the ends of the
// range.
Value* emit_pow(Builder& builder, Value* x, Value* y, bool is_quick, bool has_avx512, function_ref<Value*()> other);
// Brings `root`, which is near the cube root of `x`, to within 1.2 ulp.
Value* refine_cube_root(Builder& builder, Value* x, Value* root);

}  // namespace sheaf::compiler::cpu
