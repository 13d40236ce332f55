// Turns each kernel's `item` into a copy that calls markers in place of the built-ins, for LLVM to simplify.
//
// This runs before any inlining. Only the functions that lead to a built-in are copied, once for each sub-group size,
// and they will be inlined. The originals stay as they are, for the fibers.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/ConstantRange.h>

#include <map>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// The other built-ins are right as they are defined.
std::optional<Builtin> replaced_builtin(const Function& function) {
  const std::optional<Builtin> builtin = builtin_named(function.getName());
  if (builtin == Builtin::atomic_scope || builtin == Builtin::fence || builtin == Builtin::global_address) return {};
  return builtin;
}

Function* marker_for(Function& original, Builtin builtin) {
  const std::string name = (marker_prefix + original.getName()).str();
  if (Function* known = original.getParent()->getFunction(name)) return known;
  Function* marker =
      Function::Create(original.getFunctionType(), GlobalValue::ExternalLinkage, name, original.getParent());
  marker->setDoesNotThrow();
  marker->setWillReturn();
  if (is_collective(builtin)) {
    marker->setConvergent();
    marker->addFnAttr(Attribute::NoMerge);
    if (builtin != Builtin::group_barrier && builtin != Builtin::sub_group_barrier) {
      marker->setOnlyAccessesInaccessibleMemory();
    }
    return marker;
  }
  marker->setDoesNotAccessMemory();
  marker->setSpeculatable();
  marker->addRetAttr(Attribute::NoUndef);
  if (builtin == Builtin::local_id || builtin == Builtin::local_size) {
    const unsigned least = builtin == Builtin::local_size ? 1 : 0;
    marker->addRangeRetAttr(ConstantRange(APInt(32, least), APInt(32, least + detail::max_group_size)));
  }
  return marker;
}

// A bare `#pragma unroll` is meant for a GPU, which has no other way to keep an array in registers. Here each
// instruction becomes several in each of several versions, so LLVM's own limits are to decide.
void drop_unroll_requests(Function& function) {
  for (BasicBlock& block : function) {
    MDNode* loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (loop == nullptr || findOptionMDForLoopID(loop, "llvm.loop.unroll.enable") == nullptr) continue;
    block.getTerminator()->setMetadata(
        LLVMContext::MD_loop,
        makePostTransformationMetadata(function.getContext(), loop, {"llvm.loop.unroll.enable"}, {}));
  }
}

class Copier {
 public:
  Copier(Module& module, unsigned sub_group_size) : sub_group_size_(sub_group_size) {
    SmallVector<Function*> work;
    for (Function& function : module) {
      if (replaced_builtin(function)) work.push_back(&function);
    }
    while (!work.empty()) {
      for (User* user : work.pop_back_val()->users()) {
        auto* call = dyn_cast<CallBase>(user);
        if (call != nullptr && leads_to_builtin_.insert(call->getFunction()).second)
          work.push_back(call->getFunction());
      }
    }
  }

  Function* copy_kernel(const KernelRecord& kernel) {
    Function* root = copy(*kernel.item());
    root->removeFnAttr(Attribute::AlwaysInline);
    root->addParamAttr(0, Attribute::NoAlias);
    root->addParamAttr(0, Attribute::getWithAlignment(root->getContext(), Align(kernel.closure_alignment())));
    if (kernel.closure_size() != 0) root->addDereferenceableParamAttr(0, kernel.closure_size());
    while (!unfinished_.empty()) redirect_calls(*unfinished_.pop_back_val());
    return root;
  }

 private:
  Function* copy(Function& original) {
    ValueToValueMapTy values;
    Function* copy = CloneFunction(&original, values);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->setComdat(nullptr);
    copy->setConvergent();
    for (const auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Memory}) copy->removeFnAttr(kind);
    copy->addFnAttr(Attribute::AlwaysInline);
    // Other work-items write to what a `restrict` pointer points at while this one waits at a barrier.
    for (Argument& argument : copy->args()) argument.removeAttr(Attribute::NoAlias);
    drop_unroll_requests(*copy);
    unfinished_.push_back(copy);
    return copy;
  }

  void redirect_calls(Function& function) {
    for (InvokeInst* invoke : all<InvokeInst>(function)) changeToCall(invoke);
    EliminateUnreachableBlocks(function);
    for (CallInst* call : all<CallInst>(function)) {
      Function* callee = call->getCalledFunction();
      if (callee == nullptr) continue;
      const std::optional<Builtin> builtin = replaced_builtin(*callee);
      if (builtin == Builtin::target || builtin == Builtin::sub_group_size) {
        const unsigned value = builtin == Builtin::target ? unsigned(detail::target::cpu_loops) : sub_group_size_;
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), value));
        call->eraseFromParent();
      } else if (builtin) {
        call->setCalledFunction(marker_for(*callee, *builtin));
        call->setAttributes({});
      } else if (leads_to_builtin_.contains(callee) && !callee->isInterposable()) {
        Function*& known = copies_[callee];
        if (known == nullptr) known = copy(*callee);
        call->setCalledFunction(known);
        call->removeFnAttr(Attribute::NoInline);
        call->removeFnAttr(Attribute::Memory);
      }
    }
  }

  unsigned sub_group_size_;
  SmallPtrSet<Function*, 32> leads_to_builtin_;
  DenseMap<Function*, Function*> copies_;
  SmallVector<Function*> unfinished_;
};

}  // namespace

SmallVector<Function*> copy_kernels(Module& module, ArrayRef<KernelRecord> kernels) {
  for (GlobalVariable* local : annotated_variables(module, group_local_annotation)) {
    local->setMetadata(group_local_annotation, MDNode::get(module.getContext(), {}));
  }
  for (Function& function : module) {
    if (function.hasFnAttribute(hip_device_attribute)) drop_unroll_requests(function);
  }
  std::map<unsigned, Copier> copiers;
  return map_to_vector(kernels, [&](const KernelRecord& kernel) {
    const unsigned size = kernel.sub_group_size();
    return copiers.try_emplace(size, module, size).first->second.copy_kernel(kernel);
  });
}

}  // namespace sheaf::compiler::cpu
