// Machine code for the cards that the user has named, which spares a first launch the driver's compiler.
#pragma once

#include <optional>
#include <string>

#include <llvm/ADT/StringRef.h>

namespace sheaf::compiler {

// The CUDA toolkit's assembler.
class Ptxas {
 public:
  // None if it is not installed.
  static std::optional<Ptxas> find();

  // As `cuDriverGetVersion` counts.
  unsigned least_driver() const { return release_; }
  // None if it does not know the architecture, or the code needs a later one.
  std::optional<std::string> assemble(llvm::StringRef ptx, llvm::StringRef architecture) const;

 private:
  Ptxas(std::string path, unsigned release) : path_(std::move(path)), release_(release) {}

  std::string path_;
  unsigned release_;
};

}  // namespace sheaf::compiler
