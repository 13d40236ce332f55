// Reads sheaf++'s command line: clang's, with Sheaf's own options and those that other SYCL compilers take.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace sheaf::driver {

// Ends the run with its message.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Words = std::vector<std::string>;

struct Input {
  std::string path;
  std::string language;  // The `-x` in force, or empty.
  std::size_t position;  // In `CommandLine::for_clang`.
};

struct CommandLine {
  Words for_clang;   // What is left for clang, in order, with response files expanded.
  Words for_plugin;  // Options of the plug-in.
  std::vector<Input> inputs;
  bool stops_before_link = false;
  bool picks_optimization = false;  // By -O, or by -g, which other SYCL compilers take to mean -O0.
  bool wants_help = false;
  bool wants_version = false;

  bool links() const;
};

CommandLine parse(const Words& arguments);

}  // namespace sheaf::driver
