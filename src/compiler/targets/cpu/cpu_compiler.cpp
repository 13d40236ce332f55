// Takes each kernel through the passes of passes.hpp, and says in a remark what became of it.
#include "compiler/targets/cpu/cpu_compiler.hpp"

#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/IR/DiagnosticInfo.h>

#include "compiler/source_places.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// The outermost function of the user's own that is inlined in `item`.
const DISubprogram* users_function(Function& item) {
  for (Instruction& instruction : instructions(item)) {
    const DISubprogram* outermost = nullptr;
    for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
      const DISubprogram* function = place->getScope()->getSubprogram();
      if (!is_sheafs_header(place->getFilename()) && function->getScopeLine() != 0) outermost = function;
    }
    if (outermost != nullptr) return outermost;
  }
  return item.getSubprogram();
}

void remark(const KernelRecord& record, const DISubprogram* place, const Function& body, const Twine& outcome) {
  if (body.isDeclaration()) return;
  body.getContext().diagnose(OptimizationRemark("sheaf", "CpuKernel", place, &body.getEntryBlock())
                             << ("kernel '" + record.name() + "' " + outcome).str());
}

std::string refused(const KernelRecord& record, const Twine& why) {
  return ((record.span() != nullptr ? "runs as a plain loop: " : "runs on fibers: ") + why).str();
}

bool is_sanitized(const Function& function) {
  return function.hasFnAttribute(Attribute::SanitizeAddress) || function.hasFnAttribute(Attribute::SanitizeThread) ||
         function.hasFnAttribute(Attribute::SanitizeMemory) || function.hasFnAttribute(Attribute::SanitizeHWAddress);
}

// Finds the regions in which work-items depend on each other, and says why the kernel cannot be cut, if so.
Fallback classify_regions(Kernel& kernel) {
  for (Region& region : kernel.regions) {
    region.lockstep = any_of(instructions(*region.function), is_sub_group_operation);
    region.waits = !find_waits(*region.function).empty();
    if (region.waits && !kernel.in_step) return "a loop in it may wait for a work-item that is at another barrier";
    for (CallBase* call : all<CallBase>(*region.function)) {
      if (!may_poll(*call)) continue;
      if (!kernel.free) return quoted(*call->getCalledFunction()) + " synchronises and cannot be inlined";
      region.waits = true;
    }
  }
  return {};
}

// Says why some region has no vector form, if one has none.
Fallback prepare_regions(Kernel& kernel, const Passes& passes) {
  if (kernel.sanitized) return "a sanitizer cannot check vector code";
  if (targets_of(*kernel.item).empty()) return "vector code needs AVX2";
  Fallback why;
  for (Region& region : kernel.regions) {
    Fallback fallback = prepare_lanes(kernel, region, passes);
    if (fallback && (!why || !region.has_one_worker)) why = std::move(fallback);
    if (region.lanes != nullptr) verify_after("cpu-prepare-lanes", *region.lanes);
  }
  return why;
}

std::string describe(const Kernel& kernel, const Fallback& scalar) {
  const std::size_t loops = kernel.regions.size();
  const auto vectors = count_if(kernel.regions, [](const Region& region) { return region.lanes != nullptr; });
  const auto fibers = count_if(kernel.regions, [](const Region& region) { return region.on_fiber && !region.lanes; });
  std::string outcome = "runs as " + std::to_string(loops) + (loops == 1 ? " loop" : " loops") + " over work-items, ";
  if (!kernel.in_step) outcome += "which may wait at different barriers, ";
  if (fibers != 0) outcome += std::to_string(fibers) + " on fibers, ";
  return outcome + (scalar ? std::to_string(vectors) + " vectorised: " + *scalar : "vectorised");
}

// Returns what the remark is to say.
std::string compile(Kernel& kernel, Function& copy, const KernelRecord& record, const Passes& passes) {
  if (const Fallback why = flatten(copy, kernel, passes)) return refused(record, *why);
  verify_after("cpu-flatten", *kernel.item);
  const bool waits = may_wait(*kernel.item);
  choose_row_axis(kernel, !waits && !kernel.lockstep, passes);
  verify_after("cpu-row-axis", *kernel.item);
  mark_atomics(kernel);
  verify_after("cpu-atomics", *kernel.item);
  if (!waits) isolate_lockstep(kernel, passes);
  verify_after("cpu-isolate-lockstep", *kernel.item);
  isolate_waits(kernel, passes);
  verify_after("cpu-isolate-waits", *kernel.item);
  if (const Fallback why = cut_barriers(kernel, passes)) return refused(record, *why);
  if (const Fallback why = classify_regions(kernel)) return refused(record, *why);
  for (Region& region : kernel.regions) {
    verify_after("cpu-cut-barriers", *region.function);
    if (!kernel.free) find_idle_items(region);
    if (region.is_busy != nullptr) verify_after("cpu-idle-items", *region.is_busy);
    if (kernel.free || !(region.lockstep || region.waits)) continue;
    if (region.waits) region.never_waits = test_ticket_steps(*region.function);
    region.on_fiber = outline_for_fibers(kernel, region, passes);
    verify_after("cpu-fiber-regions", *region.on_fiber);
  }
  const Fallback scalar = prepare_regions(kernel, passes);
  if (kernel.free && kernel.regions[0].waits) lower_for_fibers(*kernel.regions[0].function);
  record.set_span(build_span(kernel, passes));
  record.add_flags(detail::kernel_record::publishes_ids);
  const bool region_waits = any_of(kernel.regions, [](const Region& region) { return region.waits; });
  record.set_flag(detail::kernel_record::never_waits, !waits && !region_waits);
  return describe(kernel, scalar);
}

// The runtime calls only the span, and LLVM would take as long over the others as over a version.
void drop_fallbacks(const KernelRecord& record, Function* given, const Passes& passes) {
  Function* item = record.item();
  if (!keeps_items) record.clear_item();
  for (Function* unused : {item, given}) {
    if (unused == nullptr) continue;
    unused->removeDeadConstantUsers();
    if (unused->isDefTriviallyDead()) passes.erase(*unused);
  }
}

void leave_to_fibers(const KernelRecord& record, Function& copy) {
  const auto is_marker = [](const Instruction& each) { return marker_of(each).has_value(); };
  for (Function* function : reachable_functions(copy)) {
    if (function == &copy || any_of(instructions(*function), is_marker)) lower_for_fibers(*function);
  }
  record.set_item(&copy);
}

void write_span(const KernelRecord& record, Function* copy, const Passes& passes) {
  Function* given = record.span();
  if (copy != nullptr) {
    Kernel kernel;
    kernel.free = given != nullptr;
    kernel.sub_group_size = record.sub_group_size();
    kernel.sanitized = is_sanitized(*copy);
    const DISubprogram* place = users_function(*copy);
    Function* flat = internal_copy(*copy);
    remark(record, place, *copy, compile(kernel, *flat, record, passes));
    for (const Region& region : kernel.regions) {
      for (Function* part : {region.function, region.lanes, region.is_busy, region.never_waits, region.indices_fit}) {
        if (part != nullptr) passes.erase(*part);
      }
    }
    passes.erase(*kernel.item);
    passes.erase(*flat);
    if (record.span() == nullptr && record.item() == nullptr) return leave_to_fibers(record, *copy);
    passes.erase(*copy);
    if (record.span() != given) return drop_fallbacks(record, given, passes);
  }
  if (given == nullptr || given->isDeclaration()) return;
  record.set_flag(detail::kernel_record::never_waits, !may_wait(*given));
  if (is_sanitized(*given)) return;
  if (Function* span = multiply_span(*given, passes)) record.set_span(span);
}

}  // namespace

void remark_fallback(const KernelRecord& record, const DISubprogram* place, const Twine& why) {
  remark(record, place, *record.item(), refused(record, why));
}

PreservedAnalyses WriteSpans::run(Module& module, ModuleAnalysisManager& analyses) {
  GlobalVariable* table = module.getNamedGlobal(pending_table);
  if (table == nullptr) return PreservedAnalyses::all();
  const SmallVector<Value*> pending(table->getInitializer()->operand_values());
  table->eraseFromParent();
  // Addresses of variables that never escaped are about to be kept in frames. That analysis has to be dropped by name.
  const bool knew_globals = analyses.getCachedResult<GlobalsAA>(module) != nullptr;
  PreservedAnalyses nothing = PreservedAnalyses::none();
  nothing.abandon<GlobalsAA>();
  analyses.invalidate(module, nothing);
  const Passes passes(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
  for (std::size_t i = 0; i < pending.size(); i += 2) {
    auto* copy = dyn_cast<Function>(pending[i + 1]);
    if (copy != nullptr) copy->removeDeadConstantUsers();
    write_span(KernelRecord(*cast<GlobalVariable>(pending[i])), copy, passes);
  }
  module.getNamedGlobal(builtins_table)->eraseFromParent();
  inline_half_conversions(module);
  verify_after("cpu-versions", module);
  analyses.invalidate(module, nothing);
  if (knew_globals) analyses.getResult<GlobalsAA>(module);
  return PreservedAnalyses::none();
}

}  // namespace sheaf::compiler::cpu
