// Finds where a lane may be holding up another of its warp, which spins in a lock or a poll. A lane that waited there
// for the rest of the warp would wait for ever.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include "compiler/targets/ptx/warp_calls.hpp"
#include "compiler/targets/ptx/warp_masks.hpp"

namespace sheaf::compiler {

// Atomic or volatile: an access by which work-items can signal to each other.
bool is_signal(const llvm::Instruction& instruction);

// A loop that ends when a signal says so, or a call of a function that has one.
struct Wait {
  llvm::Instruction* poll;
  llvm::Value* address;  // Null if it is unknown.
  llvm::Loop* loop;      // Null for a call.
  bool is_retry;         // A compare-and-swap that expects what it last saw, and so goes on unless memory changes.
};

llvm::SmallVector<Wait> find_waits(llvm::Function& function, const llvm::LoopInfo& loops, const CallEffects& calls);

// Each holds the places just before its instructions.
struct WaitZones {
  // The lane holds a lock: it has waited on an address, and has yet to write to it.
  llvm::DenseSet<const llvm::Instruction*> locked;
  // Those, and all others at which some lane may be waiting for what this one has yet to do.
  llvm::DenseSet<const llvm::Instruction*> awaited;
};

WaitZones find_wait_zones(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, WarpMasks& masks,
                          const CallEffects& calls);

}  // namespace sheaf::compiler
