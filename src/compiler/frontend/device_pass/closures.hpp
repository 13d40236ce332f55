// Checks that the device pass reads a closure as the host's pass writes it.
//
// A lambda has to capture the same variables in the same order. A class has to keep its size, and the offset and kind
// of each member whose name both passes have. So a member that only the host can use may be padding on the device.
#pragma once

#include <clang/AST/ASTContext.h>

namespace sheaf::compiler::device_pass {

class ClosureComparison {
 public:
  ClosureComparison(clang::ASTContext& host, clang::ASTContext& device) : host_(host), device_(device) {}

  // If they do not, it reports an error at the host's place, with a note at the device's.
  bool agree(clang::QualType own, clang::QualType twin) { return types_agree({"", 0, own, {}}, {"", 0, twin, {}}); }

  // A capture, a member or a base.
  struct Part {
    std::string name;
    std::uint64_t offset;  // In bits.
    clang::QualType type;
    clang::SourceLocation place;
  };

 private:
  bool types_agree(const Part& own, const Part& twin);
  bool classes_agree(const clang::CXXRecordDecl& own, const clang::CXXRecordDecl& twin);
  bool differ(clang::SourceLocation own_place, const llvm::Twine& own, clang::SourceLocation twin_place,
              const llvm::Twine& twin);

  clang::ASTContext& host_;
  clang::ASTContext& device_;
  llvm::DenseMap<std::pair<const clang::Decl*, const clang::Decl*>, bool> verdicts_;
};

}  // namespace sheaf::compiler::device_pass
