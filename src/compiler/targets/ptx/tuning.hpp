// What nvcc does for common idioms, and LLVM's own pipeline does not.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// Where the flags allow it, calls the device library's short forms of `sinf`, `expf`, `powf` and their kin.
void approximate_math(llvm::Module& module);

// Has the builder's pipelines unroll short loops that index a private array, which can then live in registers.
void unroll_over_private_arrays(llvm::PassBuilder& builder, bool has_matrices);

// The back end would copy a `float4` in halves, and copy or fill more than 128 bytes one byte at a time.
void widen_copies(llvm::Function& function);

// The optimiser turns a `size_t` that is kept in an `int` into two shifts, and the back end does not see the `int`.
void narrow_indices(llvm::Function& function);

// Makes one instruction of like operations on both halves of a pair of 16-bit numbers.
void pair_narrow_arithmetic(llvm::Module& module, Optimizer& optimizer);

}  // namespace sheaf::compiler
