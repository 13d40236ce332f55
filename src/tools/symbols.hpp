// Turns offsets in files into functions and lines, with LLVM's or GNU's addr2line.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "watch/journal.hpp"

namespace sheaf::detail::tools {

struct SourceFrame {
  std::string function;  // Empty if it is not known, as `file` is without debugging information.
  std::string file;
  unsigned line = 0;
  std::string binary;
  journal::Number offset = 0;  // In the binary. 0 if there is a line, so that copies of the same code are equal.

  // "file:line", or else "binary+0xoffset".
  std::string location() const;
  auto operator<=>(const SourceFrame&) const = default;
};
using SourceStack = std::vector<SourceFrame>;

class Symbols {
 public:
  // Has the addresses looked up together with the next ones that are needed, which is much quicker.
  void expect(const journal::Addresses& stack);

  // The user's part of the stack: not the frames of Sheaf's headers, nor those before `main`.
  SourceStack resolve(const journal::Addresses& stack);

 private:
  struct Binary {
    std::vector<journal::Number> wanted;
    std::map<journal::Number, SourceStack> known;  // Several frames where calls were inlined, innermost first.
  };

  void look_up(const std::string& path, Binary& binary);

  std::map<std::string, Binary> binaries_;
  bool has_warned_ = false;
};

}  // namespace sheaf::detail::tools
