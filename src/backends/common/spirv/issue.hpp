// Turns an operation into a stream's commands.
#pragma once

#include "backends/common/spirv/driver.hpp"

namespace sheaf::detail::spirv {

// Returns the event of the last of them. If it throws, none of them is still running. `closure_room` is device memory
// for a launch whose closure is passed there, and otherwise null.
EventPointer issue(const Driver& driver, const backend::Operation& operation, Stream& stream, void* closure_room);

}  // namespace sheaf::detail::spirv
