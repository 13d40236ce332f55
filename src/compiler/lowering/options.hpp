// The plug-in's options for GPUs. sheaf++ passes them with -mllvm.
#pragma once

#include <llvm/Support/CommandLine.h>

#include <string>

namespace sheaf::compiler::options {

inline llvm::cl::list<std::string> targets("sheaf-targets", llvm::cl::CommaSeparated,
                                           llvm::cl::desc("The targets that must be able to run every kernel"));
inline llvm::cl::opt<std::string> math("sheaf-math", llvm::cl::desc("libdevice, libclc, or the path of either"));
inline llvm::cl::opt<std::string> cuda_path("sheaf-cuda-path", llvm::cl::desc("Where to look for libdevice first"));
inline llvm::cl::opt<bool> contract("sheaf-contract", llvm::cl::init(true),
                                    llvm::cl::desc("Fuse multiplications and additions across statements"));

}  // namespace sheaf::compiler::options
