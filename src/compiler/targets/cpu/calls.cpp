// What is known of the functions that a kernel calls.
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>

#include "compiler/callers.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Whether a function whose code is elsewhere is sure not to use the built-ins, or is one.
bool is_known(const Function& function) {
  const StringRef name = function.getName();
  if (function.isIntrinsic() || function.doesNotReturn() || is_math_function(name)) return true;
  if (name.starts_with(marker_prefix) || name.starts_with("__sheaf_")) return true;
  static constexpr StringLiteral known[] = {"__mulsc3",         "__muldc3",  "__divsc3", "__divdc3",
                                            "__errno_location", "lgammaf_r", "lgamma_r", "__printf_chk"};
  static const TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
  LibFunc which{};
  return is_contained(known, name) || TargetLibraryInfo(library).getLibFunc(name, which);
}

}  // namespace

std::string quoted(const Function& function) { return "'" + demangle(function.getName().split('.').first) + "'"; }

bool is_unknown_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm()) return false;
  const Function* callee = callee_of(*call);
  return callee == nullptr || ((callee->isDeclaration() || callee->isInterposable()) && !is_known(*callee));
}

SetVector<Function*> reachable_functions(Function& root) {
  SetVector<Function*> reached;
  if (!root.isDeclaration()) reached.insert(&root);
  add_all_callees(reached);
  return reached;
}

bool is_recursive(Function& function) {
  const SetVector<Function*> reached = reachable_functions(function);
  return any_of(function.users(), [&](User* user) {
    auto* call = dyn_cast<CallBase>(user);
    return call != nullptr && reached.contains(call->getFunction());
  });
}

}  // namespace sheaf::compiler::cpu
