#include "compiler/frontend/device_pass/pairing.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "compiler/frontend/device_pass/closures.hpp"
#include "compiler/frontend/device_pass/kernels.hpp"
#include "compiler/frontend/device_pass/merge.hpp"

namespace sheaf::compiler::device_pass {
namespace {

// Columns are no use: a macro earlier in the line moves them in preprocessed text.
clang::UnsignedOrNone number_by_line(clang::ASTContext& context, const clang::NamedDecl* declaration) {
  const auto* type = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
  if (!type || !type->isLambda()) return std::nullopt;
  const clang::PresumedLoc place = context.getSourceManager().getPresumedLoc(type->getLocation());
  const std::uint64_t hash = llvm::xxh3_64bits(llvm::sys::path::filename(place.getFilename())) + place.getLine();
  return static_cast<unsigned>(hash % (1U << 30)) + 1;
}

using Groups = llvm::StringMap<std::vector<Kernel*>>;

// The kernels that have no twin yet.
Groups group(clang::ASTContext& context, std::vector<Kernel>& kernels, bool by_name_alone) {
  const std::unique_ptr<clang::MangleContext> mangler(
      clang::ItaniumMangleContext::create(context, context.getDiagnostics(), number_by_line));
  Groups groups;
  for (Kernel& kernel : kernels) {
    if (kernel.twin) continue;
    std::string key;
    llvm::raw_string_ostream stream(key);
    mangler->mangleCanonicalTypeName(kernel.name, stream);
    if (!by_name_alone) mangler->mangleCanonicalTypeName(kernel.closure, stream);
    groups[key].push_back(&kernel);
  }
  return groups;
}

// Kernels that share a line go by their order, if each pass has as many.
void pair_groups(const Groups& host, const Groups& device) {
  for (const auto& [key, own] : host) {
    const std::vector<Kernel*> twins = device.lookup(key);
    if (twins.size() != own.size()) continue;
    for (const auto [one, other] : llvm::zip_equal(own, twins)) {
      one->twin = other;
      other->twin = one;
    }
  }
}

void annotate(clang::VarDecl& record, std::uint64_t number) {
  clang::ASTContext& context = record.getASTContext();
  const llvm::APSInt value = context.MakeIntValue(number, context.UnsignedLongTy);
  auto* literal = clang::IntegerLiteral::Create(context, value, context.UnsignedLongTy, record.getLocation());
  clang::Expr* argument = clang::ConstantExpr::Create(context, literal, clang::APValue(value));
  record.addAttr(clang::AnnotateAttr::CreateImplicit(context, pair_annotation, &argument, 1, record.getLocation()));
}

void warn_of_host_body(clang::ASTContext& host, const Kernel& kernel) {
  const clang::CXXRecordDecl* function_object = function_object_of(kernel.closure);
  if (!function_object) return;
  clang::DiagnosticsEngine& diagnostics = host.getDiagnostics();
  diagnostics.Report(function_object->getLocation(),
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning,
                                                 "the device pass does not launch this kernel, so it is compiled as "
                                                 "the host sees it, without __SYCL_DEVICE_ONLY__"));
}

}  // namespace

void pair_kernels(clang::ASTContext& host, clang::ASTContext& device) {
  std::vector<Kernel> own = kernels_in(host);
  std::vector<Kernel> twins = kernels_in(device);
  for (const bool by_name_alone : {false, true}) {
    pair_groups(group(host, own, by_name_alone), group(device, twins, by_name_alone));
  }
  ClosureComparison comparison(host, device);
  for (const auto [number, kernel] : llvm::enumerate(own)) {
    if (!kernel.twin) {
      warn_of_host_body(host, kernel);
    } else if (comparison.agree(kernel.closure, kernel.twin->closure)) {
      annotate(*kernel.record, number);
      annotate(*kernel.twin->record, number);
    }
  }
}

}  // namespace sheaf::compiler::device_pass
