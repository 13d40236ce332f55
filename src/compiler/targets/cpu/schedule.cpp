// Turns a function's control flow into a `Schedule`.
//
// The order is a walk of the dominator tree, with children in topological order, in which the blocks that follow a
// loop are moved behind the loop's end. Every edge then leads forward, and every definition precedes its uses.
#include "compiler/targets/cpu/schedule.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace sheaf::compiler::cpu {

Schedule::Schedule(Function& function) : dominators_(function), loops_(dominators_) {
  DenseMap<const BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  DenseMap<const BasicBlock*, SmallVector<BasicBlock*, 2>> after_loop;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (block->isEntryBlock()) continue;
    BasicBlock* dominator = dominators_.getNode(block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (Loop* loop = loops_.getLoopFor(dominator); loop != nullptr && !loop->contains(block);) {
      left = std::exchange(loop, loop->getParentLoop());
    }
    (left != nullptr ? after_loop[left->getHeader()] : children[dominator]).push_back(block);
  }

  std::vector<Step> work = {{&function.getEntryBlock(), false, 0, {}}};
  while (!work.empty()) {
    const auto index = static_cast<unsigned>(steps_.size());
    const Step step = steps_.emplace_back(work.back());
    work.pop_back();
    (step.ends_loop ? end_of_ : step_of_)[step.block] = index;
    if (step.ends_loop) continue;
    if (loops_.isLoopHeader(step.block)) {
      for (BasicBlock* block : reverse(after_loop[step.block])) work.push_back({block, false, step.parent, {}});
      work.push_back({step.block, true, index, {}});
    }
    for (BasicBlock* block : reverse(children[step.block])) work.push_back({block, false, index, {}});
  }
  for (Step& step : steps_) step.waiting.resize(steps_.size());
}

unsigned Schedule::target(const BasicBlock* from, const BasicBlock* to) const {
  return step_of(to) <= step_of(from) ? end_of_.lookup(to) : step_of(to);
}

unsigned Schedule::next(unsigned step, ArrayRef<unsigned> targets) const {
  auto first = static_cast<unsigned>(steps_[step].waiting.find_first());  // The largest number if there is none.
  for (const unsigned target : targets) first = std::min(first, target);
  return first;
}

bool Schedule::send(unsigned step, ArrayRef<unsigned> targets) {
  BitVector waiting = steps_[step].waiting;
  for (const unsigned target : targets) waiting.set(target);
  if (waiting.none()) return false;
  const unsigned first = waiting.find_first();
  waiting.reset(first);
  const bool news = waiting.test(steps_[first].waiting);
  steps_[first].waiting |= waiting;
  return news;
}

bool Schedule::propagate(unsigned index, bool diverges) {
  Step& step = steps_[index];
  bool news = send(index, {});  // For when nobody has come.
  if (step.ends_loop) {
    BitVector& at_header = steps_[step.parent].waiting;
    news |= step.waiting.test(at_header);
    at_header |= step.waiting;
    return news;
  }
  step.diverges = diverges;
  SmallVector<unsigned, 2> targets;
  for (const BasicBlock* successor : successors(step.block)) targets.push_back(target(step.block, successor));
  if (diverges) return send(index, targets) || news;
  for (const unsigned target : targets) news |= send(index, target);
  return news;
}

bool Schedule::merges(const BasicBlock* block) const {
  return any_of(predecessors(block),
                [&](const BasicBlock* from) { return steps_[step_of(from)].waiting.test(target(from, block)); });
}

bool Schedule::keeps_all(unsigned index) const {
  if (!steps_[index].ends_loop && loops_.isLoopHeader(steps_[index].block)) return false;
  for (unsigned before = steps_[index].parent; before < index; ++before) {
    const Step& step = steps_[before];
    if (step.ends_loop) continue;
    for (const BasicBlock* successor : successors(step.block)) {
      // If all jump past this step together, it does not run.
      const unsigned to = target(step.block, successor);
      if (to > index && (step.diverges || next(before, to) <= index)) return false;
    }
  }
  return true;
}

}  // namespace sheaf::compiler::cpu
