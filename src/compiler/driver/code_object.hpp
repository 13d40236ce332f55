// `--genco`: a code object in place of a program (see abi/code_object.hpp).
#pragma once

#include "compiler/driver/command_line.hpp"
#include "compiler/driver/toolchain.hpp"

namespace sheaf::driver {

// Changes the command to one that links the library.
void aim_at_code_object(CommandLine& line);

// Runs clang, and makes the library at `path` a code object. Returns an exit status.
int finish_code_object(const Toolchain& toolchain, const Words& arguments, const std::string& path);

}  // namespace sheaf::driver
