// The SYCL kernels in one pass's syntax tree.
#pragma once

#include <clang/AST/ASTContext.h>

namespace sheaf::compiler::device_pass {

// An instance of `kernel_entry`, in <sycl/detail/kernel_record.hpp>.
struct Kernel {
  clang::VarDecl* record;
  clang::QualType name;
  clang::QualType closure;
  Kernel* twin = nullptr;  // In the other pass.
};

// In the order of their instantiation.
std::vector<Kernel> kernels_in(clang::ASTContext& context);

// The program's own function object in a closure, or null if the kernel is all Sheaf's.
const clang::CXXRecordDecl* function_object_of(clang::QualType closure);

// Warns of each kernel that does nothing, because all its code is under the macro of some target or compiler.
void warn_of_empty_kernels(clang::ASTContext& context);

}  // namespace sheaf::compiler::device_pass
