#include "compiler/targets/cpu/copy_kernels.hpp"

#include <llvm/IR/ConstantRange.h>

namespace sheaf::compiler::cpu {
namespace {

constexpr unsigned max_expanded_instructions = 200'000;

// The other built-ins are right as they are defined.
std::optional<Builtin> replaced_builtin(const Function& function) {
  const std::optional<Builtin> builtin = builtin_named(function.getName());
  const auto kept = {Builtin::atomic_scope, Builtin::fence, Builtin::global_address, Builtin::each_work_item,
                     Builtin::is_private};
  return builtin && is_contained(kept, *builtin) ? std::nullopt : builtin;
}

bool calls_any(const BasicBlock* block, const FunctionSet& functions) {
  return any_of(*block, [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && functions.contains(callee_of(*call));
  });
}

}  // namespace

Function* marker_for(Module& module, Builtin builtin, FunctionType* type) {
  const std::string name = (marker_prefix + symbol_of(builtin)).str();
  if (Function* known = module.getFunction(name)) return known;
  Function* marker = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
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
  if (builtin == Builtin::lane) marker->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, detail::sub_group_size)));
  return marker;
}

void add_barrier(Instruction* before) {
  Builder builder(before);
  builder.CreateCall(
      marker_for(*before->getModule(), Builtin::group_barrier, FunctionType::get(builder.getVoidTy(), false)));
}

Value* in_any_lane(Builder& builder, std::uint32_t mask, Value* condition) {
  auto* type = FunctionType::get(builder.getInt32Ty(), {builder.getInt32Ty(), builder.getInt1Ty()}, false);
  Function* ballot = marker_for(*builder.GetInsertBlock()->getModule(), Builtin::ballot, type);
  return builder.CreateIsNotNull(builder.CreateCall(ballot, {builder.getInt32(mask), condition}));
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

Copier::Copier(Module& module, unsigned sub_group_size, const FunctionSet* expanded, const Passes& passes)
    : sub_group_size_(sub_group_size), expanded_(expanded), passes_(passes) {
  const auto may_wait = [](const Instruction& each) { return is_reported(each) || is_unknown_call(each); };
  for (Function& function : module) {
    const std::optional<Builtin> builtin = replaced_builtin(function);
    if (builtin) leads_to_builtin_.insert(&function);
    if (builtin ? is_collective(*builtin) : any_of(instructions(function), may_wait)) leads_to_wait_.insert(&function);
  }
  add_all_callers(leads_to_wait_);
  add_all_callers(leads_to_builtin_);

  if (const Function* barrier = module.getFunction(symbol_of(Builtin::group_barrier)))
    leads_to_barrier_.insert(barrier);
  add_all_callers(leads_to_barrier_);
  for (Function& function : module) {
    if (function.isDeclaration() || !leads_to_barrier_.contains(&function)) continue;
    const LoopInfo loops{DominatorTree(function)};
    if (any_of(loops, [&](const Loop* loop) { return has_barrier(*loop); })) loops_round_barrier_.insert(&function);
  }
  add_all_callers(loops_round_barrier_);
}

bool Copier::has_barrier(const Loop& loop) const {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return calls_any(block, leads_to_barrier_); });
}

// Each copy of a barrier is a region with loops of its own, so unrolling a whole nest of them gives hundreds.
void Copier::keep_nests_of_barriers(Function& function) const {
  const LoopInfo loops{DominatorTree(function)};
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const auto calls_such_a_loop = [&](const BasicBlock* block) { return calls_any(block, loops_round_barrier_); };
    if (any_of(*loop, [&](const Loop* inner) { return has_barrier(*inner); }) ||
        any_of(loop->blocks(), calls_such_a_loop)) {
      loop->setLoopAlreadyUnrolled();
    }
  }
}

Function* Copier::copy_kernel(const KernelRecord& kernel) {
  Function* root = nullptr;
  copy(*kernel.item(), root);
  finished_.pop_back();
  root->removeFnAttr(Attribute::AlwaysInline);
  root->addParamAttr(0, Attribute::NoAlias);
  root->addParamAttr(0, Attribute::getWithAlignment(root->getContext(), Align(kernel.closure_alignment())));
  if (kernel.closure_size() != 0) root->addDereferenceableParamAttr(0, kernel.closure_size());
  return root;
}

void Copier::erase_unused() {
  for (Function* copy : reverse(finished_)) {
    if (copy->use_empty()) {
      passes_.erase(*copy);
    } else {
      drop_provisional_edges(*copy);
    }
  }
}

bool Copier::is_copied(const Function& function) const {
  if (function.isDeclaration() || function.isInterposable()) return false;
  if (leads_to_builtin_.contains(&function)) return true;
  if (expanded_ == nullptr || function.doesNotReturn() || function.isVarArg()) return false;
  return expanded_->contains(&function) || any_of(function.getFunctionType()->subtypes(), may_hold_pointer);
}

Function* Copier::copy(Function& original, Function*& known) {
  if (known != nullptr) return known;
  Function* copy = known = internal_copy(original);
  copy->setConvergent();
  for (const auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Memory}) copy->removeFnAttr(kind);
  copy->addFnAttr(Attribute::AlwaysInline);
  // Other work-items write to what a `restrict` pointer points at while this one waits, or keeps in lockstep.
  if (expanded_ != nullptr || leads_to_wait_.contains(&original)) {
    for (Argument& argument : copy->args()) argument.removeAttr(Attribute::NoAlias);
  }
  drop_unroll_requests(*copy);
  if (loops_round_barrier_.contains(&original)) keep_nests_of_barriers(*copy);
  for (InvokeInst* invoke : all<InvokeInst>(*copy)) changeToCall(invoke);
  EliminateUnreachableBlocks(*copy);
  for (CallInst* call : all<CallInst>(*copy)) redirect(*call);
  if (expanded_ != nullptr) expand(*copy);
  verify_after("cpu-copy-kernels", *copy);
  finished_.insert(copy);
  return copy;
}

void Copier::redirect(CallInst& call) {
  Function* callee = callee_of(call);
  if (callee == nullptr || callee->getFunctionType() != call.getFunctionType()) return;
  const std::optional<Builtin> builtin = replaced_builtin(*callee);
  if (builtin == Builtin::target || builtin == Builtin::sub_group_size) {
    const unsigned value = builtin == Builtin::target ? unsigned(detail::target::cpu_loops) : sub_group_size_;
    call.replaceAllUsesWith(ConstantInt::get(call.getType(), value));
    call.eraseFromParent();
  } else if (builtin) {
    call.setCalledFunction(marker_for(*call.getModule(), *builtin, call.getFunctionType()));
    call.setAttributes({});
  } else if (is_copied(*callee)) {
    call.setCalledFunction(copy(*callee, copies_[callee]));
    call.removeFnAttr(Attribute::NoInline);
    call.removeFnAttr(Attribute::Memory);
  }
}

// The callees have been through this. Promoting variables may show where a call through a pointer goes.
void Copier::expand(Function& function) {
  extend_loops(function, provisional_false);
  for (bool again = true; std::exchange(again, false);) {
    unsigned size = function.getInstructionCount();
    for (CallInst* call : all<CallInst>(function)) {
      Function* callee = call->getCalledFunction();
      if (!finished_.contains(callee) || size > max_expanded_instructions || is_recursive(*callee)) continue;
      size += callee->getInstructionCount();
      InlineFunctionInfo info;
      static_cast<void>(InlineFunction(*call, info));
    }
    SmallVector<WeakVH> indirect;
    for (CallInst* call : all<CallInst>(function)) {
      if (call->isIndirectCall()) indirect.emplace_back(call);
    }
    passes_.run(function, "sroa<preserve-cfg>,instsimplify");
    for (BasicBlock& block : function) ConstantFoldTerminator(&block, true);
    EliminateUnreachableBlocks(function);
    for (Value* each : indirect) {
      auto* call = cast_or_null<CallInst>(each);
      if (call == nullptr || call->isIndirectCall()) continue;
      redirect(*call);
      again = true;
    }
  }
}

}  // namespace sheaf::compiler::cpu
