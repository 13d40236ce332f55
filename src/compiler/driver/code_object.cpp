#include "compiler/driver/code_object.hpp"

#include <algorithm>

#include "abi/code_object.hpp"
#include "compiler/driver/process.hpp"
#include "support/files.hpp"

namespace sheaf::driver {

void aim_at_code_object(CommandLine& line) {
  Words& words = line.for_clang;
  const auto asks_for_ir = [](const std::string& word) { return matches(word, {"-S", "-emit-llvm"}); };
  if (std::ranges::any_of(words, asks_for_ir)) {
    throw Error("the device's side of a file can be made a code object, but not AMD's assembly or IR");
  }
  if (line.inputs.empty()) throw Error("a code object needs a source file");
  std::erase(words, "-c");
  line.stops_before_link = false;
  // Kernels and variables are looked up by their symbols, which no other binary's may stand in for.
  words.insert(words.end(), {"-shared", "-fPIC", "-fvisibility=default", "-Xclang", "-fgpu-rdc", "-Wl,-Bsymbolic"});
  if (line.output.empty()) {
    line.output = std::filesystem::path(line.inputs.front().path).stem().string() + ".co";
    words.insert(words.end(), {"-o", line.output});
  }
}

int finish_code_object(const Toolchain& toolchain, const Words& arguments, const std::string& path) {
  if (const int status = toolchain.run(arguments)) return status;
  const std::optional<std::string> library = detail::read_file(path);
  if (!library || !detail::write_file(path, detail::make_code_object(*library)))
    throw Error("cannot write '" + path + "'");
  return 0;
}

}  // namespace sheaf::driver
