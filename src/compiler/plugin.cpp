// The plug-in's entry. Its first pass runs on the module as clang's front end left it, before anything is inlined or
// instrumented. The CPU's span functions are written later, from kernels that LLVM has simplified.
#include "compiler/frontend/attributes/call_locals.hpp"
#include "compiler/frontend/attributes/exchanged_values.hpp"
#include "compiler/frontend/attributes/group_statics.hpp"
#include "compiler/frontend/attributes/requirements.hpp"
#include "compiler/frontend/device_pass/merge.hpp"
#include "compiler/frontend/hip/hip.hpp"
#include "compiler/kernel_records.hpp"
#include "compiler/llvm_version.hpp"
#include "compiler/named_passes.hpp"
#include "compiler/targets/cpu/cpu_compiler.hpp"
#include "compiler/targets/images.hpp"

namespace sheaf::compiler {
namespace {

template <void (*Run)(llvm::Module&)>
void on_host_module(llvm::Module& module, llvm::ModuleAnalysisManager&) {
  Run(module);
}

template <void (*Run)(llvm::Module&, llvm::ArrayRef<KernelRecord>)>
void on_records(llvm::Module& module, llvm::ModuleAnalysisManager&) {
  Run(module, find_kernels(module));
}

// Clang runs one pipeline at a time.
GpuImages gpu_images;

void start_images(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels) { gpu_images.start(module, kernels); }

const NamedPass finish_images("finish-gpu-images", [](llvm::Module& module, llvm::ModuleAnalysisManager&) {
  gpu_images.finish();
  verify_after("finish-gpu-images", module);
});

// GPU images are made from the kernels as written, so these come before the CPU's passes.
const NamedPass frontend_passes[] = {
    {"group-statics", on_host_module<place_group_statics>},
    {"device-pass-merge", on_host_module<device_pass::merge>},
    {"hip-merge", on_host_module<hip::merge_device_code>},
    {"call-locals", on_host_module<separate_call_locals>},
    {"exchanged-values", on_host_module<loosen_exchanged_values>},
    {"requirements", on_records<record_requirements>},
    {"mark-asserts", on_records<mark_asserting_kernels>},
    {"gpu-images", on_records<start_images>},
    {"host-bodies", on_host_module<device_pass::restore_host_bodies>},
    {"hip-remove-gpu-code", on_host_module<hip::remove_gpu_only_code>},
};

// The driver asks for source lines even without -g. Then the code generator's usual way of tracking variables finds
// none, and takes a seventh of the time of large kernels to do so.
void skip_variable_tracking(const llvm::Module& module) {
  if (module.debug_compile_units().empty()) set_llvm_option("experimental-debug-variable-locations", "false");
}

void suit_llvm_to_kernels() {
  // Vector code has thousands of blocks, and below this many CodeGenPrepare starts a function again after each change.
  set_llvm_option("cgpp-huge-func", "200");
  // A kernel's arrays are all captured pointers, so a loop over a dozen needs a test of each pair. Its cost is weighed.
  set_llvm_option("vectorize-memory-check-threshold", "512");
}

class CompileKernels : public llvm::PassInfoMixin<CompileKernels> {
 public:
  explicit CompileKernels(llvm::OptimizationLevel level) : level_(level) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    for (const NamedPass& pass : frontend_passes) {
      pass.run(module, analyses);
      verify_after(pass.suffix, module);
    }
    const llvm::SmallVector<KernelRecord> kernels = find_kernels(module);

    // Then the CPU's passes, which may rewrite them.
    cpu::prepare_kernels(module, kernels, level_, analyses);

    drop_annotations(module);
    skip_variable_tracking(module);
    if (!kernels.empty()) suit_llvm_to_kernels();
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }

 private:
  llvm::OptimizationLevel level_;
};

void register_passes(llvm::PassBuilder& builder) {
  register_named_passes(builder, frontend_passes);
  register_named_passes(builder, finish_images);
  register_gpu_passes(builder);
  at_pipeline_start(builder, [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
    passes.addPass(CompileKernels(level));
  });
  before_vectorizers(builder, [](llvm::ModulePassManager& passes) { passes.addPass(cpu::WriteSpans()); });
  before_sanitizers(builder, [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
    passes.addPass(cpu::FinishKernels(level));
    passes.addPass(NamedPass(finish_images));
  });
  register_named_passes(builder, cpu::named_passes());
}

}  // namespace
}  // namespace sheaf::compiler

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sheaf", SHEAF_VERSION, sheaf::compiler::register_passes};
}
