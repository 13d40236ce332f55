#include "compiler/targets/ptx/warp_reductions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>

#include <sheaf/detail/builtins.hpp>

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {
namespace {

// LLVM's names and PTX's.
constexpr std::pair<const char*, const char*> reductions[] = {
    {"add", "add.s32"}, {"min", "min.s32"}, {"max", "max.s32"}, {"umin", "min.u32"}, {"umax", "max.u32"}};

std::string both_forms(llvm::StringRef operation) {
  std::string text = llvm::formatv("{0} redux.sync.{1} $0, $1, -1;\n\t{2} {{ .reg .b32 own, other; mov.b32 own, $1;",
                                   detail::ptx_from_sm_80, operation, detail::ptx_before_sm_80);
  for (unsigned distance = 1; distance < detail::sub_group_size; distance *= 2) {
    text += llvm::formatv(" shfl.sync.bfly.b32 other, own, {0}, 31, -1; {1} own, own, other;", distance, operation);
  }
  return text + " mov.b32 $0, own; }";
}

}  // namespace

void lower_warp_reductions(llvm::Module& module) {
  for (const auto& [name, operation] : reductions) {
    for (llvm::CallInst* call : calls_of(module.getFunction(std::string("llvm.nvvm.redux.sync.") + name))) {
      auto* type = llvm::FunctionType::get(call->getType(), {call->getType()}, false);
      llvm::CallInst* lowered = llvm::IRBuilder<>(call).CreateCall(
          llvm::InlineAsm::get(type, both_forms(operation), "=r,r", /*hasSideEffects=*/true), call->getArgOperand(0));
      lowered->setConvergent();
      replace(*call, lowered);
    }
  }
}

}  // namespace sheaf::compiler
