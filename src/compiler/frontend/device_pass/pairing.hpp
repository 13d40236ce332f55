// Finds each kernel of the host's pass in the device pass.
//
// Clang numbers lambdas in their order, which differs between the passes. So kernels are known by their types, with
// each lambda's line in place of its number, or else by the names that the program has given them.
#pragma once

#include <clang/AST/ASTContext.h>

namespace sheaf::compiler::device_pass {

// Gives the two records of each kernel `pair_annotation`, before either pass has emitted them. A kernel that the device
// pass lacks gets a warning, and one whose closure differs an error.
void pair_kernels(clang::ASTContext& host, clang::ASTContext& device);

}  // namespace sheaf::compiler::device_pass
