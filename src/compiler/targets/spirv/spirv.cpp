// The roots are simplified together, in the host's layout. Each kernel then moves to a module of its own for the back
// end. Little is optimised here, as the driver does that for the device that it has.
#include "compiler/targets/spirv/spirv.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include "abi/spirv.hpp"
#include "compiler/llvm_version.hpp"
#include "compiler/lowering/child_process.hpp"
#include "compiler/lowering/math.hpp"
#include "compiler/lowering/steps.hpp"
#include "compiler/targets/spirv/spirv_steps.hpp"

extern "C" const char sheaf_spirv_library[], sheaf_spirv_library_end[];

namespace sheaf::compiler {
namespace {

// The instruction set OpenCL.std, which every driver of SPIR-V kernels has.
class SpirvMath : public MathLibrary {
 public:
  bool has(llvm::StringRef name, llvm::FunctionType* type) override {
    const auto is_known = [](llvm::Type* each) {
      return !each->isFloatingPointTy() || each->isFloatTy() || each->isDoubleTy();
    };
    return llvm::all_of(type->subtypes(), is_known) && is_opencl_math(name);
  }
  llvm::Function& get(llvm::StringRef name, llvm::FunctionType* type, llvm::Module& module) override {
    const std::string symbol = opencl_math_symbol(name, type);
    // A program's own `float sin(float)` has the same name.
    if (llvm::Function* own = module.getFunction(symbol); own && !own->isDeclaration()) own->setName(symbol + ".own");
    auto* function = llvm::cast<llvm::Function>(module.getOrInsertFunction(symbol, type).getCallee());
    function->addFnAttr(spirv_builtin_attribute);
    function->setMemoryEffects(llvm::MemoryEffects::argMemOnly());
    function->setDoesNotThrow();
    function->setWillReturn();
    return *function;
  }
  std::string why_missing() const override { return "SPIR-V's math library lacks"; }
};

void lower_printf(DeviceModule& device) {
  llvm::Module& module = *device.module;
  const llvm::SmallVector<llvm::CallInst*> calls = calls_of(module.getFunction("printf"));
  for (llvm::CallInst* call : calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Type* word = builder.getInt64Ty();
    const unsigned count = call->arg_size() - 1;
    llvm::Value* words = llvm::IRBuilder<>(&call->getFunction()->front().front())
                             .CreateAlloca(llvm::ArrayType::get(word, std::max(count, 1U)));
    for (unsigned i = 0; i < count; ++i) {
      llvm::Value* value = call->getArgOperand(i + 1);
      if (!value->getType()->isIntegerTy()) {
        const std::uint64_t bits = module.getDataLayout().getTypeSizeInBits(value->getType());
        value = builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits));
      }
      builder.CreateStore(builder.CreateSExtOrTrunc(value, word), builder.CreateConstGEP1_32(word, words, i));
    }
    const llvm::FunctionCallee print = module.getOrInsertFunction(
        "__sheaf_print", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy(), builder.getInt32Ty());
    replace(*call, builder.CreateCall(print, {call->getArgOperand(0), words, builder.getInt32(count)}));
  }
  if (calls.empty()) return;
  link_device_library(device);
  flatten(module, device.optimizer);
}

std::string objection_to_type(const llvm::Type* type) {
  if (type->isBFloatTy()) return "it computes in __bf16";
  if (type->isIntegerTy() && (is_odd_integer(type) || type->getIntegerBitWidth() > 64)) {
    return "it computes in integers of " + std::to_string(type->getIntegerBitWidth()) + " bits";
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector && !llvm::is_contained({2U, 3U, 4U, 8U, 16U}, vector->getNumElements())) {
    return "it has a vector of " + std::to_string(vector->getNumElements()) + " elements";
  }
  return vector ? objection_to_type(vector->getElementType()) : "";
}

void refuse_what_spirv_lacks(DeviceModule& device) {
  llvm::SmallPtrSet<const llvm::Function*, 8> recursive;
  llvm::CallGraph calls(*device.module);
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle()) continue;
    for (const llvm::CallGraphNode* node : *cycle) recursive.insert(node->getFunction());
  }
  const auto objection = [&](const llvm::Instruction& instruction) -> std::string {
    const llvm::Function& function = *instruction.getFunction();
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && recursive.contains(&function) && recursive.contains(call->getCalledFunction()))
      return "it is recursive";
    const auto is_table = [](const llvm::Value* each) {
      return is_pointer_table(each->stripInBoundsConstantOffsets());
    };
    if (llvm::any_of(instruction.operands(), is_table))
      return "it reads a constant with addresses in it that is large, packed, or used by a SYCL_EXTERNAL function";
    if (!function.hasFnAttribute(kernel_attribute) && !recursive.contains(&function) &&
        needs_frame(instruction, device)) {
      return "it uses local memory, a device_global, assert or printf in a SYCL_EXTERNAL function";
    }
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && !variable->isStaticAlloca()) return "it has an array of variable length";
    if (call && llvm::is_contained({llvm::Intrinsic::readcyclecounter, llvm::Intrinsic::readsteadycounter},
                                   call->getIntrinsicID())) {
      return "it reads a clock";
    }
    if (instruction.isAtomic() && instruction.getAccessType() &&
        instruction.getDataLayout().getTypeSizeInBits(instruction.getAccessType()) < 32) {
      return "it has an atomic operation on fewer than 32 bits";
    }
    return objection_to_type(instruction.getType());
  };
  const auto supplies = [&](const llvm::Function& function) {
    const llvm::StringRef name = function.getName();
    return function.hasFnAttribute(spirv_builtin_attribute) || name.starts_with("sheaf.") ||
           (name.starts_with("_Z") && device.library->getFunction(name));
  };
  // A driver's limits are its own, and are checked at a launch.
  refuse_illegal_roots(device, {objection, supplies, UINT32_MAX, UINT32_MAX, false});
}

void simplify(DeviceModule& device) {
  llvm::Module& module = *device.module;
  fold_math(module, device.optimizer);
  bind_math(module, device.target.math);
  lower_printf(device);
  inline_frame_users(device);
  apply_scopes(module, {"singlethread", "subgroup", "workgroup", "device", ""});
  device.optimizer.run(
      "function(lower-constant-intrinsics,loop(loop-rotate,loop-unroll-full),sccp,scalarizer<load-store>,sroa,early-"
      "cse<memssa>,"
      "instcombine<no-verify-fixpoint>,simplifycfg)",
      module);
  copy_pointer_tables(module);
  bind_math(module, device.target.math);
  for (llvm::Function& function : module) {
    use_plain_operations(function);
    widen_odd_integers(function);
  }
  device.optimizer.run("function(instsimplify,adce),globaldce", module);
}

// The first operand of a barrier or a group operation is its scope.
bool uses_sub_groups(llvm::Module& module) {
  constexpr unsigned sub_group_scope = 3;
  return llvm::any_of(module, [](llvm::Function& function) {
    const llvm::StringRef name = function.getName();
    return (name.contains("__spirv_Group") || name.contains("__spirv_ControlBarrier")) &&
           llvm::any_of(calls_of(&function), [](const llvm::CallInst* call) {
             return llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->equalsInt(sub_group_scope);
           });
  });
}

// Attributes only tell the optimiser more, and the back end would turn some into decorations that drivers reject.
void use_spirv_conventions(llvm::Function& function) {
  if (function.isIntrinsic() || function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) return;
  function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function.setAttributes({});
  for (llvm::CallInst* call : calls_of(&function)) {
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    call->setAttributes({});
  }
}

// `roots` are one kernel, or all the functions that the job exports.
void compile(llvm::ArrayRef<const Root*> roots, DeviceModule& device) {
  llvm::TargetMachine* machine = &device.target.machine;
  llvm::LLVMContext& context = device.module->getContext();
  llvm::Module module("sheaf", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");
  copy_with_generic_pointers(llvm::map_to_vector(roots, [&](const Root* root) { return device.function_of(*root); }),
                             module);

  Code code;
  for (const llvm::Function& function : module) {
    const bool is_imported = function.isDeclaration() && llvm::is_contained(device.result.imports, function.getName());
    if (is_imported) code.imports.push_back(function.getName().str());
  }
  // A kernel cannot tell what the functions of other files do.
  const bool may_be_one_row = !code.imports.empty() || uses_sub_groups(module);
  if (may_be_one_row) code.traits |= detail::spirv::uses_sub_groups;
  if (module.getNamedGlobal(detail::spirv::print_slot)) code.traits |= detail::spirv::prints;
  bind_work_item_queries(module, may_be_one_row || !roots[0]->is_kernel);

  if (roots[0]->is_kernel) {
    code.kernels = {roots[0]->symbol};
    llvm::Function& kernel = give_kernel_frame(*module.getFunction(roots[0]->symbol), *roots[0], device);
    mark_closure_pointers(kernel);
    if (!code.imports.empty()) export_sub_group_size(module, roots[0]->sub_group_size);
    if (may_be_one_row) {
      llvm::Constant* size = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), roots[0]->sub_group_size);
      kernel.setMetadata("intel_reqd_sub_group_size", llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(size)));
    }
  }

  llvm::ModulePassManager passes;
  passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::InferAddressSpacesPass(generic_space)));
  llvm::cantFail(device.optimizer.builder().parsePassPipeline(passes, "function(early-cse,adce),globaldce"));
  device.optimizer.run(std::move(passes), module);
  for (llvm::Function& function : module) bind_ordered_access(function);
  device.optimizer.run("function(instsimplify)", module);
  for (llvm::Function& function : module) use_spirv_conventions(function);

  // The back end keeps what it knows of a module in static variables, and gets the next one wrong.
  ChildProcess child(context, [&] { return emit_code(*machine, module, llvm::CodeGenFileType::ObjectFile); });
  if (std::optional<std::string> bytes = child.wait()) {
    code.bytes = std::move(*bytes);
    device.result.codes.push_back(std::move(code));
    return;
  }
  for (const Root* root : roots) {
    device.result.refusals.push_back({root->symbol, "LLVM failed to compile it: " + child.failure(), "", 0, 0});
  }
}

}  // namespace

Lowered lower_to_spirv(const Job& job) {
  set_llvm_option("spirv-ext", "+SPV_EXT_shader_atomic_float_add");
  const std::unique_ptr<llvm::TargetMachine> machine =
      make_target_machine("spirv64v1.4-unknown-unknown", "", "", llvm::CodeGenOptLevel::None);
  SpirvMath math;
  const TargetDescription target{*machine, job.host->getDataLayout(),
                                 std::string_view(sheaf_spirv_library, sheaf_spirv_library_end), math};
  DeviceModule device(job, target);
  simplify(device);
  refuse_what_spirv_lacks(device);
  use_plain_memory(*device.module);

  llvm::SmallVector<const Root*> exports;
  for (const Root& root : job.roots) {
    if (!device.function_of(root)) continue;
    if (root.is_kernel) {
      compile({&root}, device);
    } else {
      exports.push_back(&root);
    }
  }
  if (!exports.empty()) compile(exports, device);
  return std::move(device.result);
}

}  // namespace sheaf::compiler
