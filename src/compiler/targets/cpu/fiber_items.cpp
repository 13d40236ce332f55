#include "compiler/targets/cpu/fiber_items.hpp"

#include "compiler/callers.hpp"
#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr StringLiteral origin_mark = "sheaf.origin";

bool asks_for_lanes(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == symbol_of(Builtin::active_lanes);
}

bool may_access_local(Instruction& instruction) {
  if (!instruction.isVolatile() && !orders_local_memory(*instruction.getFunction())) return false;
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call != nullptr && !isa<MemIntrinsic>(call)) return false;
  return any_of(accesses_of(instruction), [](const Access& access) {
    const Value* object = getUnderlyingObject(access.address);
    return !isa<AllocaInst>(object) && (!isa<GlobalValue>(object) || is_local(object));
  });
}

// A debugger finds `__shared__` variables only in the scope that they were declared in, which is the original body's.
void swap_bodies(Function& original, Function& copy) {
  const auto first_copied = copy.begin();
  copy.splice(first_copied, &original);
  original.splice(original.end(), &copy, first_copied, copy.end());
  for (const auto [one, other] : zip(original.args(), copy.args())) {
    const std::unique_ptr<Argument> spare = std::make_unique<Argument>(one.getType());
    one.replaceAllUsesWith(spare.get());
    other.replaceAllUsesWith(&one);
    spare->replaceAllUsesWith(&other);
  }
  DISubprogram* scope = original.getSubprogram();
  original.setSubprogram(copy.getSubprogram());
  copy.setSubprogram(scope);
}

}  // namespace

void mark_origins(Module& module) {
  Builder builder(module.getContext());
  std::uint32_t count = 0;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (!is_reported(instruction)) continue;
      instruction.setMetadata(origin_mark,
                              MDNode::get(module.getContext(), ConstantAsMetadata::get(builder.getInt32(count++))));
    }
  }
}

const MDNode* origin_of(const Instruction& access) { return access.getMetadata(origin_mark); }

FiberItems::FiberItems(Module& module, bool lockstep, const Origins* waits) : lockstep_(lockstep), waits_(waits) {
  FunctionSet found;
  for (Function& function : module) {
    const auto has_step = [&](Instruction& each) {
      return asks_for_lanes(each) || is_reported(each) || is_unknown_call(each) || (lockstep && may_access_local(each));
    };
    if (any_of(instructions(function), has_step)) found.insert(&function);
  }
  add_all_callers(found);
  have_steps_.insert_range(found);
}

Function* FiberItems::with_steps(Function& original) {
  if (!have_steps_.contains(&original) || original.isInterposable()) return &original;
  if (Function* known = copies_.lookup(&original)) return known;
  Function* copy = copies_[&original] = internal_copy(original);
  if (original.hasFnAttribute(hip_device_attribute)) swap_bodies(original, *copy);
  EliminateUnreachableBlocks(*copy);
  Steps steps;
  for (Instruction& instruction : instructions(*copy)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (is_reported(instruction)) {
      const bool may_wait = waits_ != nullptr ? waits_->contains(origin_of(instruction)) : may_poll(instruction);
      steps.polls.emplace_back(&instruction, may_wait);
    }
    if (asks_for_lanes(instruction)) {
      steps.convergences.push_back(&instruction);
    } else if (lockstep_ && may_access_local(instruction)) {
      steps.accesses.push_back(&instruction);
    } else if (is_unknown_call(instruction) || have_steps_.contains(callee)) {
      if (callee != nullptr) call->setCalledFunction(with_steps(*callee));
      steps.calls.push_back(call);
    }
  }
  extend_loops(*copy, [](Builder& builder) { return builder.getFalse(); });
  add_steps(*copy, steps);
  return copy;
}

void FiberItems::replace_entry(Function& function) {
  Function* copy = with_steps(function);
  if (copy == &function) return;
  function.replaceUsesWithIf(copy, [](Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return call == nullptr || !call->isCallee(&use);
  });
  if (function.hasLocalLinkage()) return;
  copy->takeName(&function);
  copy->setLinkage(function.getLinkage());
  copy->setVisibility(function.getVisibility());
  copy->setDSOLocal(function.isDSOLocal());
  copy->setComdat(function.getComdat());
  function.setName(copy->getName() + ".plain");
  function.setLinkage(GlobalValue::InternalLinkage);
  function.setComdat(nullptr);
}

}  // namespace sheaf::compiler::cpu
