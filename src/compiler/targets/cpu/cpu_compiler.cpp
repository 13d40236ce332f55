// Takes each kernel through the passes of passes.hpp, and says in a remark what became of it.
#include "compiler/targets/cpu/cpu_compiler.hpp"

#include <llvm/IR/DiagnosticInfo.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Pairs of a record and its kernel's copy, or null. Being external, it keeps LLVM from changing or dropping them.
constexpr StringLiteral pending_table = "sheaf.cpu.pending";

// The outermost function of the user's own that is inlined in `item`.
const DISubprogram* users_function(Function& item) {
  for (Instruction& instruction : instructions(item)) {
    const DISubprogram* outermost = nullptr;
    for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
      const StringRef file = place->getFilename();
      if (!file.contains("include/sycl/") && !file.contains("include/sheaf/"))
        outermost = place->getScope()->getSubprogram();
    }
    if (outermost != nullptr) return outermost;
  }
  return item.getSubprogram();
}

void remark(const KernelRecord& record, const DISubprogram* place, const Twine& outcome) {
  const Function* item = record.item();
  if (item->isDeclaration()) return;
  item->getContext().diagnose(OptimizationRemark("sheaf", "CpuKernel", place, &item->getEntryBlock())
                              << ("kernel '" + record.name() + "' " + outcome).str());
}

std::string refused(const KernelRecord& record, const Twine& why) {
  return ((record.span() != nullptr ? "runs as a plain loop: " : "runs on fibers: ") + why).str();
}

bool is_sanitized(const Function& function) {
  return function.hasFnAttribute(Attribute::SanitizeAddress) || function.hasFnAttribute(Attribute::SanitizeThread) ||
         function.hasFnAttribute(Attribute::SanitizeMemory) || function.hasFnAttribute(Attribute::SanitizeHWAddress);
}

// Says why some region has no vector form, if one has none.
Fallback prepare_regions(Kernel& kernel, const Passes& passes) {
  if (kernel.sanitized) return "a sanitizer cannot check vector code";
  if (targets_of(*kernel.item).empty()) return "vector code needs AVX2";
  Fallback why;
  for (Region& region : kernel.regions) {
    if (Fallback fallback = prepare_lanes(kernel, region, passes)) why = std::move(fallback);
  }
  return why;
}

// Returns what the remark is to say.
std::string compile(Kernel& kernel, Function& copy, const KernelRecord& record, const Passes& passes) {
  if (const Fallback why = flatten(copy, kernel, passes)) return refused(record, *why);
  mark_atomics(kernel);
  if (const Fallback why = cut_barriers(kernel, passes)) return refused(record, *why);
  for (Region& region : kernel.regions) {
    if (kernel.regions.size() > 1) region.is_busy = find_idle_items(*region.function);
  }
  const Fallback scalar = prepare_regions(kernel, passes);
  if (scalar && kernel.uses_sub_groups) return refused(record, "it has sub-group operations, and " + *scalar);
  record.set_span(build_span(kernel, record, passes));
  record.add_flags(detail::kernel_record::publishes_ids);

  const std::size_t loops = kernel.regions.size();
  const auto vectors = count_if(kernel.regions, [](const Region& region) { return region.lanes != nullptr; });
  std::string outcome = "runs as " + std::to_string(loops) + (loops == 1 ? " loop" : " loops") + " over work-items, ";
  if (!kernel.in_step) outcome += "which may wait at different barriers, ";
  return outcome + (scalar ? std::to_string(vectors) + " vectorised: " + *scalar : "vectorised");
}

void write_span(const KernelRecord& record, Function* copy, const Passes& passes) {
  Function* given = record.span();
  if (copy != nullptr) {
    Kernel kernel;
    kernel.free = given != nullptr;
    kernel.sub_group_size = record.sub_group_size();
    kernel.sanitized = is_sanitized(*copy);
    const DISubprogram* place = users_function(*copy);
    remark(record, place, compile(kernel, *copy, record, passes));
    for (const Region& region : kernel.regions) {
      for (Function* part : {region.function, region.lanes, region.is_busy}) {
        if (part != nullptr) passes.erase(*part);
      }
    }
    passes.erase(*kernel.item);
    passes.erase(*copy);
  }
  if (given == nullptr || given != record.span() || given->isDeclaration() || is_sanitized(*given)) return;
  if (Function* span = multiply_span(*given, passes)) record.set_span(span);
}

}  // namespace

void prepare_kernels(Module& module, ArrayRef<KernelRecord> kernels, OptimizationLevel level) {
  SmallVector<KernelRecord> copied;
  SmallVector<Constant*> pending;
  PointerType* pointer = PointerType::getUnqual(module.getContext());
  for (const KernelRecord& record : kernels) {
    const Function* item = record.item();
    const bool from_item = item != nullptr && !item->isDeclaration() &&
                           (record.span() == nullptr || (record.flags() & detail::kernel_record::one_item) != 0);
    if (level == OptimizationLevel::O0) {
      if (from_item) remark(record, item->getSubprogram(), refused(record, "it is compiled without optimisation"));
    } else if (from_item) {
      copied.push_back(record);
    } else if (record.span() != nullptr) {
      pending.append({&record.variable(), ConstantPointerNull::get(pointer)});
    }
  }
  if (!copied.empty()) mark_reciprocal_roots(module);
  for (const auto [record, copy] : zip(copied, copy_kernels(module, copied)))
    pending.append({&record.variable(), copy});
  if (pending.empty()) return;
  ArrayType* type = ArrayType::get(pointer, pending.size());
  module.getOrInsertGlobal(pending_table, type)->setInitializer(ConstantArray::get(type, pending));
}

PreservedAnalyses WriteSpans::run(Module& module, ModuleAnalysisManager& analyses) {
  GlobalVariable* table = module.getNamedGlobal(pending_table);
  if (table == nullptr) return PreservedAnalyses::all();
  const SmallVector<Value*> pending(table->getInitializer()->operand_values());
  table->eraseFromParent();
  // What is known of the module's variables would not cover the functions that are about to be made.
  analyses.invalidate(module, PreservedAnalyses::none());
  const Passes passes(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
  for (std::size_t i = 0; i < pending.size(); i += 2) {
    auto* copy = dyn_cast<Function>(pending[i + 1]);
    if (copy != nullptr) copy->removeDeadConstantUsers();
    write_span(KernelRecord(*cast<GlobalVariable>(pending[i])), copy, passes);
  }
  return PreservedAnalyses::none();
}

}  // namespace sheaf::compiler::cpu
