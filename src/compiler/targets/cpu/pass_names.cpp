// The CPU's passes as `opt` runs them alone.
//
// Those that work on one function take each definition of the module: as a kernel's copy up to `flatten`, and after it
// as a work-item function or a region. What they make is left in the module.
#include "compiler/targets/cpu/copy_kernels.hpp"
#include "compiler/targets/cpu/cpu_compiler.hpp"
#include "compiler/targets/cpu/fiber_items.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr Target avx2_target{detail::cpu_level::avx2, false};

Passes passes_of(Module& module, ModuleAnalysisManager& analyses) {
  return Passes(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
}

// A kernel whose only region is `function`.
Kernel kernel_of(Function& function) {
  Kernel kernel;
  kernel.item = &function;
  kernel.lockstep = any_of(instructions(function), is_sub_group_operation);
  if (kernel.lockstep) kernel.frame.block_items = kernel.sub_group_size;
  kernel.regions.push_back({&function, {}});
  kernel.regions[0].lockstep = kernel.lockstep;
  return kernel;
}

template <void (*Run)(Kernel&, const Passes&)>
void on_each_function(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration()) continue;
    Kernel kernel = kernel_of(*function);
    Run(kernel, passes_of(module, analyses));
  }
}

void report(const Kernel& kernel, const Fallback& why) {
  if (why) errs() << kernel.item->getName() << ": " << *why << "\n";
}

void run_prepare(Module& module, ModuleAnalysisManager& analyses) {
  prepare_kernels(module, find_kernels(module), OptimizationLevel::O2, analyses);
}

void run_copy(Module& module, ModuleAnalysisManager& analyses) {
  const Passes passes = passes_of(module, analyses);
  for (const KernelRecord& record : find_kernels(module)) {
    Copier(module, record.sub_group_size(), nullptr, passes).copy_kernel(record);
  }
}

void run_fiber_items(Module& module, ModuleAnalysisManager& /*analyses*/) {
  FiberItems items(module, true, nullptr);
  for (const KernelRecord& record : find_kernels(module)) record.set_item(items.with_steps(*record.item()));
}

void run_lockstep(Kernel& kernel, const Passes& /*passes*/) {
  extend_loops(*kernel.item, provisional_false);
  mark_lockstep(*kernel.item, true);
}

void run_waits(Kernel& kernel, const Passes& /*passes*/) {
  report(kernel, may_wait(*kernel.item) ? "may wait" : "never waits");
}

void run_fiber_steps(Kernel& kernel, const Passes& /*passes*/) { lower_for_fibers(*kernel.item); }

void run_flatten(Kernel& kernel, const Passes& passes) {
  Function& copy = *kernel.item;
  report(kernel, flatten(copy, kernel, passes));
  kernel.item->takeName(&copy);
  passes.erase(copy);
}

void run_split_values(Kernel& kernel, const Passes& passes) { split_values(*kernel.item, passes); }

void run_row_axis(Kernel& kernel, const Passes& passes) { choose_row_axis(kernel, true, passes); }

void run_atomics(Kernel& kernel, const Passes& /*passes*/) {
  mark_atomics(kernel);
  lower_marked_atomics(*kernel.item);
}

void run_cut_barriers(Kernel& kernel, const Passes& passes) {
  kernel.regions.clear();
  report(kernel, cut_barriers(kernel, passes));
  passes.erase(*kernel.item);
}

void run_private_arrays(Kernel& kernel, const Passes& /*passes*/) {
  Instruction* place = split_off_variables(*kernel.item)->getTerminator();
  for (AllocaInst* array : all<AllocaInst>(*kernel.item)) {
    spread_array(*array, kernel.item->getArg(param::block), place, kernel.frame.block_items);
  }
}

void run_idle_items(Kernel& kernel, const Passes& /*passes*/) { find_idle_items(kernel.regions[0]); }

void run_merge_accesses(Kernel& kernel, const Passes& passes) {
  passes.normalize(*kernel.item);
  merge_accesses(kernel, *kernel.item, passes);
}

void run_cubed_roots(Kernel& kernel, const Passes& /*passes*/) { merge_cubed_roots(*kernel.item); }

void run_bound_indices(Kernel& kernel, const Passes& passes) {
  split_off_variables(*kernel.item);
  passes.normalize(*kernel.item);
  bound_indices(kernel, *kernel.item, passes);
}

void run_prepare_lanes(Kernel& kernel, const Passes& passes) {
  report(kernel, prepare_lanes(kernel, kernel.regions[0], passes));
}

void run_vectorize(Kernel& kernel, const Passes& passes) {
  passes.normalize(*kernel.item);
  vectorize(kernel, *kernel.item, avx2_target, avx2_target.lanes(kernel, kernel.regions[0]));
}

void run_fiber_regions(Kernel& kernel, const Passes& passes) { outline_for_fibers(kernel, kernel.regions[0], passes); }

void run_group_loops(Kernel& kernel, const Passes& passes) { build_loops(kernel, nullptr, passes); }

void run_versions(Kernel& kernel, const Passes& passes) { build_span(kernel, passes); }

void run_closure_copies(Kernel& kernel, const Passes& /*passes*/) { read_closure_in_place(*kernel.item); }

void run_equal_choices(Kernel& kernel, const Passes& /*passes*/) { merge_equal_choices(*kernel.item); }

void run_assume_guards(Kernel& kernel, const Passes& passes) {
  passes.normalize(*kernel.item);
  split_off_variables(*kernel.item);
  assume_guards(kernel, *kernel.item, passes);
}

void run_finish_vectors(Kernel& kernel, const Passes& /*passes*/) { finish_vectors(*kernel.item); }

template <class Pass>
void run_step(Module& module, ModuleAnalysisManager& analyses) {
  Pass().run(module, analyses);
}

}  // namespace

ArrayRef<NamedPass> named_passes() {
  static const NamedPass passes[] = {
      {"cpu-prepare-kernels", run_prepare},
      {"cpu-copy-kernels", run_copy},
      {"cpu-lockstep", on_each_function<run_lockstep>},
      {"cpu-waits", on_each_function<run_waits>},
      {"cpu-fiber-steps", on_each_function<run_fiber_steps>},
      {"cpu-fiber-items", run_fiber_items},
      {"cpu-write-spans", run_step<WriteSpans>},
      {"cpu-flatten", on_each_function<run_flatten>},
      {"cpu-closure-copies", on_each_function<run_closure_copies>},
      {"cpu-split-values", on_each_function<run_split_values>},
      {"cpu-equal-choices", on_each_function<run_equal_choices>},
      {"cpu-row-axis", on_each_function<run_row_axis>},
      {"cpu-atomics", on_each_function<run_atomics>},
      {"cpu-isolate-lockstep", on_each_function<isolate_lockstep>},
      {"cpu-isolate-waits", on_each_function<isolate_waits>},
      {"cpu-cut-barriers", on_each_function<run_cut_barriers>},
      {"cpu-private-arrays", on_each_function<run_private_arrays>},
      {"cpu-idle-items", on_each_function<run_idle_items>},
      {"cpu-fiber-regions", on_each_function<run_fiber_regions>},
      {"cpu-cubed-roots", on_each_function<run_cubed_roots>},
      {"cpu-merge-accesses", on_each_function<run_merge_accesses>},
      {"cpu-bound-indices", on_each_function<run_bound_indices>},
      {"cpu-prepare-lanes", on_each_function<run_prepare_lanes>},
      {"cpu-assume-guards", on_each_function<run_assume_guards>},
      {"cpu-vectorize", on_each_function<run_vectorize>},
      {"cpu-group-loops", on_each_function<run_group_loops>},
      {"cpu-versions", on_each_function<run_versions>},
      {"cpu-finish-vectors", on_each_function<run_finish_vectors>},
      {"cpu-finish-kernels", run_step<FinishKernels>},
  };
  return passes;
}

}  // namespace sheaf::compiler::cpu
