// Which lanes of a warp the source brings to each block together, and code that computes that mask.
//
// Lanes part at a divergent branch, where a vote says who went which way, and are together again in the first block
// that they all reach. Lanes that have exited may stay in a mask, as no instruction waits for them.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler {

// The function's loops must be in simplified form, and its control flow must not change.
class WarpMasks {
 public:
  WarpMasks(llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);

  enum class Join {
    none,
    simple,  // The end of an `if` without loops or exits, where the hardware brings lanes together by itself.
    loose,
  };
  Join join_at(llvm::BasicBlock& block) { return origin_of(block).join; }
  // Whether `block` is over before the branch or loop that ends at `join` begins.
  bool precedes_parting(const llvm::BasicBlock& block, llvm::BasicBlock& join) {
    const llvm::BasicBlock* start = origin_of(join).from;
    return start && dominators_.dominates(&block, start);
  }
  bool is_uniform(const llvm::Value& value) const { return uniformity_.isUniform(&value); }
  // Whether all the lanes that entered the function, and are still running, reach it together.
  bool has_all_lanes(llvm::BasicBlock& block) { return &leader_of(block) == &function_.front(); }

  // The branches at which the block's mask needs a vote. None if the control flow is too irregular to tell.
  std::optional<llvm::SmallVector<llvm::Instruction*>> votes_for(llvm::BasicBlock& block);
  // Adds the code for it. `votes_for` must have an answer.
  llvm::Value* mask_of(llvm::BasicBlock& block);

 private:
  struct Origin {
    enum Kind {
      entry,
      same,       // The lanes of `from`.
      branch,     // Those lanes of `from` that its branch sends here.
      iteration,  // At first the lanes of `from`, and then those that come round the loop.
      unknown,
    };
    Kind kind;
    llvm::BasicBlock* from = nullptr;
    Join join = Join::none;
  };

  void find_busy_blocks();
  bool splits_lanes(llvm::BasicBlock& block);
  Origin origin_of(llvm::BasicBlock& block);
  Origin origin_of_header(llvm::Loop& loop);
  Origin origin_of_plain_block(llvm::BasicBlock& block);
  llvm::BasicBlock& leader_of(llvm::BasicBlock& block, const llvm::BasicBlock* limit = nullptr);
  llvm::Value* mask_of_edge(llvm::BasicBlock& from, llvm::BasicBlock& to);

  llvm::Function& function_;
  const llvm::DominatorTree& dominators_;
  const llvm::LoopInfo& loops_;
  const llvm::PostDominatorTree post_dominators_;
  llvm::FunctionAnalysisManager lane_analyses_;
  llvm::UniformityInfo& uniformity_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> busy_;  // From the others, a lane can only exit.
  llvm::DenseMap<const llvm::BasicBlock*, Origin> origins_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::Value*> masks_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::Value*> votes_;
};

}  // namespace sheaf::compiler
