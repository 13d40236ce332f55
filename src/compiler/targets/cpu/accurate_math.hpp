// Vector forms of the math functions for which libmvec's, with up to 4 ulp of error, are not as accurate as SYCL asks.
//
// Each takes a vector of `float` or of `double`, and needs a fused multiply-add to be fast.
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

// Within 1.1 ulp.
Value* emit_log(Builder& builder, Value* x);
Value* emit_log1p(Builder& builder, Value* x);
Value* emit_exp(Builder& builder, Value* x);
// Within 2.3 ulp.
Value* emit_expm1(Builder& builder, Value* x);
// Brings `root`, which is near the cube root of `x`, to within 1.2 ulp.
Value* refine_cube_root(Builder& builder, Value* x, Value* root);

}  // namespace sheaf::compiler::cpu
