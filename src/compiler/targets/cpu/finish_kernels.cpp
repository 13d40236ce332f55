// The compiler's last step, once LLVM has no more use for knowing that two variables are apart: moves work-groups'
// variables out of thread-local storage, which every thread of the process would pay for, measures each kernel's
// stack, and guards its divisions.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/targets/cpu/cpu_compiler.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// A frame of this size could step over the guard below a fiber's stack.
constexpr std::uint64_t probed_bytes = 32 * 1024;

// A thread-local pointer through which a debugger finds the variable. Null without debug information.
GlobalVariable* debuggers_pointer(GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*> descriptions;
  variable.getDebugInfo(descriptions);
  if (descriptions.empty()) return nullptr;
  auto* pointer = new GlobalVariable(*variable.getParent(), variable.getType(), false, GlobalValue::InternalLinkage,
                                     ConstantPointerNull::get(variable.getType()), variable.getName() + ".address",
                                     nullptr, GlobalValue::GeneralDynamicTLSModel);
  for (const DIGlobalVariableExpression* each : descriptions) {
    DIExpression* through = DIExpression::prepend(each->getExpression(), DIExpression::DerefBefore);
    pointer->addDebugInfo(DIGlobalVariableExpression::get(variable.getContext(), each->getVariable(), through));
  }
  return pointer;
}

void move_to_runtime(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  Builder builder(module.getContext());
  auto* key = new GlobalVariable(module, builder.getInt8Ty(), false, variable.getLinkage(), builder.getInt8(0),
                                 variable.getName() + ".key");
  key->setVisibility(variable.getVisibility());
  GlobalVariable* pointer = debuggers_pointer(variable);
  Value* size = builder.getInt64(module.getDataLayout().getTypeAllocSize(variable.getValueType()));
  Value* alignment = builder.getInt64(module.getDataLayout().getPreferredAlign(&variable).value());

  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function*, Value*> addresses;
  for (User* user : to_vector(SetVector<User*>(variable.user_begin(), variable.user_end()))) {
    auto* instruction = dyn_cast<Instruction>(user);
    if (instruction == nullptr) continue;
    Value*& address = addresses[instruction->getFunction()];
    if (address == nullptr) {
      builder.SetInsertPoint(instruction->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      builder.SetCurrentDebugLocation({});
      address = call_runtime(builder, "__sheaf_group_variable", builder.getPtrTy(), {key, size, alignment});
      if (pointer != nullptr) builder.CreateStore(address, builder.CreateThreadLocalAddress(pointer), true);
    }
    instruction->replaceUsesOfWith(&variable, address);
    auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::threadlocal_address) continue;
    call->replaceAllUsesWith(address);
    call->eraseFromParent();
  }
  variable.removeDeadConstantUsers();
  if (variable.use_empty()) variable.eraseFromParent();
}

class StackMeter {
 public:
  // Along the deepest chain of calls, and of functions that are handed to the runtime.
  std::uint64_t bytes_of(Function& function) {
    if (const auto [known, is_new] = bytes_.try_emplace(&function, 0); !is_new) return known->second;
    std::uint64_t own = 0, deepest = 0;
    bool is_dynamic = false;
    for (Instruction& instruction : instructions(function)) {
      if (auto* array = dyn_cast<AllocaInst>(&instruction)) {
        own += padded_size(*array);
        is_dynamic |= !array->isStaticAlloca();
      }
      if (!isa<CallBase>(instruction)) continue;
      for (Value* operand : instruction.operands()) {
        if (auto* callee = dyn_cast<Function>(operand)) deepest = std::max(deepest, bytes_of(*callee));
      }
    }
    if (is_dynamic || own >= probed_bytes) function.addFnAttr("probe-stack", "inline-asm");
    return bytes_[&function] = own + deepest;
  }

  bool has_measured(Function& function) const { return bytes_.contains(&function); }
  auto measured_functions() const { return make_first_range(bytes_); }

 private:
  DenseMap<Function*, std::uint64_t> bytes_;
};

}  // namespace

PreservedAnalyses FinishKernels::run(Module& module, ModuleAnalysisManager& analyses) const {
  StackMeter meter;
  bool changed = false;
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    if (variable->isDeclarationForLinker()) continue;
    if (variable->hasMetadata(kernel_annotation)) {
      const KernelRecord record(*variable);
      Function* root = record.span() != nullptr ? record.span() : record.item();
      if (root != nullptr) record.set_stack_bytes(std::min<std::uint64_t>(meter.bytes_of(*root), UINT32_MAX));
      variable->setMetadata(kernel_annotation, nullptr);
      changed = true;
    } else if (variable->hasMetadata(group_local_annotation)) {
      move_to_runtime(*variable);
      changed = true;
    }
  }
  // What kernels reach through pointers or from other files is not measured, but must not overrun a stack unseen.
  for (Function& function : module) {
    if (function.hasFnAttribute(hip_device_attribute)) meter.bytes_of(function);
  }
  for (Function* function : meter.measured_functions()) {
    changed |= guard_divisions(*function);
    if (function->hasFnAttribute(vector_code_attribute)) finish_vectors(*function);
  }
  if (!changed) return PreservedAnalyses::all();
  const auto is_for_kernels = [&](Function& function) { return meter.has_measured(function); };
  analyses.invalidate(module, PreservedAnalyses::none());
  generate_in_shards(module, is_for_kernels, level);
  verify_after("cpu-finish-kernels", module);
  return PreservedAnalyses::none();
}

}  // namespace sheaf::compiler::cpu
