#include "compiler/targets/ptx/single_use_scratch.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::compiler {
namespace {

constexpr unsigned nvptx_shared_space = 3;
// What one kernel may take from the local memory that its user could have had.
constexpr std::uint64_t scratch_budget = 512;

bool runs_at_most_once(llvm::CallInst& call) {
  if (call.getFunction()->getCallingConv() != llvm::CallingConv::PTX_Kernel) return false;
  llvm::BasicBlock* block = call.getParent();
  llvm::SmallSetVector<llvm::BasicBlock*, 16> later(llvm::succ_begin(block), llvm::succ_end(block));
  for (std::size_t i = 0; i < later.size(); ++i) later.insert_range(llvm::successors(later[i]));
  return !later.contains(block);
}

llvm::Constant* new_scratch(llvm::Module& module, std::uint64_t bytes) {
  llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), bytes);
  auto* scratch = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                           llvm::UndefValue::get(type), "single_use_scratch", nullptr,
                                           llvm::GlobalValue::NotThreadLocal, nvptx_shared_space);
  scratch->setAlignment(llvm::Align(detail::group_slot_bytes));
  return llvm::ConstantExpr::getAddrSpaceCast(scratch, llvm::PointerType::getUnqual(module.getContext()));
}

}  // namespace

void place_single_use_scratch(DeviceModule& device) {
  llvm::Function* marker = device.module->getFunction("sheaf_ptx_single_use_scratch");
  if (marker == nullptr) return;
  llvm::MapVector<llvm::Function*, std::uint64_t> taken;
  for (llvm::CallInst* call : calls_of(marker)) {
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    std::uint64_t& total = taken[call->getFunction()];
    llvm::Constant* answer = llvm::Constant::getNullValue(call->getType());
    if (bytes != nullptr && total + bytes->getZExtValue() <= scratch_budget && runs_at_most_once(*call)) {
      total += bytes->getZExtValue();
      answer = new_scratch(*device.module, bytes->getZExtValue());
    }
    // The test for null is LLVM's to fold, but it does not know that a shared variable's generic address is not null.
    for (llvm::User* user : llvm::make_early_inc_range(call->users())) {
      auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
      if (test == nullptr || !test->isEquality() || !llvm::isa<llvm::ConstantPointerNull>(test->getOperand(1)))
        continue;
      replace(*test, llvm::ConstantInt::getBool(test->getType(), answer->isNullValue() == test->isTrueWhenEqual()));
    }
    replace(*call, answer);
  }
  marker->eraseFromParent();

  llvm::FunctionPassManager tidy;
  llvm::cantFail(device.optimizer.builder().parsePassPipeline(
      tidy, "simplifycfg,infer-address-spaces,infer-alignment,instcombine<no-verify-fixpoint>,simplifycfg,sink"));
  for (llvm::Function* function : taken.keys()) device.optimizer.run(tidy, *function);
}

}  // namespace sheaf::compiler
