#include "compiler/targets/ptx/warp_reductions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <sheaf/detail/builtins.hpp>

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {
namespace {

llvm::Value* combine(llvm::IRBuilder<>& builder, llvm::Intrinsic::ID reduction, llvm::Value* x, llvm::Value* y) {
  switch (reduction) {
    case llvm::Intrinsic::nvvm_redux_sync_min: return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, x, y);
    case llvm::Intrinsic::nvvm_redux_sync_max: return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, x, y);
    case llvm::Intrinsic::nvvm_redux_sync_umin: return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, x, y);
    case llvm::Intrinsic::nvvm_redux_sync_umax: return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, x, y);
    default: return builder.CreateAdd(x, y);
  }
}

}  // namespace

bool is_warp_reduction(const llvm::Function& function) {
  using namespace llvm::Intrinsic;
  return llvm::is_contained(
      {nvvm_redux_sync_add, nvvm_redux_sync_min, nvvm_redux_sync_max, nvvm_redux_sync_umin, nvvm_redux_sync_umax},
      function.getIntrinsicID());
}

void expand_warp_reductions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!is_warp_reduction(function)) continue;
    for (llvm::CallInst* call : calls_of(&function)) {
      llvm::IRBuilder<> builder(call);
      llvm::Value* total = call->getArgOperand(0);
      for (unsigned distance = 1; distance < detail::sub_group_size; distance *= 2) {
        llvm::Value* other = builder.CreateIntrinsic(
            llvm::Intrinsic::nvvm_shfl_sync_bfly_i32,
            {call->getArgOperand(1), total, builder.getInt32(distance), builder.getInt32(detail::sub_group_size - 1)});
        total = combine(builder, function.getIntrinsicID(), total, other);
      }
      replace(*call, total);
    }
  }
}

}  // namespace sheaf::compiler
