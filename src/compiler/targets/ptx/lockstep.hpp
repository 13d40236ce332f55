// Decides where a warp has to synchronise, for its lanes to see each other's accesses to shared memory in order.
//
// Lanes that are together run each instruction together until a branch parts them. So most of it is a matter of
// holding the compilers back, and lanes wait for each other only after they were parted.
#pragma once

#include "compiler/targets/ptx/shared_accesses.hpp"

namespace sheaf::compiler {

// Each place is just before its instruction.
struct LockstepPlan {
  llvm::SetVector<llvm::Instruction*> meetings;   // All the lanes of the block wait for each other.
  llvm::SetVector<llvm::Instruction*> fences;     // Whichever lanes are there will do.
  llvm::SetVector<llvm::Instruction*> volatiles;  // Loads and stores that need no fence once they are volatile.
  bool stores_may_overlap = false;
};

LockstepPlan plan_lockstep(llvm::Function& function, llvm::ArrayRef<SharedAccess> accesses, HazardTest& test,
                           WarpMasks& masks, const llvm::LoopInfo& loops, const CallEffects& calls);

}  // namespace sheaf::compiler
