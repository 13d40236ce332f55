// The commands of the `sheaf` tool.
#pragma once

#include <string>
#include <vector>

namespace sheaf::detail::tools {

struct Options {
  std::vector<std::string> program;  // With its arguments.
  // Files to write: empty for none, "-" for the standard output.
  std::string json, html, trace;
  std::vector<std::string> suppressions;
};

// Each returns the exit status, or throws.
int list_devices();
int print_environment(const std::string& name);
int check(const Options& options);
int trace(const Options& options);
// For a process under SHEAF_CHECK=1 alone: its journal is the standard input, and what lies before `news` is old.
int report_journal(std::size_t news);

}  // namespace sheaf::detail::tools
