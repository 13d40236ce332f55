// Which of a command's files are HIP.
#pragma once

#include "compiler/driver/command_line.hpp"

namespace sheaf::driver {

// As after `-x`.
bool is_hip_language(std::string_view language);
bool is_preprocessed(const Input& input);
bool has_hip_files(const CommandLine& line);

// Has clang take each `.cu` and `.hipi` file as plain HIP, and objects and libraries as what they are even after `-x
// hip`. With `takes_cpp_files`, as for hipcc, C++ files with no `-x` are HIP too.
void choose_hip_files(CommandLine& line, bool takes_cpp_files);

}  // namespace sheaf::driver
