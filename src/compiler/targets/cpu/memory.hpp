// What is known of the memory that a work-item's pointers point into.
#pragma once

#include "compiler/targets/cpu/work_item.hpp"

namespace sheaf::compiler::cpu {

// Whether a sub-group sees all the function's accesses to local memory in program order, and not only volatile ones.
// HIP promises that, and SYCL code that takes a branch for devices counts on it too, as Kokkos's reductions do.
bool orders_local_memory(const Function& function);
// Whether, in a kernel with local memory, a sub-group's stores to other memory also take effect in program order.
// oneDPL's scans have one work-item overwrite what another has just stored.
bool orders_global_stores(const Function& function);

// Whether `address` is known to be in the group's local memory, which no other thread sees.
bool is_local(const Value* address);

// An instruction's access through one pointer.
struct Access {
  Value* address;
  bool writes;
};
// Those of a load, store or atomic operation, or those that a call may make through its arguments.
SmallVector<Access, 2> accesses_of(Instruction& instruction);

// LLVM's alias analyses speak of one thread, for which `a[i]` and `a[i + 1]` are apart. Between work-items only
// different objects are, so this goes by those alone.
class Memory {
 public:
  // For a whole kernel.
  explicit Memory(Function& function);
  // For a part of one, whose other parts may have stored any pointer.
  Memory() : local_escapes_(true) {}

  // Whether a pointer that was loaded from memory, or that a call returned, may be to local memory.
  bool local_escapes() const { return local_escapes_; }
  bool may_be_local(const Value* address) const;
  // The local objects that `address` may point into. Null stands for any.
  SmallVector<const Value*, 2> local_objects(const Value* address) const;
  bool may_overlap(const Value* left, const Value* right) const;

 private:
  bool local_escapes_ = false;
};

}  // namespace sheaf::compiler::cpu
