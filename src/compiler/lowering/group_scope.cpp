#include "compiler/lowering/group_scope.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {
namespace {

// What an instruction is to the other work-items. Two of different kinds need a barrier between them.
enum class Step { none, barrier, load_by_all, effect_by_leader, region };

bool calls(const llvm::Instruction& instruction, Builtin builtin) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == symbol_of(builtin);
}

bool never_changes(const llvm::Value& address) {
  const llvm::Value* object = llvm::getUnderlyingObject(&address);
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
  return llvm::isa<llvm::Argument>(object) || (variable && variable->isConstant());
}

Step step_of_call(const llvm::CallInst& call) {
  if (calls(call, Builtin::group_barrier)) return Step::barrier;
  if (calls(call, Builtin::atomic_scope) || llvm::isAssumeLikeIntrinsic(&call)) return Step::none;
  // The others could not go on without it.
  if (call.doesNotReturn()) return Step::load_by_all;
  // A function with a body may ask which work-item it is.
  return call.doesNotAccessMemory() && call.getCalledFunction()->isDeclaration() ? Step::none : Step::effect_by_leader;
}

llvm::Constant* new_group_variable(llvm::Module& module, llvm::Type* type, llvm::Align alignment) {
  auto* variable = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), "group_variable", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, group_space);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable, llvm::PointerType::getUnqual(module.getContext()));
}

class GroupScopeRewriter {
 public:
  explicit GroupScopeRewriter(const GroupScope& scope) : scope_(scope), module_(*scope.kernel.getParent()) {}

  void run() {
    for (llvm::AllocaInst* variable : scope_.variables) share(*variable);
    for (llvm::Instruction* instruction : instructions_in(scope_.kernel)) {
      if (scope_.contains(*instruction)) classify(*instruction);
    }
    for (const auto& [before, after] : scope_.borders) {
      steps_[before->getTerminator()] = Step::region;
      add_barrier(after->front());
    }
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&scope_.kernel)) {
      for (llvm::Instruction& instruction : *block) {
        if (needs_barrier(instruction)) add_barrier(instruction);
      }
    }
    guard_effects();
  }

 private:
  void share(llvm::AllocaInst& variable) {
    for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
    const std::uint64_t bytes = *variable.getAllocationSize(module_.getDataLayout());
    llvm::Type* type =
        llvm::ArrayType::get(llvm::Type::getInt8Ty(module_.getContext()), std::max<std::uint64_t>(bytes, 1));
    replace(variable, new_group_variable(module_, type, variable.getAlign()));
  }

  Step step_of(const llvm::Instruction& instruction) const {
    // A copy into a work-item's own variable has a source.
    if (scope_.own_accesses.contains(&instruction)) {
      return llvm::isa<llvm::MemTransferInst>(instruction) ? Step::load_by_all : Step::none;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return step_of_call(*call);
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load && load->isSimple()) {
      return never_changes(*load->getPointerOperand()) ? Step::none : Step::load_by_all;
    }
    return instruction.mayReadOrWriteMemory() ? Step::effect_by_leader : Step::none;
  }

  void classify(llvm::Instruction& instruction) {
    if (calls(instruction, Builtin::local_id)) {
      return replace(instruction, llvm::Constant::getNullValue(instruction.getType()));
    }
    const Step step = step_of(instruction);
    steps_[&instruction] = step;
    if (step != Step::effect_by_leader) return;
    effects_.emplace_back(&instruction, instruction.use_empty() ? nullptr : hand_on(instruction));
  }

  // Gives the store that only the leader is to make.
  llvm::Instruction* hand_on(llvm::Instruction& result) {
    llvm::Type* type = result.getType();
    llvm::Constant* slot = new_group_variable(module_, type, module_.getDataLayout().getABITypeAlign(type));
    llvm::LoadInst* load = llvm::IRBuilder<>(result.getNextNode()).CreateLoad(type, slot);
    result.replaceAllUsesWith(load);
    steps_[load] = Step::load_by_all;
    return llvm::IRBuilder<>(load).CreateStore(&result, slot);
  }

  void add_barrier(llvm::Instruction& before) {
    llvm::IRBuilder<> builder(&before);
    const llvm::FunctionCallee barrier =
        module_.getOrInsertFunction(symbol_of(Builtin::group_barrier), builder.getVoidTy());
    llvm::CallInst* call = builder.CreateCall(barrier);
    call->setConvergent();
    steps_[call] = Step::barrier;
  }

  // The search ends at a step of the same kind, which gets a barrier of its own if it needs one.
  bool needs_barrier(llvm::Instruction& instruction) const {
    const Step step = steps_.lookup(&instruction);
    if (step == Step::none || step == Step::barrier) return false;
    llvm::SmallSetVector<llvm::Instruction*, 16> reached;
    reached.insert(&instruction);
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const Step earlier = i == 0 ? Step::none : steps_.lookup(reached[i]);
      if (earlier == Step::barrier || earlier == step) continue;
      if (earlier != Step::none) return true;
      if (llvm::Instruction* previous = reached[i]->getPrevNode()) {
        reached.insert(previous);
      } else {
        for (llvm::BasicBlock* block : llvm::predecessors(reached[i]->getParent())) reached.insert(&block->back());
      }
    }
    return false;
  }

  void guard_effects() {
    llvm::IRBuilder<> builder(&*scope_.kernel.front().getFirstNonPHIOrDbgOrAlloca());
    const llvm::FunctionCallee local_id =
        module_.getOrInsertFunction(symbol_of(Builtin::local_id), builder.getInt32Ty(), builder.getInt32Ty());
    llvm::Value* ids = builder.getInt32(0);
    for (unsigned axis = 0; axis < 3; ++axis)
      ids = builder.CreateOr(builder.CreateCall(local_id, builder.getInt32(axis)), ids);
    llvm::Value* is_leader = builder.CreateIsNull(ids);
    for (const auto& [effect, store] : effects_) {
      llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(is_leader, effect, /*Unreachable=*/false);
      effect->moveBefore(end->getIterator());
      if (store) store->moveBefore(end->getIterator());
    }
  }

  const GroupScope& scope_;
  llvm::Module& module_;
  llvm::DenseMap<const llvm::Instruction*, Step> steps_;
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Instruction*>> effects_;  // With the store of each result.
};

}  // namespace

void run_in_all_work_items(const GroupScope& scope) { GroupScopeRewriter(scope).run(); }

}  // namespace sheaf::compiler
