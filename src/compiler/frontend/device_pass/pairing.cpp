#include "compiler/frontend/device_pass/pairing.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "compiler/frontend/device_pass/closures.hpp"
#include "compiler/frontend/device_pass/merge.hpp"

namespace sheaf::compiler::device_pass {
namespace {

// An instance of `kernel_entry`, in <sycl/detail/kernel_record.hpp>.
struct Kernel {
  clang::VarDecl* record;
  clang::QualType name;
  clang::QualType closure;
  Kernel* twin = nullptr;
};

template <class Declaration>
Declaration* member_of(const clang::DeclContext* scope, llvm::StringRef name) {
  return scope ? scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Declaration>() : nullptr;
}

std::vector<Kernel> kernels_in(clang::ASTContext& context) {
  const auto* sycl = member_of<clang::NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
  const auto* entry =
      member_of<clang::ClassTemplateDecl>(member_of<clang::NamespaceDecl>(sycl, "detail"), "kernel_entry");
  std::vector<Kernel> kernels;
  if (!entry) return kernels;
  for (const clang::ClassTemplateSpecializationDecl* each : entry->specializations()) {
    auto* record = member_of<clang::VarDecl>(each->getDefinition(), "record");
    if (!record || !record->getDefinition()) continue;
    const clang::TemplateArgumentList& arguments = each->getTemplateArgs();
    kernels.push_back({record->getDefinition(), arguments[0].getAsType(), arguments[1].getAsType()});
  }
  return kernels;
}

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

// The program's own function object in a closure, or null if the kernel is all Sheaf's.
const clang::CXXRecordDecl* users_part(clang::QualType closure) {
  const clang::CXXRecordDecl* type = closure->getAsCXXRecordDecl();
  if (!type || !type->hasDefinition()) return nullptr;
  if (!type->getQualifiedNameAsString().starts_with("sycl::")) return type;
  for (const clang::FieldDecl* field : type->fields()) {
    if (field->getName() == "kernel") return users_part(field->getType());
  }
  return nullptr;
}

void warn_of_host_body(clang::ASTContext& host, const Kernel& kernel) {
  const clang::CXXRecordDecl* function_object = users_part(kernel.closure);
  if (!function_object) return;
  clang::DiagnosticsEngine& diagnostics = host.getDiagnostics();
  diagnostics.Report(function_object->getLocation(),
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning,
                                                 "the device pass does not launch this kernel, so it is compiled as "
                                                 "the host sees it, without __SYCL_DEVICE_ONLY__"));
}

}  // namespace

bool has_kernels(clang::ASTContext& context) { return !kernels_in(context).empty(); }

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
