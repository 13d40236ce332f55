#include "compiler/targets/ptx/waits.hpp"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/PostDominators.h>

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {
namespace {

using Places = llvm::DenseSet<const llvm::Instruction*>;
using InstructionTest = llvm::function_ref<bool(const llvm::Instruction&)>;

// For a call, its first pointer.
llvm::Value* signalled_address(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::StoreInst>(instruction)) return instruction.getOperand(1);
  for (llvm::Value* operand : instruction.operands()) {
    if (operand->getType()->isPointerTy() && !llvm::isa<llvm::Function, llvm::InlineAsm>(operand)) return operand;
  }
  return nullptr;
}

// The instructions of the loop that decide when it ends, by their values or by branching.
llvm::SmallVector<llvm::Instruction*> deciders_of(const llvm::Loop& loop, const llvm::PostDominatorTree& after) {
  llvm::SetVector<llvm::Instruction*> deciders;
  const auto add_branches_to = [&](llvm::BasicBlock* block) {
    deciders.insert(block->getTerminator());
    for (llvm::BasicBlock* branch : loop.blocks()) {
      const auto leads_there = [&](llvm::BasicBlock* next) { return after.dominates(block, next); };
      if (!after.dominates(block, branch) && llvm::any_of(llvm::successors(branch), leads_there)) {
        deciders.insert(branch->getTerminator());
      }
    }
  };
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (loop.isLoopExiting(block)) deciders.insert(block->getTerminator());
  }
  for (std::size_t i = 0; i < deciders.size(); ++i) {
    llvm::Instruction* decider = deciders[i];
    if (decider->isTerminator()) add_branches_to(decider->getParent());
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(decider)) {
      for (llvm::BasicBlock* source : phi->blocks()) {
        if (loop.contains(source)) deciders.insert(source->getTerminator());
      }
    }
    for (llvm::Value* operand : decider->operands()) {
      auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
      if (source && loop.contains(source)) deciders.insert(source);
    }
  }
  return {deciders.begin(), deciders.end()};
}

// Whether each value that the loop gives it to expect is one that was read from its address.
bool expects_what_it_saw(const llvm::AtomicCmpXchgInst& swap, const llvm::Loop& loop) {
  llvm::SmallSetVector<const llvm::Value*, 8> sources;
  sources.insert(swap.getCompareOperand());
  bool saw = false;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto* source = llvm::dyn_cast<llvm::Instruction>(sources[i]);
    if (!source || !loop.contains(source)) continue;
    if (source == &swap || llvm::isa<llvm::LoadInst>(source)) {
      saw = true;
    } else if (llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::ExtractValueInst>(source)) {
      sources.insert_range(source->operand_values());
    } else if (llvm::isa<llvm::SelectInst>(source)) {
      sources.insert_range(llvm::drop_begin(source->operand_values()));
    } else {
      return false;
    }
  }
  return saw;
}

void add_waits_of(llvm::Loop& loop, const llvm::PostDominatorTree& after, const CallEffects& calls,
                  llvm::SmallVectorImpl<Wait>& waits) {
  bool has_fence = false;
  bool has_signal = false;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& each : *block) {
      has_fence |= llvm::isa<llvm::FenceInst>(each);
      has_signal |= is_signal(each) || may_call(each, calls.use_atomics);
    }
  }
  if (!has_fence && !has_signal) return;

  const llvm::SmallVector<llvm::Instruction*> deciders = deciders_of(loop, after);
  llvm::SmallPtrSet<const llvm::Value*, 2> retried;
  for (llvm::Instruction* decider : deciders) {
    const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(decider);
    if (swap && expects_what_it_saw(*swap, loop)) retried.insert(swap->getPointerOperand());
  }
  for (llvm::Instruction* decider : deciders) {
    const bool is_fenced_load = has_fence && llvm::isa<llvm::LoadInst>(decider);
    if (!is_signal(*decider) && !is_fenced_load && !may_call(*decider, calls.use_atomics)) continue;
    llvm::Value* address = signalled_address(*decider);
    waits.push_back({decider, address, &loop, retried.contains(address)});
  }
}

llvm::SmallVector<const llvm::Instruction*, 2> neighbours_of(const llvm::Instruction& place, bool forwards) {
  if (const llvm::Instruction* next = forwards ? place.getNextNode() : place.getPrevNode()) return {next};
  llvm::SmallVector<const llvm::Instruction*, 2> neighbours;
  if (forwards) {
    for (const llvm::BasicBlock* block : llvm::successors(place.getParent())) neighbours.push_back(&block->front());
  } else {
    for (const llvm::BasicBlock* block : llvm::predecessors(place.getParent())) neighbours.push_back(&block->back());
  }
  return neighbours;
}

// No lane gets past a block's barrier while another is waiting before it.
Places flood(llvm::SmallVector<const llvm::Instruction*> pending, bool forwards, InstructionTest stops) {
  Places reached;
  while (!pending.empty()) {
    const llvm::Instruction* place = pending.pop_back_val();
    if (is_block_barrier(*place) || !reached.insert(place).second || stops(*place)) continue;
    llvm::append_range(pending, neighbours_of(*place, forwards));
  }
  return reached;
}

class ZoneFinder {
 public:
  ZoneFinder(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, const CallEffects& calls)
      : function_(function),
        dominators_(analyses.getResult<llvm::DominatorTreeAnalysis>(function)),
        evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)),
        calls_(calls) {}

  // Between the wait and a write to its address.
  Places critical_section(const Wait& wait) {
    if (!wait.address) return {};
    const auto is_poll = [&](const llvm::Instruction& each) { return &each == wait.poll; };
    const auto unlocks = [&](const llvm::Instruction& each) {
      if (is_poll(each) || !writes(each) || (wait.loop && wait.loop->contains(&each))) return false;
      llvm::Value* address = signalled_address(each);
      return address && evolution_.getSCEV(address) == evolution_.getSCEV(wait.address);
    };
    Places places = flood(places_after(wait), /*forwards=*/true, unlocks);
    llvm::set_intersect(places, flood(all(unlocks), /*forwards=*/false, is_poll));
    return places;
  }

  bool has_passed(const Wait& wait, const llvm::Instruction& place) const {
    return dominators_.dominates(wait.poll, &place);
  }

  // Between the wait and any signal that could end it. A function's caller may be the one to give that.
  Places before_signals(const Wait& wait) {
    const bool is_kernel = function_.hasFnAttribute(kernel_attribute);
    return between(places_after(wait), [&](const llvm::Instruction& each) {
      if (llvm::isa<llvm::ReturnInst>(each)) return !is_kernel;
      if (!writes(each)) return false;
      return is_signal(each) || may_call(each, calls_.use_atomics) || llvm::isa<llvm::FenceInst>(each);
    });
  }

  // Collectives with a mask wait for each other across branches and iterations.
  Places between_collectives(WarpMasks& masks) {
    const auto has_own_mask = [](const llvm::Instruction& each) {
      return is_warp_collective(each) &&
             llvm::none_of(each.operand_values(), [](const llvm::Value* operand) { return is_active_mask(*operand); });
    };
    llvm::SmallVector<const llvm::Instruction*> starts;
    for (llvm::Instruction& each : llvm::instructions(function_)) {
      if (has_own_mask(each) && !masks.has_all_lanes(*each.getParent())) starts.push_back(each.getNextNode());
    }
    return between(starts, has_own_mask);
  }

 private:
  bool writes(const llvm::Instruction& each) const {
    if (llvm::isa<llvm::CallInst>(each)) return may_call(each, calls_.any) || is_signal(each);
    return each.mayWriteToMemory() && !llvm::isa<llvm::LoadInst>(each);
  }

  llvm::SmallVector<const llvm::Instruction*> all(InstructionTest test) const {
    llvm::SmallVector<const llvm::Instruction*> found;
    for (const llvm::Instruction& each : llvm::instructions(function_)) {
      if (test(each)) found.push_back(&each);
    }
    return found;
  }

  // Inside the loop, lanes may keep step: each gets its turn in every iteration.
  static llvm::SmallVector<const llvm::Instruction*> places_after(const Wait& wait) {
    if (!wait.loop) return {wait.poll->getNextNode()};
    llvm::SmallVector<llvm::BasicBlock*> exits;
    wait.loop->getUniqueExitBlocks(exits);
    llvm::SmallVector<const llvm::Instruction*> places;
    for (const llvm::BasicBlock* exit : exits) places.push_back(&exit->front());
    return places;
  }

  Places between(const llvm::SmallVector<const llvm::Instruction*>& starts, InstructionTest is_end) const {
    if (starts.empty()) return {};
    const auto never = [](const llvm::Instruction&) { return false; };
    Places places = flood(starts, /*forwards=*/true, never);
    llvm::set_intersect(places, flood(all(is_end), /*forwards=*/false, never));
    return places;
  }

  llvm::Function& function_;
  const llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution& evolution_;
  const CallEffects& calls_;
};

}  // namespace

bool is_signal(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
    return assembly && assembly->hasSideEffects() && assembly->getAsmString().contains('[');
  }
  return !llvm::isa<llvm::FenceInst>(instruction) && (instruction.isAtomic() || instruction.isVolatile());
}

llvm::SmallVector<Wait> find_waits(llvm::Function& function, const llvm::LoopInfo& loops, const CallEffects& calls) {
  llvm::SmallVector<Wait> waits;
  const llvm::PostDominatorTree after(function);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) add_waits_of(*loop, after, calls, waits);
  for (llvm::Instruction& each : llvm::instructions(function)) {
    if (may_call(each, calls.wait)) waits.push_back({&each, signalled_address(each), nullptr, false});
  }
  return waits;
}

WaitZones find_wait_zones(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, WarpMasks& masks,
                          const CallEffects& calls) {
  ZoneFinder finder(function, analyses, calls);
  WaitZones zones;
  zones.awaited = finder.between_collectives(masks);
  for (const Wait& wait : find_waits(function, analyses.getResult<llvm::LoopAnalysis>(function), calls)) {
    const Places section = finder.critical_section(wait);
    zones.awaited.insert_range(section);
    if (wait.is_retry) continue;
    zones.awaited.insert_range(finder.before_signals(wait));
    // Where one lane takes a lock for its warp, the others never waited for it.
    for (const llvm::Instruction* place : section) {
      if (finder.has_passed(wait, *place)) zones.locked.insert(place);
    }
  }
  return zones;
}

}  // namespace sheaf::compiler
