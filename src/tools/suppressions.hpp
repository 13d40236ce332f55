// Findings that the user has chosen to ignore. Each line of a file is TYPE:PATTERN, a comment or blank.
#pragma once

#include <string>
#include <vector>

#include "tools/report.hpp"

namespace sheaf::detail::tools {

class Suppressions {
 public:
  // Throws `Failure`, with the line, for a file that it cannot understand.
  void load(const std::string& path);

  bool cover(const Finding& finding) const;

 private:
  struct Rule {
    std::string type;
    std::vector<std::string> parts;  // Of the pattern, between its asterisks.
  };

  std::vector<Rule> rules_;
};

}  // namespace sheaf::detail::tools
