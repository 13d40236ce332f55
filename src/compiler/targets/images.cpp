#include "compiler/targets/images.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include <list>

#include <sheaf/detail/builtins.hpp>

#include "abi/code_note.hpp"
#include "abi/targets.hpp"
#include "compiler/builtin_names.hpp"
#include "compiler/callers.hpp"
#include "compiler/lowering/diagnostics.hpp"
#include "compiler/lowering/isolation.hpp"
#include "compiler/lowering/options.hpp"
#include "compiler/lowering/reach.hpp"
#include "compiler/named_passes.hpp"
#include "compiler/table_builder.hpp"
#include "compiler/targets/amdgcn/amdgcn.hpp"
#include "compiler/targets/ptx/ptx.hpp"
#include "compiler/targets/spirv/spirv.hpp"

namespace sheaf::compiler {
namespace {

// A target that finds slots by position comes first, so that its order is the image's.
constexpr const GpuTarget* gpu_targets[] = {&spirv_target, &ptx_target, &amdgcn_target};

// The host's linker joins a caller's image to the callee's through a symbol of this name.
constexpr llvm::StringLiteral export_prefix = "__sheaf_export.";

struct Outcome {
  const GpuTarget* target;
  Lowered lowered;
};

// A job's lowerings for all targets, which run from here on.
class Lowerings {
 public:
  explicit Lowerings(const Job& job) {
    for (const GpuTarget* target : gpu_targets) {
      const auto names_it = [&](const std::string& name) {
        return detail::target_named(name) == &detail::target_of(target->format);
      };
      const bool is_required = llvm::any_of(options::targets, names_it);
      if (!options::targets.empty() && !is_required) continue;
      std::vector<std::string> architectures{""};
      if (target->architectures) architectures = target->architectures(job, is_required);
      for (std::string& architecture : architectures) {
        Job own = job;
        own.architecture = std::move(architecture);
        targets_.push_back(target);
        running_.emplace_back(*target, own);
      }
    }
  }

  std::vector<Outcome> finish() {
    std::vector<Outcome> outcomes;
    for (auto [target, lowering] : llvm::zip_equal(targets_, running_)) outcomes.push_back({target, lowering.finish()});
    return outcomes;
  }

 private:
  std::vector<const GpuTarget*> targets_;
  std::list<IsolatedLowering> running_;
};

// Builds the constants of <sheaf/detail/kernel_abi.hpp>.
class ImageBuilder : TableBuilder {
 public:
  explicit ImageBuilder(const Job& job) : TableBuilder(*job.host, "sheaf.image", Access::read_only), job_(job) {}

  llvm::GlobalVariable* build(llvm::ArrayRef<Outcome> outcomes) {
    llvm::SmallVector<llvm::Constant*> codes;
    llvm::SetVector<llvm::StringRef> variables;
    llvm::SetVector<llvm::StringRef> imports;
    for (const auto& [target, lowered] : outcomes) {
      for (const Code& each : lowered.codes) add_code(target->format, each, codes);
      variables.insert_range(lowered.variables);
      imports.insert_range(lowered.imports);
    }
    return global(llvm::ConstantStruct::getAnon({
        number(32, detail::abi_version),
        number(32, codes.size()),
        array(codes),
        number(64, variables.size()),
        array(llvm::map_to_vector(variables, [&](llvm::StringRef name) { return variable(name); })),
        number(64, imports.size()),
        import_list(imports),
    }));
  }

 private:
  void add_code(detail::image_format format, const Code& code, llvm::SmallVectorImpl<llvm::Constant*>& codes) {
    llvm::Constant* bytes =
        global(llvm::ConstantDataArray::getString(module().getContext(), code.bytes, /*AddNull=*/false));
    llvm::Constant* architecture = text(code.architecture);
    llvm::Constant* imports = import_list(code.imports);
    const auto add_entry = [&](llvm::StringRef kernel) {
      codes.push_back(llvm::ConstantStruct::getAnon(
          {number(32, static_cast<unsigned>(format)), number(32, code.traits), bytes, number(64, code.bytes.size()),
           text(kernel), architecture, number(32, code.least_driver), number(32, code.imports.size()), imports}));
    };
    if (code.kernels.empty()) add_entry("");
    for (const std::string& kernel : code.kernels) add_entry(kernel);
  }

  template <class Names>
  llvm::Constant* import_list(const Names& names) {
    return array(llvm::map_to_vector(names, [&](llvm::StringRef name) { return imported(name); }));
  }

  llvm::Constant* variable(llvm::StringRef name) {
    llvm::GlobalVariable* host = module().getNamedGlobal(name);
    const std::uint64_t size = module().getDataLayout().getTypeAllocSize(host->getValueType());
    return llvm::ConstantStruct::getAnon({host, number(64, size), text(job_.slot_of(name))});
  }

  // The reference is weak, as the function's file may have been compiled for the CPU alone.
  llvm::Constant* imported(llvm::StringRef function) {
    const std::string symbol = (export_prefix + function).str();
    llvm::GlobalValue* image = module().getNamedValue(symbol);
    if (!image) {
      image = new llvm::GlobalVariable(module(), llvm::Type::getInt8Ty(module().getContext()), /*isConstant=*/true,
                                       llvm::GlobalValue::ExternalWeakLinkage, nullptr, symbol);
    }
    return llvm::ConstantStruct::getAnon({text(function), image});
  }

  const Job& job_;
};

llvm::StringMap<Objections> objections_by_root(llvm::ArrayRef<Outcome> outcomes) {
  llvm::StringMap<Objections> objections;
  for (const auto& [target, lowered] : outcomes) {
    for (const Refusal& refusal : lowered.refusals) objections[refusal.symbol].add(target->name(), refusal);
  }
  return objections;
}

// A pass that fails the verifier must not go by as a kernel that a target cannot run.
bool is_error(const Objections& objections) {
  return !options::targets.empty() || (verifies_passes && objections.text().find("LLVM failed") != std::string::npos);
}

// The letters and digits of the kernel's name, mangled as no function's name is. Profilers demangle it.
std::string unique_entry(llvm::StringRef name, llvm::StringMap<unsigned>& taken) {
  constexpr std::size_t longest = 200;
  std::string words;
  for (const char c : name.take_back(longest)) {
    if (words.empty() ? llvm::isAlpha(c) : llvm::isAlnum(c)) {
      words += c;
    } else if (!words.empty() && words.back() != '_') {
      words += '_';
    }
  }
  words = words.empty() ? "kernel" : llvm::StringRef(words).rtrim('_').str();
  if (const unsigned earlier = taken[words]++) words += "__" + std::to_string(earlier);
  return "_Z" + std::to_string(words.size()) + words;
}

// As assembly, since a sanitizer would pad a variable.
void note_architectures(llvm::Module& module, llvm::ArrayRef<Outcome> outcomes) {
  using namespace detail::code_note;
  for (const auto& [target, lowered] : outcomes) {
    if (detail::target_of(target->format).architecture_option.empty() || lowered.codes.empty()) continue;
    const std::string& name = lowered.codes.front().architecture;
    module.appendModuleInlineAsm(llvm::formatv(R"(.pushsection .note.sheaf,"a",%note; .balign 4; .long {0}, {1}, {2}; )"
                                               R"(.asciz "{3}"; .balign 4; .ascii "{4}"; .balign 4; .popsection)",
                                               owner.size() + 1, name.size(), architecture_type, owner, name)
                                     .str());
  }
}

// An external table, which keeps LLVM from changing or dropping the records, and the variables that images may name.
llvm::GlobalVariable* hold_for_images(const Job& job, llvm::ArrayRef<KernelRecord> kernels) {
  const auto array_of = [&](llvm::ArrayRef<llvm::Constant*> values) {
    return llvm::ConstantArray::get(llvm::ArrayType::get(values[0]->getType(), values.size()), values);
  };
  llvm::SmallVector<llvm::Constant*> held, roots;
  for (const KernelRecord& kernel : kernels) {
    held.push_back(&kernel.variable());
    roots.push_back(kernel.item());
  }
  llvm::Constant* all_roots = array_of(roots);
  for (llvm::Constant* reached : reached_from(*all_roots)) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(reached);
    const bool is_literal = variable && variable->isConstant() && variable->hasPrivateLinkage();
    if (variable && !is_literal && !variable->isThreadLocal()) held.push_back(variable);
  }
  all_roots->destroyConstant();
  llvm::Constant* table = array_of(held);
  return new llvm::GlobalVariable(*job.host, table->getType(), /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
                                  table, "sheaf.images.pending");
}

// A diagnostic is about a function, and LLVM may have dropped the root's.
void report_late(const Objections& objections, Root root, llvm::DISubprogram* place, llvm::Module& module) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false);
  root.function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, root.symbol, module);
  root.function->setSubprogram(place);
  llvm::BasicBlock::Create(module.getContext(), "", root.function);
  objections.report(root, is_error(objections));
  root.function->eraseFromParent();
}

// These get an image of their own, so that linking to them does not drag this file's kernels along.
void embed_exports(Job job) {
  for (llvm::Function& function : *job.host) {
    const bool is_exported = !function.isDeclarationForLinker() && !function.isDiscardableIfUnused();
    if (!is_exported || !job.externals.contains(&function)) continue;
    job.roots.push_back({&function, function.getName().str(), llvm::demangle(function.getName())});
    if (function.hasFnAttribute(hip_device_attribute)) job.roots.back().sub_group_size = detail::sub_group_size;
  }
  if (job.roots.empty()) return;
  job.slot_prefix += llvm::utohexstr(llvm::xxh3_64bits(job.roots[0].symbol)) + "_";
  const std::vector<Outcome> outcomes = Lowerings(job).finish();
  if (outcomes.empty()) return;

  llvm::GlobalVariable* image = ImageBuilder(job).build(outcomes);
  llvm::StringMap<Objections> objections = objections_by_root(outcomes);
  for (const Root& root : job.roots) {
    auto* alias = llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage, export_prefix + root.symbol, image);
    alias->setVisibility(root.function->getVisibility());
    objections[root.symbol].report(root, is_error(objections[root.symbol]));
  }
}

}  // namespace

std::string plain_symbol(llvm::StringRef name) {
  std::string symbol = name.str();
  for (char& c : symbol) {
    if (!llvm::isAlnum(c) && c != '_') c = '$';
  }
  return symbol;
}

std::string Job::slot_of(llvm::StringRef variable) const { return slot_prefix + plain_symbol(variable); }

struct GpuImages::Pending {
  Job job;  // Its roots' functions may have gone.
  llvm::SmallVector<KernelRecord> kernels;
  llvm::SmallVector<llvm::DISubprogram*> places;
  Lowerings lowerings;
  llvm::GlobalVariable* table;
};

GpuImages::GpuImages() = default;
GpuImages::~GpuImages() = default;

void GpuImages::start(llvm::Module& module, llvm::ArrayRef<KernelRecord> records) {
  for (const std::string& name : options::targets) {
    if (detail::target_named(name)) continue;
    const auto names =
        llvm::map_range(detail::targets, [](const detail::TargetInfo& each) { return llvm::StringRef(each.name); });
    module.getContext().emitError("sheaf: '" + name + "' is not a target; the choices are " + llvm::join(names, ", "));
    return;
  }
  Job job{&module, {}, {}, {}, slot_prefix.str()};
  job.group_locals.insert_range(annotated_variables(module, group_local_annotation));
  job.externals.insert_range(annotated_values(module, external_annotation));
  const Job exports = job;
  llvm::SmallVector<KernelRecord> kernels;
  llvm::SmallVector<llvm::DISubprogram*> places;
  llvm::StringMap<unsigned> taken;
  for (const KernelRecord& kernel : records) {
    if (!kernel.item()) continue;
    kernels.push_back(kernel);
    places.push_back(kernel.item()->getSubprogram());
    job.roots.push_back({kernel.item(), unique_entry(kernel.name(), taken), kernel.name().str(), true,
                         kernel.closure_size(), kernel.closure_alignment(), kernel.sub_group_size()});
  }
  if (!kernels.empty())
    pending_.reset(new Pending{job, kernels, places, Lowerings(job), hold_for_images(job, kernels)});
  embed_exports(exports);
}

void GpuImages::finish() {
  const std::unique_ptr<Pending> pending = std::move(pending_);
  if (!pending) return;
  const Job& job = pending->job;
  pending->table->eraseFromParent();
  const std::vector<Outcome> outcomes = pending->lowerings.finish();
  if (outcomes.empty()) return;

  llvm::GlobalVariable* image = ImageBuilder(job).build(outcomes);
  llvm::StringMap<Objections> objections = objections_by_root(outcomes);
  note_architectures(*job.host, outcomes);
  llvm::StringSet<> asserting;
  for (const Outcome& outcome : outcomes) asserting.insert_range(outcome.lowered.asserting);

  for (auto [kernel, root, place] : llvm::zip_equal(pending->kernels, job.roots, pending->places)) {
    kernel.set_image(image);
    kernel.set_entry(root.symbol);
    if (asserting.contains(root.symbol)) kernel.add_flags(detail::kernel_record::may_assert);
    const Objections& against = objections[root.symbol];
    for (const Outcome& outcome : outcomes) {
      if (!against.come_from(outcome.target->name())) kernel.add_format(outcome.target->format);
    }
    if (against.empty()) continue;
    kernel.set_unsupported(against.text());
    report_late(against, root, place, *job.host);
  }
}

void register_gpu_passes(llvm::PassBuilder& builder) {
  for (const GpuTarget* target : gpu_targets) register_device_passes(builder, *target);
}

void mark_asserting_kernels(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels) {
  const llvm::Function* fail = module.getFunction("__assert_fail");
  if (!fail) return;
  FunctionSet asserting = callers_of(*fail);
  add_all_callers(asserting);
  for (const KernelRecord& kernel : kernels) {
    if (asserting.contains(kernel.item())) kernel.add_flags(detail::kernel_record::may_assert);
  }
}

}  // namespace sheaf::compiler
