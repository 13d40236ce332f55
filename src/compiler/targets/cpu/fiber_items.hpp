// Gives steps to the kernels that are not one function: those that are not optimised, and those whose calls cannot all
// be inlined. Little is known of their pointers, so the runtime looks at each address.
//
// The functions are copied, as the host and the kernel compiler use them too.
#pragma once

#include "compiler/targets/cpu/ir.hpp"

namespace sheaf::compiler::cpu {

class FiberItems {
 public:
  // Without `lockstep`, accesses to local memory get no steps.
  FiberItems(Module& module, bool lockstep);

  // A copy that has steps and calls such copies, or `original` if it needs none.
  Function* with_steps(Function& original);
  // Has pointers to `function`, and other files, reach that copy.
  void replace_entry(Function& function);

 private:
  bool lockstep_;
  SmallPtrSet<const Function*, 32> have_steps_;
  DenseMap<Function*, Function*> copies_;
};

}  // namespace sheaf::compiler::cpu
