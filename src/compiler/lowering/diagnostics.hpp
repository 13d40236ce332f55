// Tells the user why targets cannot run a root.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/lowering/lowering.hpp"

namespace sheaf::compiler {

// What all targets have against one root. Targets that give the same reason share a message.
class Objections {
 public:
  // `refusal` must outlive this.
  void add(llvm::StringRef target, const Refusal& refusal);

  bool empty() const { return reasons_.empty(); }
  bool come_from(llvm::StringRef target) const;

  // For the exception that a launch throws.
  std::string text() const;
  // Through clang, so that the source line is shown and -w applies.
  void report(const Root& root, bool is_error) const;

 private:
  struct Reason {
    const Refusal* refusal;
    llvm::SmallVector<llvm::StringRef, 2> targets;

    std::string text(const Root& root) const;
  };
  llvm::SmallVector<Reason, 2> reasons_;
};

}  // namespace sheaf::compiler
