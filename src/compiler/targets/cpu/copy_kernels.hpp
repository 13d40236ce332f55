// Turns each kernel's `item` into a copy that calls markers in place of the built-ins, for LLVM to simplify.
//
// This runs before any inlining. Only the functions that lead to a built-in are copied, once for all kernels, and
// they will be inlined. The originals stay as they are, for the fibers.
#pragma once

#include <map>

#include "compiler/callers.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {

class Copier {
 public:
  // If `expanded` is not null, the copies are inlined at once and their variables promoted, with nothing moved. That
  // then also goes for the functions in it, and for all that take or return a pointer.
  Copier(Module& module, unsigned sub_group_size, const FunctionSet* expanded, const Passes& passes);

  Function* copy_kernel(const KernelRecord& kernel);
  // Erases the copies that nothing calls.
  void erase_unused();

 private:
  bool is_copied(const Function& function) const;
  bool has_barrier(const Loop& loop) const;
  void keep_nests_of_barriers(Function& function) const;
  Function* copy(Function& original, Function*& known);
  void redirect(CallInst& call);
  void expand(Function& function);

  unsigned sub_group_size_;
  const FunctionSet* expanded_;
  const Passes& passes_;
  FunctionSet leads_to_builtin_;
  FunctionSet leads_to_wait_;
  FunctionSet leads_to_barrier_;
  FunctionSet loops_round_barrier_;
  std::map<Function*, Function*> copies_;
  SetVector<Function*> finished_;
};

}  // namespace sheaf::compiler::cpu
