#include "compiler/frontend/device_pass/closures.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringExtras.h>

namespace sheaf::compiler::device_pass {
namespace {

using Part = ClosureComparison::Part;

std::string name_of(const clang::LambdaCapture& capture) {
  return capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "this";
}

std::vector<Part> parts_of(const clang::CXXRecordDecl& type) {
  const clang::ASTContext& context = type.getASTContext();
  const clang::ASTRecordLayout& layout = context.getASTRecordLayout(&type);
  std::vector<Part> parts;
  for (const clang::CXXBaseSpecifier& base : type.bases()) {
    const clang::CXXRecordDecl* definition = base.getType()->getAsCXXRecordDecl();
    if (base.isVirtual() || definition->isEmpty()) continue;
    const auto offset = static_cast<std::uint64_t>(context.toBits(layout.getBaseClassOffset(definition)));
    parts.push_back({definition->getNameAsString(), offset, base.getType(), base.getBeginLoc()});
  }
  for (const clang::FieldDecl* field : type.fields()) {
    Part part{field->getNameAsString(), layout.getFieldOffset(field->getFieldIndex()), field->getType(),
              field->getLocation()};
    if (type.isLambda()) {
      const clang::LambdaCapture& capture = *type.getCapture(field->getFieldIndex());
      part.name = name_of(capture);
      part.place = capture.getLocation();
    }
    parts.push_back(part);
  }
  return parts;
}

std::string listed(llvm::ArrayRef<Part> captures) {
  const auto quoted = [](const Part& capture) { return "'" + capture.name + "'"; };
  return captures.empty() ? "nothing" : llvm::join(llvm::map_range(captures, quoted), ", ");
}

std::string with_size(const clang::ASTContext& context, clang::QualType type) {
  return "'" + type.getAsString(context.getPrintingPolicy()) + "', of " +
         std::to_string(context.getTypeSizeInChars(type).getQuantity()) + " bytes";
}

}  // namespace

bool ClosureComparison::differ(clang::SourceLocation own_place, const llvm::Twine& own,
                               clang::SourceLocation twin_place, const llvm::Twine& twin) {
  clang::DiagnosticsEngine& errors = host_.getDiagnostics();
  errors.Report(own_place, errors.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                  "a kernel's closure is different in the device pass: on the host %0"))
      << own.str();
  clang::DiagnosticsEngine& notes = device_.getDiagnostics();
  notes.notePriorDiagnosticFrom(errors);
  notes.Report(twin_place, notes.getCustomDiagID(clang::DiagnosticsEngine::Note, "with __SYCL_DEVICE_ONLY__ %0"))
      << twin.str();
  return false;
}

bool ClosureComparison::types_agree(const Part& own, const Part& twin) {
  const clang::QualType own_element = host_.getBaseElementType(own.type);
  const clang::QualType twin_element = device_.getBaseElementType(twin.type);
  const clang::CXXRecordDecl* own_class = own_element->getAsCXXRecordDecl();
  const clang::CXXRecordDecl* twin_class = twin_element->getAsCXXRecordDecl();
  if (own_class && twin_class && !classes_agree(*own_class, *twin_class)) return false;

  const auto size_in = [](const clang::ASTContext& context, clang::QualType type) {
    return type->isReferenceType() ? context.getTypeSize(context.VoidPtrTy) : context.getTypeSize(type);
  };
  // A class may stand for a number, as a half-precision type often does on one side.
  const bool numbers_differ = own_element->isScalarType() && twin_element->isScalarType() &&
                              (own_element->isFloatingType() != twin_element->isFloatingType() ||
                               size_in(host_, own_element) != size_in(device_, twin_element));
  if (!numbers_differ && size_in(host_, own.type) == size_in(device_, twin.type)) return true;
  return differ(own.place, "'" + own.name + "' is " + with_size(host_, own.type), twin.place,
                "it is " + with_size(device_, twin.type));
}

bool ClosureComparison::classes_agree(const clang::CXXRecordDecl& own, const clang::CXXRecordDecl& twin) {
  const std::pair key{&own, &twin};
  if (const auto known = verdicts_.find(key); known != verdicts_.end()) return known->second;
  verdicts_[key] = false;

  const std::vector<Part> own_parts = parts_of(own);
  const std::vector<Part> twin_parts = parts_of(twin);
  if (own.isLambda() && twin.isLambda()) {
    const auto [mine, theirs] = std::ranges::mismatch(own_parts, twin_parts, {}, &Part::name, &Part::name);
    if (mine != own_parts.end() || theirs != twin_parts.end()) {
      return differ(mine == own_parts.end() ? own.getLocation() : mine->place,
                    "the lambda captures " + listed(own_parts),
                    theirs == twin_parts.end() ? twin.getLocation() : theirs->place,
                    "it captures " + listed(twin_parts) + "; name the captures, so that both passes have them");
    }
  }
  // Names repeat in a pack, and among bases and unnamed members.
  llvm::StringMap<std::vector<const Part*>> namesakes;
  for (const Part& part : llvm::reverse(twin_parts)) namesakes[part.name].push_back(&part);
  for (const Part& part : own_parts) {
    std::vector<const Part*>& left = namesakes[part.name];
    if (left.empty()) continue;
    const Part& other = *left.back();
    left.pop_back();
    if (!types_agree(part, other)) return false;
    if (part.offset != other.offset) {
      return differ(part.place, "'" + part.name + "' is at byte " + llvm::Twine(part.offset / 8), other.place,
                    "it is at byte " + llvm::Twine(other.offset / 8));
    }
  }
  const clang::QualType own_type = host_.getCanonicalTagType(&own);
  const clang::QualType twin_type = device_.getCanonicalTagType(&twin);
  if (host_.getTypeSize(own_type) != device_.getTypeSize(twin_type)) {
    return differ(own.getLocation(), "it holds " + with_size(host_, own_type), twin.getLocation(),
                  "it holds " + with_size(device_, twin_type));
  }
  verdicts_[key] = true;
  return true;
}

}  // namespace sheaf::compiler::device_pass
