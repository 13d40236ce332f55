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

// AVX2 has no registers for masks. One that leaves its block would be packed into narrow lanes there, and unpacked
// for each use.
class WideMasks {
 public:
  void run(Function& function) {
    SmallVector<Use*> uses;
    SmallVector<PHINode*> phis;
    for (Instruction& mask : instructions(function)) {
      const auto* type = dyn_cast<FixedVectorType>(mask.getType());
      if (type == nullptr || !type->isIntOrIntVectorTy(1) || type->getNumElements() > most_lanes) continue;
      if (auto* phi = dyn_cast<PHINode>(&mask)) phis.push_back(phi);
      for (Use& use : mask.uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        if (!isa<PHINode>(user) && (isa<PHINode>(mask) || user->getParent() != mask.getParent())) uses.push_back(&use);
      }
    }
    for (PHINode* phi : phis) wide_[phi] = PHINode::Create(wide_type(*phi), 0, "", phi->getIterator());
    for (PHINode* phi : phis) {
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        cast<PHINode>(wide_.lookup(phi))->addIncoming(wide(value), block);
      }
    }
    for (Use* use : uses) {
      Value* lanes = wide(use->get());
      use->set(Builder(cast<Instruction>(use->getUser())).CreateIsNeg(lanes));
    }
    for (PHINode* phi : phis) phi->dropAllReferences();
    for (PHINode* phi : phis) phi->eraseFromParent();
  }

 private:
  static constexpr unsigned most_lanes = 16;

  static Type* wide_type(const Value& mask) { return mask.getType()->getWithNewBitWidth(32); }

  Value* wide(Value* mask) {
    Value*& known = wide_[mask];
    if (known != nullptr) return known;
    Builder builder(mask->getContext());
    if (auto* instruction = dyn_cast<Instruction>(mask)) builder.SetInsertPoint(instruction->getNextNode());
    return known = builder.CreateSExt(mask, wide_type(*mask));
  }

  DenseMap<const Value*, Value*> wide_;
};

}  // namespace

void finish_vectors(Function& version) {
  Fallbacks(version).take_their_operands();
  if (version.getFnAttribute("prefer-vector-width").getValueAsString() == "256") WideMasks().run(version);
}

}  // namespace sheaf::compiler::cpu
