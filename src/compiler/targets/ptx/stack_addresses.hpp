// The driver keeps a small private array in registers, even at run-time indices, if it can follow the array's address.
// It cannot follow the truncation of the stack pointer with which LLVM makes an address of 32 bits.
#pragma once

#include <string>

#include <llvm/ADT/StringRef.h>

namespace sheaf::compiler {

// `ptx` with each such address taken from the name of its function's frame.
std::string name_stack_addresses(llvm::StringRef ptx);

}  // namespace sheaf::compiler
