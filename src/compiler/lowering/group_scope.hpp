// Lets all the work-items of a group run code that was written for its leader alone, and come to the same result.
//
// Each of them computes every value, so they take the same branches. The leader alone does what has an effect, and
// hands on its result through local memory. Barriers keep those effects in order with everybody's loads, and with the
// regions: the code that is meant for all work-items.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace sheaf::compiler {

struct GroupScope {
  llvm::Function& kernel;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> regions{};
  // For each region, a block just before it and one just after it.
  llvm::SmallVector<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>> borders{};
  // The variables that the group shares, and the instructions outside regions that touch only a work-item's own.
  llvm::SmallVector<llvm::AllocaInst*> variables{};
  llvm::SmallPtrSet<const llvm::Instruction*, 16> own_accesses{};

  bool contains(const llvm::Instruction& instruction) const { return !regions.contains(instruction.getParent()); }
};

void run_in_all_work_items(const GroupScope& scope);

}  // namespace sheaf::compiler
