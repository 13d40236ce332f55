// The order in which work-items that run in lockstep go through a function's blocks.
//
// Each runs until it takes an edge, and then waits at the edge's end. The block to run next is always the first in
// the order at which any can be waiting, so those that part meet again as early as possible, and a branch on which
// all agree stays a branch. This is partial control-flow linearisation (Moll and Hack, 2018).
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

class Schedule {
 public:
  // A block, or the end of a loop, where those that go round again wait for the rest.
  struct Step {
    BasicBlock* block;  // At the end of a loop: its header.
    bool ends_loop;
    // The step that always runs before this one, and that all who come here have been through.
    unsigned parent;
    // The later steps at which others can be waiting while this one runs.
    BitVector waiting;
    bool diverges = false;  // The block's branch can go both ways at once.
  };

  // `function` is as `Passes::normalize` leaves it.
  explicit Schedule(Function& function);

  ArrayRef<Step> steps() const { return steps_; }
  const LoopInfo& loops() const { return loops_; }
  unsigned step_of(const BasicBlock* block) const { return step_of_.lookup(block); }
  // Where those that go from `from` to `to` wait.
  unsigned target(const BasicBlock* from, const BasicBlock* to) const;

  // Passes on to later steps who can be waiting after `step`, and says whether that is news.
  bool propagate(unsigned step, bool diverges);

  // The step to run after `step` has sent work-items to `targets`. Those that were waiting count too.
  unsigned next(unsigned step, ArrayRef<unsigned> targets) const;
  // Whether work-items can come to `block` at different times or by different edges, and go on together.
  bool merges(const BasicBlock* block) const;
  // Whether `step` runs with exactly the work-items that its parent ran with.
  bool keeps_all(unsigned step) const;

 private:
  bool send(unsigned step, ArrayRef<unsigned> targets);

  DominatorTree dominators_;
  LoopInfo loops_;
  std::vector<Step> steps_;
  DenseMap<const BasicBlock*, unsigned> step_of_;
  DenseMap<const BasicBlock*, unsigned> end_of_;  // By the loop's header.
};

}  // namespace sheaf::compiler::cpu
