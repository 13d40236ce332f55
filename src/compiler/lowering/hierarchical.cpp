// Spreads hierarchical kernels over the work-items of their groups.
//
// The headers write one for the leader alone, with a `__sheaf_each_work_item` for each `parallel_for_work_item`. Here
// those are inlined as regions, and the group's variables that no region writes to become values. The rest go to local
// memory. Until `group_scope` has it the kernel means what it did, so one that cannot be spread is left to its leader.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/builtin_names.hpp"
#include "compiler/callers.hpp"
#include "compiler/kernel_records.hpp"
#include "compiler/lowering/group_scope.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

// Every GPU has at least this much local memory.
constexpr std::uint64_t most_group_variable_bytes = 32 * 1024;
constexpr unsigned most_dimensions = 3;
constexpr llvm::StringLiteral hierarchical_annotation = "sheaf.hierarchical";
// A call of it keeps a variable in memory, and whole.
constexpr llvm::StringLiteral pin_marker = "sheaf.pin";

llvm::SmallVector<llvm::CallInst*> builtin_calls(const llvm::Module& module, Builtin builtin) {
  return calls_of(module.getFunction(symbol_of(builtin)));
}

FunctionSet all_that_reach(const llvm::Module& module, std::initializer_list<Builtin> builtins) {
  FunctionSet functions;
  for (const Builtin builtin : builtins) {
    if (const llvm::Function* function = module.getFunction(symbol_of(builtin))) functions.insert(function);
  }
  add_all_callers(functions);
  return functions;
}

// Those that it calls or names, directly or not, itself included.
llvm::SetVector<llvm::Function*> functions_under(llvm::Function& root) {
  llvm::SetVector<llvm::Function*> functions;
  functions.insert(&root);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (llvm::Instruction& instruction : llvm::instructions(*functions[i])) {
      for (llvm::Value* operand : instruction.operands()) {
        if (auto* function = llvm::dyn_cast<llvm::Function>(operand)) functions.insert(function);
      }
    }
  }
  return functions;
}

// A call would hide where pointers go.
void inline_everything(DeviceModule& device, llvm::ArrayRef<const Root*> kernels, const FunctionSet& marked) {
  for (const Root* root : kernels) {
    const llvm::SetVector<llvm::Function*> reached = functions_under(*device.function_of(*root));
    for (llvm::Function* function : llvm::drop_begin(reached)) {
      if (function->isDeclaration()) continue;
      if (marked.contains(function)) function->removeFnAttr(llvm::Attribute::NoInline);
      if (!function->hasFnAttribute(llvm::Attribute::NoInline)) function->addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  llvm::SmallVector<llvm::Function*> bodies;
  for (llvm::CallInst* call : builtin_calls(*device.module, Builtin::each_work_item)) {
    bodies.push_back(llvm::cast<llvm::Function>(call->getArgOperand(0)));
    bodies.back()->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  flatten(*device.module, device.optimizer);
  for (llvm::Function* body : bodies) body->setLinkage(llvm::GlobalValue::InternalLinkage);
}

llvm::CallInst* call_body(llvm::CallInst& marker, llvm::Value* is_spread) {
  auto* body = llvm::cast<llvm::Function>(marker.getArgOperand(0));
  llvm::CallInst* call = llvm::IRBuilder<>(&marker).CreateCall(body, {marker.getArgOperand(1), is_spread});
  marker.eraseFromParent();
  return call;
}

class HierarchicalKernel {
 public:
  HierarchicalKernel(llvm::Function& kernel, Optimizer& optimizer) : scope_{kernel}, optimizer_(optimizer) {}

  void spread() {
    llvm::Function& kernel = scope_.kernel;
    for (llvm::CallInst* marker : markers(Builtin::each_work_item)) {
      marker->setCannotDuplicate();
      dissolve_short_loops(*llvm::cast<llvm::Function>(marker->getArgOperand(0)));
    }
    dissolve_short_loops(kernel);
    llvm::IRBuilder<> builder(&*kernel.front().getFirstNonPHIOrDbgOrAlloca());
    auto* is_spread = llvm::cast<llvm::Instruction>(builder.CreateFreeze(llvm::PoisonValue::get(builder.getInt1Ty())));
    bool can_spread = true;
    for (llvm::CallInst* marker : markers(Builtin::each_work_item)) can_spread &= inline_region(*marker, is_spread);
    optimizer_.run("sroa<preserve-cfg>", kernel);
    for (llvm::CallInst* pin : calls_of(kernel.getParent()->getFunction(pin_marker))) pin->eraseFromParent();

    can_spread = can_spread && !scope_.borders.empty() && calls_are_plain() && sort_variables();
    llvm::Constant* answer = builder.getInt1(can_spread);
    replace(*is_spread, answer);
    for (llvm::CallInst* marker : markers(Builtin::is_private)) replace(*marker, answer);
    if (can_spread) run_in_all_work_items(scope_);
  }

 private:
  llvm::SmallVector<llvm::CallInst*> markers(Builtin builtin) const {
    llvm::SmallVector<llvm::CallInst*> found = builtin_calls(*scope_.kernel.getParent(), builtin);
    llvm::erase_if(found, [&](llvm::CallInst* each) { return each->getFunction() != &scope_.kernel; });
    return found;
  }

  // The headers loop over dimensions, which keeps each `id` and `range` in memory.
  void dissolve_short_loops(llvm::Function& function) {
    llvm::ScalarEvolution& evolution = optimizer_.analyses().getResult<llvm::ScalarEvolutionAnalysis>(function);
    for (const llvm::Loop* loop : optimizer_.analyses().getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      // At -O1 clang forbids the unrolling of every loop. The count includes the last test.
      const unsigned count = evolution.getSmallConstantMaxTripCount(loop);
      if (count != 0 && count <= most_dimensions + 1) loop->setLoopID(nullptr);
    }
    optimizer_.run("loop(loop-unroll-full),sroa,instsimplify", function);
  }

  static void pin(llvm::Value* address, llvm::Instruction& before) {
    llvm::IRBuilder<> builder(&before);
    llvm::Module& module = *before.getModule();
    builder.CreateCall(module.getOrInsertFunction(pin_marker, builder.getVoidTy(), builder.getPtrTy()), address);
  }

  bool inline_region(llvm::CallInst& marker, llvm::Value* is_spread) {
    llvm::CallInst* call = call_body(marker, is_spread);
    llvm::BasicBlock* before = call->getParent()->splitBasicBlock(call);
    llvm::BasicBlock* start = before->splitBasicBlock(call);
    llvm::BasicBlock* after = start->splitBasicBlock(call->getNextNode());
    after->splitBasicBlock(after->begin());
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info).isSuccess()) return false;

    scope_.borders.emplace_back(before, after);
    llvm::df_iterator_default_set<llvm::BasicBlock*> visited;
    visited.insert(after);
    for (llvm::BasicBlock* block : llvm::depth_first_ext(start, visited)) {
      scope_.regions.insert(block);
      for (llvm::Instruction& each : *block) {
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&each)) pin(store->getPointerOperand(), each);
        if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&each)) pin(fill->getRawDest(), each);
      }
    }
    for (llvm::AllocaInst* variable : info.StaticAllocas) pin(variable, start->front());
    own_variables_.insert_range(info.StaticAllocas);
    return true;
  }

  // Whether the only barriers are those that all work-items will reach, and no marker is out of sight.
  bool calls_are_plain() const {
    const FunctionSet troubled = all_that_reach(*scope_.kernel.getParent(),
                                                {Builtin::group_barrier, Builtin::each_work_item, Builtin::is_private});
    return llvm::all_of(instructions_in<llvm::CallInst>(scope_.kernel), [&](const llvm::CallInst* call) {
      const llvm::Function* callee = call->getCalledFunction();
      if (!callee) return false;
      const std::optional<Builtin> builtin = builtin_named(callee->getName());
      if (builtin == Builtin::is_private) return true;
      if (builtin == Builtin::group_barrier) return scope_.contains(*call);
      const auto is_imported = [](const llvm::Function* each) { return each->hasFnAttribute(imported_attribute); };
      if (scope_.contains(*call) && llvm::any_of(functions_under(*call->getCalledFunction()), is_imported))
        return false;
      return !troubled.contains(callee);
    });
  }

  bool sort_variables() {
    const llvm::DataLayout& layout = scope_.kernel.getDataLayout();
    for (llvm::CallInst* marker : markers(Builtin::is_private)) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(marker->getArgOperand(0)->stripPointerCasts());
      const std::uint64_t size = llvm::cast<llvm::ConstantInt>(marker->getArgOperand(1))->getZExtValue();
      if (!variable || !variable->isStaticAlloca() || *variable->getAllocationSize(layout) != size) return false;
      if (own_variables_.insert(variable).second && !stays_private(*variable)) return false;
    }
    std::uint64_t bytes = 0;
    for (llvm::AllocaInst* variable : instructions_in<llvm::AllocaInst>(scope_.kernel)) {
      if (own_variables_.contains(variable) || !scope_.contains(*variable)) continue;
      if (!variable->isStaticAlloca()) return false;
      bytes += llvm::alignTo(*variable->getAllocationSize(layout), variable->getAlign());
      scope_.variables.push_back(variable);
    }
    return bytes <= most_group_variable_bytes && stays_private(*scope_.kernel.getArg(0));
  }

  // Each work-item has its own closure, which it may read, and its own `private_memory`, which the group's code may
  // only initialise. Neither address means anything to another work-item.
  bool stays_private(llvm::Value& object) {
    const bool is_closure = llvm::isa<llvm::Argument>(object);
    llvm::SmallSetVector<llvm::Value*, 16> addresses;
    addresses.insert(&object);
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      for (llvm::Use& use : addresses[i]->uses()) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
          addresses.insert(user);
        } else if (is_written_through(use)) {
          if (is_closure) return false;
          scope_.own_accesses.insert(user);
        } else if (scope_.contains(*user) && !is_harmless(*user, is_closure)) {
          return false;
        }
      }
    }
    return true;
  }

  static bool is_written_through(const llvm::Use& use) {
    if (llvm::isa<llvm::StoreInst>(use.getUser())) return use.getOperandNo() == 1;
    return llvm::isa<llvm::MemIntrinsic, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(use.getUser()) &&
           use.getOperandNo() == 0;
  }

  static bool is_harmless(const llvm::Instruction& user, bool may_be_read) {
    if (llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(user)) return may_be_read;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&user);
    if (!call) return llvm::isa<llvm::ICmpInst>(user);
    return call->isLifetimeStartOrEnd() || builtin_named(call->getCalledOperand()->getName()) == Builtin::is_private;
  }

  GroupScope scope_;
  Optimizer& optimizer_;
  llvm::SmallPtrSet<llvm::AllocaInst*, 8> own_variables_;
};

}  // namespace

bool is_kept_for_hierarchical_kernels(const llvm::Function& builtin) {
  const std::optional<Builtin> which = builtin_named(builtin.getName());
  if (which != Builtin::local_id && which != Builtin::group_barrier) return false;
  return !builtin_calls(*builtin.getParent(), Builtin::each_work_item).empty();
}

void spread_hierarchical_kernels(DeviceModule& device) {
  llvm::Module& module = *device.module;
  const FunctionSet marked = all_that_reach(module, {Builtin::each_work_item, Builtin::is_private});
  const auto is_unlinked = [&](Builtin builtin) { return !builtin_calls(module, builtin).empty(); };
  if (marked.empty() && !is_unlinked(Builtin::local_id) && !is_unlinked(Builtin::group_barrier)) return;

  // The device library has replaced these already, so the host's calls tell.
  const FunctionSet use_sub_groups = all_that_reach(
      *device.job.host, {Builtin::sub_group_barrier, Builtin::shuffle, Builtin::ballot, Builtin::active_lanes});
  FunctionSet hierarchical;
  for (const llvm::GlobalValue* start : annotated_values(*device.job.host, hierarchical_annotation)) {
    hierarchical.insert(llvm::cast<llvm::Function>(start));
  }
  add_all_callers(hierarchical);
  llvm::SmallVector<const Root*> kernels;
  for (const Root& root : device.job.roots) {
    if (!root.is_kernel || !hierarchical.contains(root.function) || use_sub_groups.contains(root.function)) continue;
    if (marked.contains(device.function_of(root))) kernels.push_back(&root);
  }
  inline_everything(device, kernels, marked);
  for (const Root* root : kernels) HierarchicalKernel(*device.function_of(*root), device.optimizer).spread();

  llvm::Constant* no = llvm::ConstantInt::getFalse(module.getContext());
  for (llvm::CallInst* marker : builtin_calls(module, Builtin::each_work_item)) call_body(*marker, no);
  for (llvm::CallInst* marker : builtin_calls(module, Builtin::is_private)) replace(*marker, no);
  link_device_library(device);
  flatten(module, device.optimizer);
}

}  // namespace sheaf::compiler
