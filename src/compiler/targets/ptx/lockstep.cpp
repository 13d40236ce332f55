#include "compiler/targets/ptx/lockstep.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/PostOrderIterator.h>

namespace sheaf::compiler {
namespace {

bool is_warp_barrier(const llvm::Instruction& instruction) {
  return intrinsic_of(instruction) == llvm::Intrinsic::nvvm_bar_warp_sync;
}

bool orders_whole_warp(const llvm::Instruction& instruction) {
  if (!is_warp_barrier(instruction)) return is_block_barrier(instruction);
  const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  return mask && mask->isMinusOne();
}

// The back end makes a loop of these.
bool becomes_loop(const llvm::Instruction& instruction) {
  const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (!atomic) return false;
  const bool is_narrow = atomic->getDataLayout().getTypeSizeInBits(atomic->getType()->getScalarType()) < 32;
  return is_narrow || atomic->getOperation() == llvm::AtomicRMWInst::Nand ||
         (atomic->isFloatingPointOperation() && atomic->getOperation() != llvm::AtomicRMWInst::FAdd);
}

class LockstepPlanner {
 public:
  LockstepPlanner(llvm::Function& function, llvm::ArrayRef<SharedAccess> accesses, WarpMasks& masks,
                  const llvm::LoopInfo& loops, const CallEffects& calls)
      : order_(&function), accesses_(accesses), masks_(masks), loops_(loops), calls_(calls), none_(accesses.size()) {
    for (const auto [index, access] : llvm::enumerate(accesses)) indices_[access.instruction].push_back(index);
  }

  LockstepPlan plan(HazardTest& test) {
    find_hazards(test);
    for (bool changed = true; std::exchange(changed, false);) {
      for (llvm::BasicBlock* block : order_) {
        State state = state_after(*block);
        State& known = states_.try_emplace(block, State{none_, none_}).first->second;
        changed |= known.absorb(state);
      }
    }
    return std::move(plan_);
  }

 private:
  // Sets of accesses that some lane may have made.
  struct State {
    llvm::BitVector unfenced;  // Since the last fence.
    llvm::BitVector unmet;     // Since the whole warp last met.
    bool is_scattered = false;

    bool absorb(const State& other) {
      const bool grows = other.unfenced.test(unfenced) || other.unmet.test(unmet) || other.is_scattered > is_scattered;
      unfenced |= other.unfenced;
      unmet |= other.unmet;
      is_scattered |= other.is_scattered;
      return grows;
    }
  };

  // The earlier accesses with which an access has at least each hazard.
  struct Hazards {
    llvm::BitVector join;
    llvm::BitVector fence;
    bool within_block = false;  // With one in its own block, unless both only store.
    bool any = false;           // With a later one, too.
  };

  // The accesses that can come from this place on, before the whole warp next meets.
  llvm::BitVector ahead_of(llvm::Instruction& start) const {
    llvm::BitVector ahead = none_;
    llvm::SetVector<llvm::Instruction*> starts;
    starts.insert(&start);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      for (llvm::Instruction* each = starts[i]; each && !orders_whole_warp(*each); each = each->getNextNode()) {
        for (const unsigned index : indices_.lookup(each)) ahead.set(index);
        if (!each->isTerminator()) continue;
        for (llvm::BasicBlock* next : llvm::successors(each)) starts.insert(&next->front());
      }
    }
    return ahead;
  }

  void find_hazards(HazardTest& test) {
    hazards_.assign(accesses_.size(), {none_, none_});
    for (const auto [first, earlier] : llvm::enumerate(accesses_)) {
      const llvm::BitVector ahead = ahead_of(*earlier.instruction->getNextNode());
      for (const unsigned second : ahead.set_bits()) {
        const Hazard hazard = test.between(earlier, accesses_[second]);
        if (hazard == Hazard::none) continue;
        hazards_[first].any = true;
        hazards_[second].any = true;
        hazards_[second].join[first] = hazard >= Hazard::join;
        hazards_[second].fence[first] = hazard >= Hazard::fence;
        const bool both_write = earlier.writes && accesses_[second].writes;
        const bool is_one_block = earlier.instruction->getParent() == accesses_[second].instruction->getParent();
        hazards_[second].within_block |= is_one_block && !both_write;
        plan_.stores_may_overlap |= hazard != Hazard::fence && both_write;
      }
    }
  }

  bool needs_meeting_at_join(llvm::BasicBlock& block, const State& state) const {
    // What all the lanes did before they parted is in order already.
    llvm::BitVector made_apart = state.unmet;
    for (const unsigned index : state.unmet.set_bits()) {
      if (masks_.precedes_parting(*accesses_[index].instruction->getParent(), block)) made_apart.reset(index);
    }
    const llvm::BitVector ahead = ahead_of(block.front());
    return llvm::any_of(ahead.set_bits(), [&](unsigned later) {
      // The optimiser may copy a short block into the branches that lead to it.
      const bool may_be_copied = hazards_[later].within_block && accesses_[later].instruction->getParent() == &block;
      return may_be_copied || hazards_[later].join.anyCommon(made_apart);
    });
  }

  State state_after(llvm::BasicBlock& block) {
    State state{none_, none_};
    for (llvm::BasicBlock* previous : llvm::predecessors(&block)) {
      if (const auto known = states_.find(previous); known != states_.end()) state.absorb(known->second);
    }
    const WarpMasks::Join join = masks_.join_at(block);
    state.is_scattered |= join == WarpMasks::Join::loose;
    if (join != WarpMasks::Join::none && needs_meeting_at_join(block, state)) {
      plan_.meetings.insert(&*block.getFirstNonPHIIt());
    }
    for (llvm::Instruction& instruction : block) pass(instruction, state);
    return state;
  }

  // What a loop needs on account of earlier code is done once, before it.
  llvm::BitVector accesses_to_prepare(llvm::Instruction& instruction) const {
    llvm::BitVector prepared = none_;
    for (const unsigned index : indices_.lookup(&instruction)) prepared.set(index);
    llvm::BasicBlock* next = instruction.isTerminator() ? instruction.getParent()->getSingleSuccessor() : nullptr;
    const llvm::Loop* loop = loops_.getLoopFor(next);
    if (!loop || loop->contains(&instruction)) return prepared;
    const llvm::BitVector ahead = ahead_of(instruction);
    for (const unsigned index : ahead.set_bits()) prepared[index] = loop->contains(accesses_[index].instruction);
    return prepared;
  }

  // A few volatile accesses cost less than a fence in divergent code, or than one between stores.
  void order(const SharedAccess& later, const llvm::BitVector& earlier, llvm::Instruction& place) {
    llvm::SmallVector<llvm::Instruction*> involved = {later.instruction};
    for (const unsigned index : earlier.set_bits()) involved.push_back(accesses_[index].instruction);
    const auto can_be_volatile = [&](const llvm::Instruction* each) {
      return llvm::isa<llvm::LoadInst, llvm::StoreInst>(each) && each->getParent() == place.getParent();
    };
    const bool is_divergent = !masks_.has_all_lanes(*place.getParent());
    if (llvm::all_of(involved, llvm::IsaPred<llvm::StoreInst>) ||
        (is_divergent && llvm::all_of(involved, can_be_volatile))) {
      plan_.volatiles.insert_range(involved);
    } else {
      plan_.fences.insert(&place);
    }
  }

  void pass(llvm::Instruction& instruction, State& state) {
    const llvm::BitVector prepared = accesses_to_prepare(instruction);
    for (const unsigned index : prepared.set_bits()) {
      if (state.is_scattered && hazards_[index].any) plan_.meetings.insert(&instruction);
    }
    const bool meets = plan_.meetings.contains(&instruction);
    for (const unsigned index : prepared.set_bits()) {
      llvm::BitVector earlier = hazards_[index].fence;
      earlier &= state.unfenced;
      if (!meets && earlier.any()) order(accesses_[index], earlier, instruction);
    }
    const bool is_barrier = orders_whole_warp(instruction);
    if (meets || is_barrier || is_warp_barrier(instruction) || plan_.fences.contains(&instruction)) {
      state.unfenced.reset();
    }
    if (meets || is_barrier) state.is_scattered = false;
    if (is_barrier || (meets && masks_.has_all_lanes(*instruction.getParent()))) state.unmet.reset();

    for (const unsigned index : indices_.lookup(&instruction)) {
      state.unfenced.set(index);
      state.unmet.set(index);
    }
    state.is_scattered |= may_call(instruction, calls_.any) || becomes_loop(instruction);
  }

  llvm::ReversePostOrderTraversal<llvm::Function*> order_;
  llvm::ArrayRef<SharedAccess> accesses_;
  WarpMasks& masks_;
  const llvm::LoopInfo& loops_;
  const CallEffects& calls_;
  const llvm::BitVector none_;
  llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<unsigned, 2>> indices_;
  std::vector<Hazards> hazards_;
  llvm::DenseMap<const llvm::BasicBlock*, State> states_;
  LockstepPlan plan_;
};

}  // namespace

LockstepPlan plan_lockstep(llvm::Function& function, llvm::ArrayRef<SharedAccess> accesses, HazardTest& test,
                           WarpMasks& masks, const llvm::LoopInfo& loops, const CallEffects& calls) {
  return LockstepPlanner(function, accesses, masks, loops, calls).plan(test);
}

}  // namespace sheaf::compiler
