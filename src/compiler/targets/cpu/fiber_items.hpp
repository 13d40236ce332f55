// Gives steps to the kernels that are not one function: those that are not optimised, and those whose calls cannot all
// be inlined. Little is known of their pointers, so the runtime looks at each address.
//
// The functions are copied, as the host and the kernel compiler use them too.
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

// Marks each access that is reported, so that its copies can be traced back to it.
void mark_origins(Module& module);
const MDNode* origin_of(const Instruction& access);
using Origins = SmallPtrSet<const MDNode*, 8>;

class FiberItems {
 public:
  // Without `lockstep`, accesses to local memory get no steps. If `waits` is given, it has the `origin_of` each
  // access on which a loop may wait.
  FiberItems(Module& module, bool lockstep, const Origins* waits);

  // A copy that has steps and calls such copies, or `original` if it needs none.
  Function* with_steps(Function& original);
  // Has pointers to `function`, and other files, reach that copy.
  void replace_entry(Function& function);

 private:
  bool lockstep_;
  const Origins* waits_;
  SmallPtrSet<const Function*, 32> have_steps_;
  DenseMap<Function*, Function*> copies_;
};

}  // namespace sheaf::compiler::cpu
