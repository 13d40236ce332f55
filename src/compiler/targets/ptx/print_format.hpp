#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace sheaf::compiler {

// CUDA's `printf` knows `ll` for an integer of 64 bits, but not `z`, `t` or `j`.
std::string with_cuda_modifiers(llvm::StringRef format);

}  // namespace sheaf::compiler
