// Keeps constant data in a module's 64 KiB of constant memory, from where an instruction can take an operand for
// nothing.
//
// That memory serves a warp one address at a time, so a load whose address may differ between lanes goes to global
// memory. So does any address that escapes. A `__constant__` variable is in both, as the driver also gives a module's
// constants a global address, which is what its slot is set to.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// Slots live there too, and hold global addresses.
void define_slots(DeviceModule& device);

// Whether it is the slot of a variable that a module may hold.
bool is_constant_slot(const llvm::Value& value);

// For a module that is linked to no other. Only one of an image may hold variables; tables are copied into any.
// What does not fit stays in global memory, largest first.
void fill_constant_bank(llvm::Module& module, bool holds_variables);

}  // namespace sheaf::compiler
