// Finds where an operation's mask may name lanes that are elsewhere, and will make such a call later.
//
// It is to wait for them, and a vector cannot: it runs each step for the lanes that are there. Where that looks likely
// the region is left to fibers. Elsewhere the vector code checks, and stops with a message.
#pragma once

#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {

class LateLanes {
 public:
  explicit LateLanes(Function& function);

  // The steps at which lanes may wait while `call` runs, and from which they can reach a call of its built-in.
  SmallVector<unsigned> steps_for(const Instruction& call, const Schedule& schedule) const;

 private:
  SmallDenseMap<unsigned, SetVector<const BasicBlock*>> leading_to_;  // By built-in.
};

// Whether a branch on the lane's own number or data keeps lanes from a call that names all of them.
bool splits_full_masks(Function& function, const Shapes& shapes, unsigned width);

}  // namespace sheaf::compiler::cpu
