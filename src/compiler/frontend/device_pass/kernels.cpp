#include "compiler/frontend/device_pass/kernels.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>

namespace sheaf::compiler::device_pass {
namespace {

template <class Declaration>
Declaration* member_of(const clang::DeclContext* scope, llvm::StringRef name) {
  return scope ? scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Declaration>() : nullptr;
}

const clang::CompoundStmt* body_of(const clang::CXXRecordDecl& function_object) {
  const clang::ASTContext& context = function_object.getASTContext();
  for (const clang::NamedDecl* call :
       function_object.lookup(context.DeclarationNames.getCXXOperatorName(clang::OO_Call))) {
    const clang::FunctionDecl* function = call->getAsFunction();
    if (function && function->hasBody()) return llvm::dyn_cast<clang::CompoundStmt>(function->getBody());
  }
  return nullptr;
}

bool does_nothing(const clang::CompoundStmt& body, const clang::ASTContext& context) {
  return llvm::all_of(body.body(), [&](const clang::Stmt* statement) {
    // What a kernel's attribute adds to the body has the attribute's place.
    if (context.getSourceManager().isBeforeInTranslationUnit(statement->getBeginLoc(), body.getLBracLoc())) return true;
    const auto* expression = llvm::dyn_cast<clang::Expr>(statement);
    return llvm::isa<clang::NullStmt>(statement) || (expression && !expression->HasSideEffects(context));
  });
}

}  // namespace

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

const clang::CXXRecordDecl* function_object_of(clang::QualType closure) {
  const clang::CXXRecordDecl* type = closure->getAsCXXRecordDecl();
  if (!type || !type->hasDefinition()) return nullptr;
  if (!type->getQualifiedNameAsString().starts_with("sycl::")) return type;
  for (const clang::FieldDecl* field : type->fields()) {
    if (field->getName() == "kernel") return function_object_of(field->getType());
  }
  return nullptr;
}

void warn_of_empty_kernels(clang::ASTContext& context) {
  static constexpr llvm::StringLiteral macros[] = {"__NVPTX__",  "__CUDA_ARCH__",          "__AMDGCN__",
                                                   "__AMDGPU__", "__HIP_DEVICE_COMPILE__", "__INTEL_LLVM_COMPILER",
                                                   "__ACPP__",   "__SYCL_DEVICE_ONLY__"};
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  for (const Kernel& kernel : kernels_in(context)) {
    const clang::CXXRecordDecl* function_object = function_object_of(kernel.closure);
    const clang::CompoundStmt* body = function_object ? body_of(*function_object) : nullptr;
    if (!body || !does_nothing(*body, context)) continue;
    const llvm::StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(body->getSourceRange()),
                                    context.getSourceManager(), context.getLangOpts());
    const auto* tested = llvm::find_if(macros, [&](llvm::StringRef name) { return text.contains(name); });
    if (tested == std::end(macros)) continue;
    diagnostics.Report(body->getLBracLoc(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning,
                                                   "this kernel is empty, as its test of %0 leaves all its code out"))
        << *tested;
  }
}

}  // namespace sheaf::compiler::device_pass
