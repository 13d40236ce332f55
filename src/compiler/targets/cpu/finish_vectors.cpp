// Puts a version's vector code into the form that the code generator does best with. LLVM's optimiser would undo it.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/ProfDataUtils.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Only a guess that fails needs the lanes' addresses, but LLVM computes them early if several may.
class Fallbacks {
 public:
  explicit Fallbacks(Function& function) : function_(function), dominators_(function) {
    for (const DomTreeNode* node : depth_first(dominators_.getRootNode())) {
      BasicBlock* block = node->getBlock();
      if (node->getIDom() != nullptr) {
        starts_[block] = is_unlikely(*block) ? block : starts_.lookup(node->getIDom()->getBlock());
      }
    }
  }

  void take_their_operands() {
    for (BasicBlock* block : post_order(&function_)) {
      for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
        if (is_cheap_vector(instruction)) sink(instruction);
      }
    }
  }

 private:
  static constexpr unsigned most_copies = 4;

  static bool is_unlikely(const BasicBlock& block) {
    const BasicBlock* before = block.getSinglePredecessor();
    SmallVector<std::uint32_t, 2> weights;
    if (before == nullptr || !extractBranchWeights(*before->getTerminator(), weights) || weights.size() != 2)
      return false;
    const bool is_second = before->getTerminator()->getSuccessor(1) == &block;
    return weights[is_second ? 1 : 0] < weights[is_second ? 0 : 1] / 16;
  }

  static bool is_cheap_vector(const Instruction& instruction) {
    return instruction.getType()->isVectorTy() && !instruction.getType()->isFPOrFPVectorTy() &&
           isa<BinaryOperator, CastInst, GetElementPtrInst, InsertElementInst, ShuffleVectorInst>(instruction);
  }

  // The start of the outermost unlikely code that holds the use, but not the definition. Null if there is none.
  BasicBlock* start_for(const Use& use) const {
    const BasicBlock* home = cast<Instruction>(use.get())->getParent();
    BasicBlock* found = nullptr;
    BasicBlock* start = starts_.lookup(place_of(use)->getParent());
    for (; start != nullptr && !dominators_.dominates(start, home);
         start = starts_.lookup(start->getSinglePredecessor())) {
      found = start;
    }
    return found;
  }

  void sink(Instruction& instruction) {
    SmallMapVector<BasicBlock*, SmallVector<Use*, 2>, most_copies> uses;
    for (Use& use : instruction.uses()) {
      BasicBlock* start = start_for(use);
      uses[start].push_back(&use);
      if (start == nullptr || uses.size() > most_copies) return;
    }
    for (const auto& [start, own] : uses) {
      Instruction* copy = instruction.clone();
      copy->insertBefore(start->getFirstInsertionPt());
      for (Use* use : own) use->set(copy);
    }
    instruction.eraseFromParent();
  }

  Function& function_;
  const DominatorTree dominators_;
  DenseMap<const BasicBlock*, BasicBlock*> starts_;  // Of the innermost unlikely code that each block is in.
};

// Neighbouring loads, as of a stencil, ask for the same line.
void drop_repeated_prefetches(Function& function) {
  constexpr std::int64_t near = 32;
  for (BasicBlock& block : function) {
    SmallVector<std::pair<const Value*, std::int64_t>> asked;
    for (Instruction& instruction : make_early_inc_range(block)) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::prefetch) continue;
      std::int64_t offset = 0;
      const Value* base = GetPointerBaseWithConstantOffset(call->getArgOperand(0), offset, block.getDataLayout());
      if (any_of(asked,
                 [&](const auto& other) { return other.first == base && std::abs(other.second - offset) <= near; })) {
        instruction.eraseFromParent();
      } else {
        asked.emplace_back(base, offset);
      }
    }
  }
}

// The code generator would turn a load, a blend and a store back into a masked store.
void keep_blended_stores(Function& function) {
  for (StoreInst* store : all<StoreInst>(function)) {
    const auto* blend = dyn_cast<SelectInst>(store->getValueOperand());
    const auto is_old_value = [&](const Value* value) {
      return isa<LoadInst>(value) && getLoadStorePointerOperand(value) == store->getPointerOperand();
    };
    if (blend != nullptr && blend->getType()->isVectorTy() && any_of(blend->operand_values(), is_old_value)) {
      store->setVolatile(true);
    }
  }
}

}  // namespace

// The rest of LLVM's pipeline is mostly for scalar loops. Over a large version it takes as long as all that went
// before.
void mark_vector_code(Function& version, const Kernel& kernel) {
  constexpr unsigned least_spared_instructions = 1500;
  const auto has_scalar_loop = [](const Region& region) {
    return region.lanes == nullptr && !LoopInfo(DominatorTree(*region.function)).empty();
  };
  version.addFnAttr(vector_code_attribute);
  if (version.getInstructionCount() >= least_spared_instructions && !version.hasOptSize() &&
      none_of(kernel.regions, has_scalar_loop)) {
    version.addFnAttr(Attribute::OptimizeNone);
  }
}

void finish_vectors(Function& version) {
  version.removeFnAttr(Attribute::OptimizeNone);
  Fallbacks(version).take_their_operands();
  drop_repeated_prefetches(version);
  if (version.getFnAttribute("prefer-vector-width").getValueAsString() != "256") return;
  widen_masks(version);
  keep_blended_stores(version);
}

}  // namespace sheaf::compiler::cpu
