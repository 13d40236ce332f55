#include "compiler/targets/ptx/print_format.hpp"

namespace sheaf::compiler {

std::string with_cuda_modifiers(llvm::StringRef format) {
  std::string result;
  while (!format.empty()) {
    const std::size_t percent = std::min(format.find('%'), format.size() - 1);
    const std::size_t flags_end = format.find_first_not_of("-+ #0123456789.*", percent + 1);
    result += format.take_front(flags_end);
    format = format.substr(flags_end);

    const llvm::StringRef modifier = format.take_while([](char c) { return llvm::StringRef("lztj").contains(c); });
    const llvm::StringRef conversion = format.substr(modifier.size(), 1);
    // Before a floating-point conversion `l` means nothing.
    if (!modifier.empty() && conversion.find_first_of("diouxX") == 0) result += "ll";
    result += conversion;
    format = format.substr(modifier.size() + 1);
  }
  return result;
}

}  // namespace sheaf::compiler
