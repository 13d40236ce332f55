// The device pass of a SYCL file that tests `__SYCL_DEVICE_ONLY__`, as the passes over the IR meet it.
//
// action.cpp parses such a file again with the macro defined, for the host's triple so that layouts agree. It leaves
// that pass's bitcode in a variable of the host's module, and gives the two records of each kernel one number.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler::device_pass {

inline constexpr llvm::StringLiteral bitcode_variable = "__sheaf_device_pass_bitcode";
inline constexpr llvm::StringLiteral pair_annotation = "sheaf.pair";
// Ends the name of each function and constant that has come from the device pass.
inline constexpr llvm::StringLiteral name_suffix = ".device";
// On each such function.
inline constexpr llvm::StringLiteral function_attribute = "sheaf-device-pass";

// Gives kernels and `SYCL_EXTERNAL` functions the device pass's bodies. Variables that may change stay the host's.
void merge(llvm::Module& host);

// Once GPUs have their code: makes each `SYCL_EXTERNAL` function run the host's body again, outside kernels.
void restore_host_bodies(llvm::Module& host);

}  // namespace sheaf::compiler::device_pass
