// What nvcc does for common idioms, and LLVM's own pipeline does not.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// Where the flags allow it, calls the device library's short forms of `sinf`, `expf`, `powf` and their kin.
void approximate_math(llvm::Module& module);

// Has the builder's pipelines unroll short loops that index a private array, which can then live in registers.
void unroll_over_private_arrays(llvm::PassBuilder& builder);

// The back end would copy a `float4` in halves, and copy or fill more than 128 bytes one byte at a time.
void widen_copies(llvm::Function& function);

// The optimiser moves arithmetic down to its use. Unless loads from tables can follow, each holds registers till then.
void mark_constant_loads(llvm::Function& function);

// Makes one instruction of like operations on both halves of a pair of 16-bit numbers.
void pair_narrow_arithmetic(llvm::Module& module, Optimizer& optimizer);

}  // namespace sheaf::compiler
