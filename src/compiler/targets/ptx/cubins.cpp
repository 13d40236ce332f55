#include "compiler/targets/ptx/cubins.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include "compiler/lowering/options.hpp"

namespace sheaf::compiler {
namespace {

class ScratchFile {
 public:
  ScratchFile() {
    if (!llvm::sys::fs::createTemporaryFile("sheaf", "", path_)) remover_.setFile(path_);
  }

  llvm::StringRef path() const { return path_; }
  std::string read() const {
    const auto buffer = llvm::MemoryBuffer::getFile(path_);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }
  bool write(llvm::StringRef text) const { return !llvm::sys::writeFileWithEncoding(path_, text); }

 private:
  llvm::SmallString<64> path_;
  llvm::FileRemover remover_;
};

// What it prints, or none if it fails.
std::optional<std::string> run_tool(llvm::ArrayRef<llvm::StringRef> command) {
  const ScratchFile output;
  const std::optional<llvm::StringRef> redirects[] = {"", output.path(), output.path()};
  if (llvm::sys::ExecuteAndWait(command[0], command, std::nullopt, redirects) != 0) return std::nullopt;
  return output.read();
}

std::string path_of_ptxas() {
  for (const std::string& toolkit : options::cuda_toolkits()) {
    if (std::string path = toolkit + "/bin/ptxas"; llvm::sys::fs::can_execute(path)) return path;
  }
  const llvm::ErrorOr<std::string> on_path = llvm::sys::findProgramByName("ptxas");
  return on_path ? *on_path : "";
}

}  // namespace

std::optional<Ptxas> Ptxas::find() {
  const std::string path = path_of_ptxas();
  const std::optional<std::string> banner = path.empty() ? std::nullopt : run_tool({path, "--version"});
  if (!banner) return std::nullopt;
  llvm::StringRef release = llvm::StringRef(*banner).split("release ").second;
  unsigned major = 0;
  unsigned minor = 0;
  if (release.consumeInteger(10, major) || !release.consume_front(".") || release.consumeInteger(10, minor)) {
    return std::nullopt;
  }
  return Ptxas(path, 1000 * major + 10 * minor);
}

std::optional<std::string> Ptxas::assemble(llvm::StringRef ptx, llvm::StringRef architecture) const {
  const ScratchFile input;
  const ScratchFile output;
  if (!input.write(ptx) || !run_tool({path_, "-arch", architecture, input.path(), "-o", output.path()})) {
    return std::nullopt;
  }
  return output.read();
}

}  // namespace sheaf::compiler
