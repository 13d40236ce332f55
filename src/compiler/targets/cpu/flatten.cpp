// Turns a kernel's simplified copy into one work-item function: its calls are inlined, and what it asked of the
// built-ins it gets from its parameters. Refuses a kernel that could reach a built-in in some other way.
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DebugInfo.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr unsigned max_inlined_instructions = 20000;

bool should_inline(const CallBase& call) {
  Function* callee = call.getCalledFunction();
  return callee != nullptr && !callee->isDeclaration() && !callee->isInterposable() && !callee->isVarArg() &&
         !callee->hasOptNone() && !call.doesNotReturn() && !is_half_conversion(call) &&
         callee->getFnAttribute("target-features") == call.getCaller()->getFnAttribute("target-features") &&
         !is_recursive(*callee);
}

Fallback check_calls(Function& kernel) {
  const GlobalVariable* running_item = kernel.getParent()->getNamedGlobal("__sheaf_item");
  SetVector<Function*> reached;
  reached.insert(&kernel);
  for (unsigned i = 0; i < reached.size(); ++i) {
    for (Instruction& instruction : instructions(*reached[i])) {
      if (is_contained(instruction.operands(), running_item) || (i != 0 && marker_of(instruction))) {
        return i == 0 ? "it uses a built-in through a function pointer"
                      : quoted(*reached[i]) + " uses a built-in and cannot be inlined";
      }
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || call->isInlineAsm() || marker_of(*call)) continue;
      Function* callee = call->getCalledFunction();
      if (callee == nullptr) return "it calls through a function pointer";
      if (callee->getName() == "__assert_fail" && i != 0 && !reached[i]->doesNotReturn()) {
        return quoted(*reached[i]) + " has an assertion and cannot be inlined";
      }
      const std::optional<Builtin> builtin = builtin_named(callee->getName());
      if (!callee->isDeclaration() && !callee->isInterposable()) {
        reached.insert(callee);
      } else if (is_unknown_call(*call) || (builtin && is_collective(*builtin))) {
        return "it calls " + quoted(*callee) + ", whose code is not in this file";
      }
    }
  }
  return {};
}

Fallback check_instructions(Function& kernel) {
  for (Instruction& instruction : instructions(kernel)) {
    if (isa<IndirectBrInst, CallBrInst>(instruction)) return "it has a computed jump";
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) {
      if (!array->isStaticAlloca()) return "it has an array of variable length";
      if (array->getAlign() > Frame::alignment) return "it has a variable that is aligned to more than 128 bytes";
    }
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->canReturnTwice()) return "it calls setjmp";
  }
  if (passes_wide_vectors(kernel)) return "it passes a wide vector to a function that cannot be inlined";
  return {};
}

Function* with_item_parameters(Function& copy) {
  Builder types(copy.getContext());
  SmallVector<Type*> parameters(param::count, types.getPtrTy());
  std::fill_n(&parameters[param::group_id], 6, types.getInt64Ty());
  std::fill_n(&parameters[param::local_id], 6, types.getInt32Ty());
  parameters[param::slot] = types.getInt32Ty();
  Function* item = function_like(copy, FunctionType::get(types.getVoidTy(), parameters, false), copy.getName());
  item->setConvergent();
  item->addParamAttrs(param::closure, AttrBuilder(copy.getContext(), copy.getAttributes().getParamAttrs(0)));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const ConstantRange ids(APInt(32, 0), APInt(32, detail::max_group_size));
    item->addParamAttr(param::local_id + axis, Attribute::get(copy.getContext(), Attribute::Range, ids));
  }
  item->splice(item->end(), &copy);
  item->setSubprogram(copy.getSubprogram());
  copy.setSubprogram(nullptr);
  copy.getArg(0)->replaceAllUsesWith(item->getArg(param::closure));
  return item;
}

Value* parameter_for(CallInst& call, Builtin builtin, const Kernel& kernel) {
  Function* item = call.getFunction();
  const auto by_axis = [&](unsigned first) {
    Builder builder(&call);
    Value* value = item->getArg(first);
    for (const unsigned axis : {1, 2}) {
      Value* chosen = builder.CreateICmpEQ(call.getArgOperand(0), builder.getInt32(axis));
      value = builder.CreateSelect(chosen, item->getArg(first + axis), value);
    }
    return value;
  };
  switch (builtin) {
    case Builtin::group_id: return by_axis(param::group_id);
    case Builtin::group_count: return by_axis(param::group_count);
    case Builtin::local_id: return by_axis(param::local_id);
    case Builtin::local_size: return by_axis(param::local_size);
    case Builtin::lane: return kernel.lockstep ? item->getArg(param::slot) : call.getArgOperand(0);
    case Builtin::local_memory: return item->getArg(param::local_memory);
    case Builtin::group_scratch: return item->getArg(param::group_scratch);
    default: return nullptr;
  }
}

// The runtime reports a failed `assert` with the ids in `__sheaf_item`, which the loops do not otherwise keep.
void publish_ids(CallInst& failure) {
  Builder builder(&failure);
  Function* item = failure.getFunction();
  Value* running = builder.CreateLoad(builder.getPtrTy(), thread_variable(builder, "__sheaf_item"));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto publish = [&](unsigned first, std::size_t offset) {
      Value* id = item->getArg(first + axis);
      builder.CreateStore(id, offset_by(builder, running, offset + axis * id->getType()->getIntegerBitWidth() / 8));
    };
    publish(param::group_id, offsetof(detail::cpu_work_item, group_id));
    publish(param::local_id, offsetof(detail::cpu_work_item, local_id));
  }
}

// What LLVM has concluded about one work-item's accesses need not hold between several.
void forget_assumptions(Function& item) {
  llvm::at::deleteAll(&item);
  for (Instruction* instruction : all(item)) {
    instruction->setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction->setMetadata(LLVMContext::MD_noalias, nullptr);
    if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction)) instruction->eraseFromParent();
  }
}

}  // namespace

bool inline_calls(Function& function) {
  bool inlined = false;
  unsigned size = function.getInstructionCount();
  for (SmallVector<CallBase*> work = all<CallBase>(function); !work.empty();) {
    CallBase* call = work.pop_back_val();
    if (!should_inline(*call)) continue;
    const unsigned added = call->getCalledFunction()->getInstructionCount();
    InlineFunctionInfo info;
    if (size + added > max_inlined_instructions || !InlineFunction(*call, info).isSuccess()) continue;
    size += added;
    inlined = true;
    append_range(work, info.InlinedCallSites);
  }
  return inlined;
}

bool passes_wide_vectors(Function& function) {
  const auto is_wide = [](Type* type) { return type->isVectorTy() && type->getPrimitiveSizeInBits() > 128; };
  return any_of(all<CallBase>(function), [&](CallBase* call) {
    return !isa<IntrinsicInst>(call) && any_of(call->getFunctionType()->subtypes(), is_wide);
  });
}

Fallback flatten(Function& copy, Kernel& kernel, const Passes& passes) {
  Function& item = *(kernel.item = with_item_parameters(copy));
  const bool inlined = inline_calls(item);
  for (InvokeInst* invoke : all<InvokeInst>(item)) changeToCall(invoke);
  EliminateUnreachableBlocks(item);
  item.setPersonalityFn(nullptr);
  if (purify_math_calls(item) || inlined) {
    passes.run(item,
               "sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
               "loop-mssa(licm,loop-rotate),loop(indvars,loop-unroll-full),sroa<modify-cfg>,gvn,"
               "instcombine<no-verify-fixpoint>,simplifycfg");
  }
  if (Fallback fallback = check_calls(item)) return fallback;
  if (Fallback fallback = check_instructions(item)) return fallback;

  forget_assumptions(item);
  kernel.lockstep = any_of(instructions(item), is_sub_group_operation);
  for (CallInst* call : all<CallInst>(item)) {
    const std::optional<Builtin> builtin = marker_of(*call);
    if (!builtin) {
      if (call->doesNotReturn() && !isa<IntrinsicInst>(call)) publish_ids(*call);
    } else if (Value* value = parameter_for(*call, *builtin, kernel)) {
      call->replaceAllUsesWith(value);
      call->eraseFromParent();
    } else if (kernel.free) {
      return "it waits for other work-items, but has no work-group";
    }
  }
  read_closure_in_place(item);
  verify_after("cpu-closure-copies", item);
  split_values(item, passes);
  verify_after("cpu-split-values", item);

  for (Instruction& instruction : instructions(item)) {
    Value* address = getLoadStorePointerOperand(&instruction);
    if (address == nullptr) continue;
    if (isa<LoadInst>(instruction) && getUnderlyingObject(address, 0) == item.getArg(param::closure)) {
      instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(item.getContext(), {}));
    }
  }
  merge_equal_choices(item);
  verify_after("cpu-equal-choices", item);
  if (kernel.lockstep) kernel.frame.block_items = kernel.sub_group_size;
  return {};
}

}  // namespace sheaf::compiler::cpu
