#include "compiler/targets/ptx/stack_addresses.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace sheaf::compiler {

// LLVM writes these three, and gives the second's register no other value:
//   mov.b64 %SPL, __local_depot0;   add.u64 %rd9, %SPL, 16;   cvt.u32.u64 %r1, %rd9;
std::string name_stack_addresses(llvm::StringRef ptx) {
  std::string result;
  llvm::StringRef frame;
  llvm::StringMap<llvm::StringRef> offsets;  // In the frame, by register.
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    llvm::SmallVector<llvm::StringRef, 4> words;
    llvm::SplitString(line, words, " \t,;");
    words.resize(4);
    const auto [operation, target, source, offset] = std::tie(words[0], words[1], words[2], words[3]);
    if (operation == "cvt.u32.u64" && offsets.contains(source)) {
      result += ("\tmov.u32 \t" + target + ", " + frame + "+" + offsets[source] + ";\n").str();
      continue;
    }
    if (line == "}") offsets.clear();
    if (target == "%SPL") frame = source;
    if (operation == "add.u64" && source == "%SPL") offsets[target] = offset;
    result += line;
    result += '\n';
  }
  return result;
}

}  // namespace sheaf::compiler
