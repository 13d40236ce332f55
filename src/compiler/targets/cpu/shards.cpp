// Spreads the making of machine code for a large file's kernels over the cores.
//
// Each shard of the functions becomes an object in a process of its own, and comes back as the module's assembly.
// There its functions are local symbols, as they would have been. The shards depend on the module alone, so the output
// is the same on every machine.
#include <llvm/Support/Threading.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <deque>

#include "compiler/llvm_version.hpp"
#include "compiler/lowering/child_process.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

cl::opt<unsigned> most_shards("sheaf-shards", cl::init(1),
                              cl::desc("How many processes may make a file's machine code"));
// Half a second's work.
cl::opt<unsigned> least_shard_size("sheaf-shard-size", cl::init(10'000), cl::desc("The least instructions in a shard"));

struct Shard {
  SetVector<Function*> functions;
  std::size_t size = 0;
};

bool has_plain_code(const Module& module) {
  const Triple& triple = module.getTargetTriple();
  return triple.getArch() == Triple::x86_64 && triple.isOSBinFormatELF() && module.debug_compile_units().empty() &&
         module.getCodeModel().value_or(CodeModel::Small) == CodeModel::Small;
}

// Whether its object would hold nothing but its code, its constants and how to unwind it.
bool can_move(Function& function) {
  if (!function.hasLocalLinkage() || function.hasComdat() || function.hasSection() || function.hasPersonalityFn()) {
    return false;
  }
  return none_of(function, [](const BasicBlock& block) { return block.hasAddressTaken(); }) &&
         none_of(all<CallBase>(function), [](const CallBase* call) { return call->isInlineAsm(); });
}

// The largest first, each to the shard that has least.
std::vector<Shard> deal_out(Module& module, function_ref<bool(Function&)> is_chosen) {
  SmallVector<std::pair<Function*, std::size_t>> sizes;
  std::size_t total = 0;
  for (Function& function : module) {
    if (is_chosen(function) && can_move(function)) {
      total += sizes.emplace_back(&function, function.getInstructionCount()).second;
    }
  }
  std::vector<Shard> shards(std::min<std::size_t>({most_shards, sizes.size(), total / least_shard_size}));
  if (shards.size() < 2) return {};
  llvm::sort(sizes, [](const auto& one, const auto& other) { return one.second > other.second; });
  for (const auto& [function, size] : sizes) {
    Shard& least = *std::ranges::min_element(shards, {}, &Shard::size);
    least.functions.insert(function);
    least.size += size;
  }
  return shards;
}

// The shard is to find what it uses by name, which LLVM is not to drop, merge or hide.
void keep_symbols(Module& module, ArrayRef<Shard> shards) {
  SetVector<Constant*> used;
  const auto add_operands = [&](User& user) {
    for (Value* operand : user.operands()) {
      if (isa<Constant>(operand) && !isa<ConstantData>(operand)) used.insert(cast<Constant>(operand));
    }
  };
  for (const Shard& shard : shards) {
    used.insert_range(shard.functions);
    for (Function* function : shard.functions) for_each(instructions(*function), add_operands);
  }
  SmallVector<GlobalValue*> symbols;
  for (unsigned i = 0; i < used.size(); ++i) {
    auto* symbol = dyn_cast<GlobalValue>(used[i]);
    if (symbol == nullptr) add_operands(*used[i]);
    if (symbol == nullptr || symbol->getName().starts_with("llvm.")) continue;
    if (symbol->hasLocalLinkage()) {
      if (symbol->hasPrivateLinkage() || !symbol->hasName()) symbol->setName("sheaf." + symbol->getName());
      symbol->setLinkage(GlobalValue::InternalLinkage);
      symbol->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    }
    symbols.push_back(symbol);
  }
  appendToCompilerUsed(module, symbols);
}

std::string generate(const Module& whole, const Shard& shard, std::size_t number, OptimizationLevel level) {
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> module =
      CloneModule(whole, copies, [&](const GlobalValue* each) { return is_contained(shard.functions, each); });
  module->setModuleInlineAsm("");
  const std::unique_ptr<TargetMachine> machine = make_target_machine(
      whole.getTargetTriple().str(), "x86-64", "", *CodeGenOpt::getLevel(static_cast<int>(level.getSpeedupLevel())),
      whole.getPICLevel() == PICLevel::NotPIC ? Reloc::Static : Reloc::PIC_);
  machine->Options.FunctionSections = true;
  return as_assembly(emit_code(*machine, *module, CodeGenFileType::ObjectFile), "sheaf" + std::to_string(number));
}

void take_code(Module& module, const Shard& shard, const std::string& assembly) {
  module.appendModuleInlineAsm(assembly);
  for (Function* function : shard.functions) {
    function->deleteBody();
    function->setDSOLocal(true);
  }
}

}  // namespace

void generate_in_shards(Module& module, function_ref<bool(Function&)> is_chosen, OptimizationLevel level) {
  if (most_shards < 2 || level == OptimizationLevel::O0 || !has_plain_code(module)) return;
  const std::vector<Shard> shards = deal_out(module, is_chosen);
  if (shards.empty()) return;
  keep_symbols(module, shards);

  std::deque<ChildProcess> running;
  std::vector<std::optional<std::string>> results;
  const unsigned cores = hardware_concurrency().compute_thread_count();
  for (std::size_t number = 0; number < shards.size(); ++number) {
    if (number >= cores) results.push_back(running[number - cores].wait());
    running.emplace_back(module.getContext(), [&] { return generate(module, shards[number], number, level); });
  }
  while (results.size() < shards.size()) results.push_back(running[results.size()].wait());
  // One that has failed stays in the module, for clang to say why.
  for (const auto [shard, assembly] : zip(shards, results)) {
    if (assembly) take_code(module, shard, *assembly);
  }
}

}  // namespace sheaf::compiler::cpu
