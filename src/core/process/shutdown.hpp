// What happens at exit.
//
// An exit hook, registered when the runtime starts and again after each driver does, lets runnable work finish, brings
// home what buffers have only on devices, and closes the drivers. Destructors that run later find the CPU still
// working and every handle still valid. After the last of them, the library's own finaliser lets their work finish
// too, stops the idle threads and empties the pools. Nothing is destroyed, so a thread that outlives all this can go
// on.
#pragma once

#include "core/object/exit_state.hpp"

namespace sheaf::detail {

void register_exit_hook() noexcept;

// Waits for all runnable work, and for what its completion releases. A blocked host task is given a few seconds.
void settle() noexcept;

}  // namespace sheaf::detail
