#include "compiler/targets/ptx/ptx.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/builtin_names.hpp"
#include "compiler/llvm_version.hpp"
#include "compiler/lowering/steps.hpp"
#include "compiler/targets/ptx/aligned_rows.hpp"
#include "compiler/targets/ptx/convergence.hpp"
#include "compiler/targets/ptx/emission.hpp"
#include "compiler/targets/ptx/nvptx_atomics.hpp"
#include "compiler/targets/ptx/nvptx_math.hpp"
#include "compiler/targets/ptx/print_format.hpp"
#include "compiler/targets/ptx/single_use_scratch.hpp"
#include "compiler/targets/ptx/tuning.hpp"

extern "C" const char sheaf_ptx_library[], sheaf_ptx_library_end[];

namespace sheaf::compiler {
namespace {

constexpr unsigned nvptx_constant_space = 4;
constexpr std::uint32_t largest_closure_bytes = 32764;
constexpr std::uint32_t largest_fixed_local_bytes = 48 * 1024;

// `vprintf` takes the arguments in a structure.
void lower_printf(llvm::Module& module) {
  for (llvm::CallInst* call : calls_of(module.getFunction("printf"))) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* format = call->getArgOperand(0);
    if (llvm::StringRef text; llvm::getConstantStringInfo(format, text)) {
      format = builder.CreateGlobalString(with_cuda_modifiers(text));
    }
    const llvm::SmallVector<llvm::Value*> values(llvm::drop_begin(call->args()));
    auto* type = llvm::StructType::get(module.getContext(),
                                       llvm::map_to_vector(values, [](llvm::Value* each) { return each->getType(); }));
    llvm::Value* arguments = llvm::ConstantPointerNull::get(builder.getPtrTy());
    if (!values.empty()) {
      llvm::BasicBlock& entry = call->getFunction()->front();
      llvm::AllocaInst* storage = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
      storage->setAlignment(llvm::Align(8));
      arguments = storage;
    }
    for (const auto [i, value] : llvm::enumerate(values)) {
      builder.CreateStore(value, builder.CreateStructGEP(type, arguments, i));
    }
    const llvm::FunctionCallee vprintf =
        module.getOrInsertFunction("vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
    replace(*call, builder.CreateCall(vprintf, {format, arguments}));
  }
}

// Slots live in constant memory, where an instruction can read one for nothing. Linked modules share a weak one.
void define_slots(DeviceModule& device) {
  for (llvm::GlobalVariable& slot : llvm::make_early_inc_range(device.module->globals())) {
    if (!slot.isDeclaration() || !device.is_slot(slot)) continue;
    auto* defined =
        new llvm::GlobalVariable(*device.module, slot.getValueType(), /*isConstant=*/true,
                                 llvm::GlobalValue::WeakAnyLinkage, llvm::Constant::getNullValue(slot.getValueType()),
                                 "", &slot, llvm::GlobalValue::NotThreadLocal, nvptx_constant_space,
                                 /*isExternallyInitialized=*/true);
    defined->takeName(&slot);
    slot.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(defined, slot.getType()));
    slot.eraseFromParent();
  }
}

void declare_kernel(llvm::Function& kernel) {
  kernel.setCallingConv(llvm::CallingConv::PTX_Kernel);
  if (const llvm::Attribute limit = kernel.getFnAttribute(max_group_size_attribute); limit.isValid()) {
    kernel.addFnAttr("nvvm.maxntid", limit.getValueAsString());
  }
  if (const llvm::Attribute groups = kernel.getFnAttribute(min_groups_attribute); groups.isValid()) {
    kernel.addFnAttr("nvvm.minctasm", groups.getValueAsString());
  }
  mark_closure_pointers(kernel);
}

void optimize(DeviceModule& device, NvptxMath& math) {
  llvm::Module& module = *device.module;
  Optimizer& optimizer = device.optimizer;
  optimizer.run("function(infer-address-spaces)", module);
  unroll_over_private_arrays(optimizer.builder());
  optimizer.run(optimizer.builder().buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3), module);
  // The optimiser makes math intrinsics of its own, as `ldexp` from `exp2`.
  math.forget_copies();
  if (bind_math(module, math)) optimizer.run("default<O1>", module);
}

}  // namespace

Lowered lower_to_ptx(const Job& job) {
  set_llvm_option("nvptx-short-ptr", "true");
  // Twice the default, which leaves the usual inner loop unrolled by two where nvcc has four.
  set_llvm_option("unroll-partial-threshold", "150");
  const std::unique_ptr<llvm::TargetMachine> machine = nvptx_machine(detail::ptx::baseline);
  NvptxMath math(job.host->getContext());
  const TargetDescription target{*machine, machine->createDataLayout(),
                                 std::string_view(sheaf_ptx_library, sheaf_ptx_library_end), math};
  DeviceModule device(job, target);
  llvm::Module& module = *device.module;

  apply_scopes(module, {"block", "block", "block", "device", ""});
  for (const Root& root : job.roots) {
    if (root.is_kernel) read_parameters_in_place(*device.function_of(root));
  }
  converge_warps(module, device.optimizer);
  fold_math(module, device.optimizer);
  approximate_math(module);
  link_device_library(device);
  bind_math(module, math);
  for (llvm::Function& function : module) mark_constant_loads(function);
  lower_printf(module);
  define_slots(device);
  for (const Root& root : job.roots) {
    if (root.is_kernel) declare_kernel(*device.function_of(root));
  }
  optimize(device, math);
  place_single_use_scratch(device);

  const auto no_objection = [](const llvm::Instruction&) { return std::string(); };
  const bool has_heap =
      llvm::any_of(job.roots, [](const Root& root) { return root.function->hasFnAttribute(hip_device_attribute); });
  const auto supplies = [&](const llvm::Function& function) {
    if (has_heap && (function.getName() == "malloc" || function.getName() == "free")) return true;
    return function.getName() == "vprintf" || function.getName().starts_with("llvm.nvvm.");
  };
  refuse_illegal_roots(device, {no_objection, supplies, largest_closure_bytes, largest_fixed_local_bytes, true});
  if (device.result.refusals.size() == job.roots.size()) return std::move(device.result);

  for (const Root& root : job.roots) {
    // Several files may instantiate one template.
    llvm::Function* function = device.function_of(root);
    if (function && !root.is_kernel) function->setLinkage(llvm::GlobalValue::WeakODRLinkage);
    if (function && root.is_kernel) version_for_aligned_rows(*function, device.optimizer);
  }
  for (llvm::Function& function : module) {
    widen_copies(function);
    pair_narrow_arithmetic(function, device.optimizer);
    lower_nvptx_atomics(function);
  }
  finish_lockstep(module, device.optimizer);
  emit_ptx(device);
  return std::move(device.result);
}

}  // namespace sheaf::compiler
