// The first of the compiler's steps: copies each kernel, and settles how its lanes keep together on fibers.
//
// Most kernels have nothing that tells in what order their work-items run between barriers, and are only copied. The
// others are expanded into one function and analysed before LLVM moves anything.
#include "compiler/targets/cpu/copy_kernels.hpp"
#include "compiler/targets/cpu/cpu_compiler.hpp"
#include "compiler/targets/cpu/fiber_items.hpp"
#include "compiler/targets/cpu/memory.hpp"

namespace sheaf::compiler::cpu {
namespace {

using detail::kernel_record;

bool is_hip(const Function& function) { return function.hasFnAttribute(hip_device_attribute); }

bool is_call_of(const Instruction& instruction, Builtin builtin) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == symbol_of(builtin);
}

// Other code has only its volatile accesses ordered.
bool asks_for_lockstep(const Instruction& instruction) {
  if (instruction.isVolatile()) return true;
  if (!orders_local_memory(*instruction.getFunction())) return false;
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool is_variable = call != nullptr && call->getIntrinsicID() == Intrinsic::threadlocal_address;
  return is_call_of(instruction, Builtin::local_memory) || (is_variable && is_local(call));
}

bool is_indirect_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->isIndirectCall();
}

bool names_variable(const Instruction& instruction) {
  return any_of(instruction.operand_values(), [](const Value* operand) {
    const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(operand));
    return variable != nullptr &&
           !(variable->isConstant() && variable->hasInitializer() && !variable->getInitializer()->needsRelocation());
  });
}

bool loads_pointer(const Instruction& instruction) {
  return isa<LoadInst>(instruction) && instruction.getType()->isPointerTy();
}

FunctionSet functions_reaching(Module& module, function_ref<bool(const Instruction&)> matches) {
  FunctionSet found;
  for (const Function& function : module) {
    if (any_of(instructions(function), matches)) found.insert(&function);
  }
  add_all_callers(found);
  return found;
}

void define_table(Module& module, StringRef name, ArrayRef<Constant*> entries) {
  ArrayType* type = ArrayType::get(PointerType::getUnqual(module.getContext()), entries.size());
  module.getOrInsertGlobal(name, type)->setInitializer(ConstantArray::get(type, entries));
}

class Preparer {
 public:
  Preparer(Module& module, ArrayRef<KernelRecord> kernels, bool optimizes, const Passes& passes)
      : module_(module), optimizes_(optimizes), passes_(passes) {
    if (!optimizes) mark_origins(module);
    lockstep_ = functions_reaching(module, asks_for_lockstep);
    find_entries(kernels);
    if (any_of(entries_, [&](const Function* entry) { return lockstep_.contains(entry); })) {
      lockstep_.insert_range(functions_reaching(module, is_indirect_call));
    }
    ordered_ = functions_reaching(
        module, [](const Instruction& each) { return is_reported(each) || is_call_of(each, Builtin::active_lanes); });
    ordered_.insert_range(lockstep_);
  }

  // Returns the copy that is to become the kernel's span, or null.
  Function* prepare(const KernelRecord& record) {
    Function* item = record.item();
    const bool has_item = item != nullptr && !item->isDeclaration();
    if (!has_item || record.span() != nullptr) {
      const bool is_copied = has_item && (record.flags() & kernel_record::one_item) != 0;
      if (optimizes_) return is_copied ? in_place_of_item(record, copier(record, false).copy_kernel(record)) : nullptr;
      if (is_copied) remark_fallback(record, item->getSubprogram(), unoptimised);
      if (record.span() != nullptr && !may_wait(*record.span())) record.add_flags(kernel_record::never_waits);
      return nullptr;
    }
    if (!optimizes_) remark_fallback(record, item->getSubprogram(), unoptimised);
    if (ordered_.contains(item)) return prepare_ordered(record);
    Function* copy = optimizes_ ? copier(record, false).copy_kernel(record) : nullptr;
    if (may_wait(*item)) {
      record.add_flags(kernel_record::in_lockstep);
      set_item(record, fiber_items(true, nullptr).with_steps(*item));
      return copy;
    }
    record.add_flags(kernel_record::never_waits);
    return optimizes_ ? in_place_of_item(record, copy) : nullptr;
  }

  void finish() {
    for (auto& [key, each] : copiers_) each.erase_unused();
    for (const auto& [record, lockstep] : analysed_)
      set_item(record, fiber_items(lockstep, &waits_).with_steps(*record.item()));
    for (Function* entry : entries_) fiber_items(true, nullptr).replace_entry(*entry);
    // Without optimisation nothing else would, and a debugger would find each function twice.
    for (bool erased = true; std::exchange(erased, false);) {
      replaced_.remove_if([&](Function* function) {
        function->removeDeadConstantUsers();
        if (!function->isDefTriviallyDead() || function->getName().starts_with("__sheaf_")) return false;
        passes_.erase(*function);
        return erased = true;
      });
    }
  }

 private:
  static constexpr StringLiteral unoptimised = "it is compiled without optimisation";

  // The functions that a kernel can reach from another file, or through a pointer.
  void find_entries(ArrayRef<KernelRecord> kernels) {
    for (Function& function : module_) {
      if (is_hip(function) && function.hasAddressTaken()) entries_.insert(&function);
    }
    for (GlobalValue* value : annotated_values(module_, external_annotation)) {
      if (auto* function = dyn_cast<Function>(value)) entries_.insert(function);
    }
    for (const KernelRecord& record : kernels) entries_.remove(record.item());
  }

  Copier& copier(const KernelRecord& record, bool expands) {
    const unsigned size = record.sub_group_size();
    return copiers_.try_emplace({size, expands}, module_, size, expands ? &ordered_ : nullptr, passes_).first->second;
  }

  FiberItems& fiber_items(bool lockstep, const Origins* waits) {
    return fiber_items_.try_emplace({lockstep, waits}, module_, lockstep, waits).first->second;
  }

  void set_item(const KernelRecord& record, Function* item) {
    if (!optimizes_) replaced_.insert_range(reachable_functions(*record.item()));
    record.set_item(item);
  }

  // LLVM is to optimise the kernel once. Should it need fibers after all, the copy can serve there.
  static Function* in_place_of_item(const KernelRecord& record, Function* copy) {
    if (!keeps_items) record.clear_item();
    return copy;
  }

  // Says why some accesses that are to be in lockstep may lie outside `copy`, if they may.
  static Fallback check_expansion(Function& copy) {
    const Memory memory(copy);
    for (CallBase* call : all<CallBase>(copy)) {
      if (call->isIndirectCall()) return "it calls through a function pointer";
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || call->doesNotReturn()) continue;
      const auto is_given = [&](const Access& access) { return memory.may_be_local(access.address); };
      const SetVector<Function*> reached = reachable_functions(*callee);
      const auto any_reached = [&](function_ref<bool(const Instruction&)> matches) {
        return any_of(reached, [&](Function* function) { return any_of(instructions(*function), matches); });
      };
      // A function finds an address that has been stored only by way of an argument or of a variable.
      const auto may_find_local = [&] {
        return memory.local_escapes() && any_reached(loads_pointer) &&
               (any_of(call->getFunctionType()->params(), may_hold_pointer) || callee->isVarArg() ||
                any_reached(names_variable));
      };
      if (any_of(accesses_of(*call), is_given) || any_reached(asks_for_lockstep) || may_find_local()) {
        return quoted(*callee) + " may use local memory and cannot be inlined";
      }
    }
    return {};
  }

  static bool calls_out(Function& copy) {
    return any_of(all<CallBase>(copy), [](CallBase* call) {
      const Function* callee = call->getCalledFunction();
      return may_poll(*call) || (callee != nullptr && !callee->isDeclaration() && callee->isConvergent());
    });
  }

  Function* prepare_ordered(const KernelRecord& record) {
    Function& item = *record.item();
    Function* copy = copier(record, true).copy_kernel(record);
    const Fallback why = lockstep_.contains(&item) ? check_expansion(*copy) : std::nullopt;
    const bool is_whole = !why && !calls_out(*copy);
    const bool lockstep = mark_lockstep(*copy, orders_local_memory(item)) || !is_whole;
    const bool waits = may_wait(*copy);
    if (lockstep) record.add_flags(kernel_record::in_lockstep);
    if (!waits) record.add_flags(kernel_record::never_waits);

    const auto converges = [](Instruction& each) { return marker_of(each) == Builtin::active_lanes; };
    const bool has_steps = lockstep || waits || any_of(instructions(*copy), converges);
    if (!is_whole) {
      set_item(record, fiber_items(true, nullptr).with_steps(item));
    } else if (optimizes_ && !keeps_items) {
      record.clear_item();
    } else if (has_steps && optimizes_) {
      set_item(record, internal_copy(*copy));
      lower_for_fibers(*record.item());
    } else if (has_steps) {
      analysed_.emplace_back(record, lockstep);
      for (const Instruction* poll : find_waits(*copy)) waits_.insert(origin_of(*poll));
    }
    if (optimizes_ && !why) return copy;
    if (optimizes_) remark_fallback(record, item.getSubprogram(), *why);
    passes_.erase(*copy);
    return nullptr;
  }

  Module& module_;
  bool optimizes_;
  const Passes& passes_;
  FunctionSet lockstep_;
  FunctionSet ordered_;  // The functions that can tell in what order work-items run.
  SetVector<Function*> entries_;
  SetVector<Function*> replaced_;
  // Unoptimised kernels that are to get steps, with whether in lockstep, and what all of them may wait on.
  SmallVector<std::pair<KernelRecord, bool>> analysed_;
  Origins waits_;
  std::map<std::pair<unsigned, bool>, Copier> copiers_;
  std::map<std::pair<bool, const Origins*>, FiberItems> fiber_items_;
};

}  // namespace

void prepare_kernels(Module& module, ArrayRef<KernelRecord> kernels, OptimizationLevel level,
                     ModuleAnalysisManager& analyses) {
  MDNode* mark = MDNode::get(module.getContext(), {});
  for (GlobalVariable* local : annotated_variables(module, group_local_annotation)) {
    local->setMetadata(group_local_annotation, mark);
  }
  if (kernels.empty() && annotated_values(module, external_annotation).empty()) return;
  const bool optimizes = level != OptimizationLevel::O0;
  if (optimizes) {
    mark_approximations(module);
    for (Function& function : module) {
      if (is_hip(function)) drop_unroll_requests(function);
    }
  }
  analyses.invalidate(module, PreservedAnalyses::none());
  const Passes passes(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
  Preparer preparer(module, kernels, optimizes, passes);
  SmallVector<Constant*> pending;
  for (const KernelRecord& record : kernels) {
    record.variable().setMetadata(kernel_annotation, mark);
    if (Function* copy = preparer.prepare(record)) {
      pending.append({&record.variable(), copy});
    } else if (optimizes && record.span() != nullptr) {
      pending.append({&record.variable(), ConstantPointerNull::get(record.variable().getType())});
    }
  }
  preparer.finish();
  verify_after("cpu-prepare-kernels", module);
  if (pending.empty()) return;
  hold_half_conversions(module);
  define_table(module, pending_table, pending);
  SmallVector<Constant*> builtins;
  for (Function& function : module) {
    if (!function.isDeclaration() && builtin_named(function.getName())) builtins.push_back(&function);
  }
  define_table(module, builtins_table, builtins);
}

}  // namespace sheaf::compiler::cpu
