// What happens at exit.
//
// An exit hook, registered when the runtime starts and again after each driver does, lets runnable work finish, brings
// home what buffers have only on devices, and closes the drivers. Destructors that run later find the CPU still
// working and every handle still valid. After the last of them, the library's own finaliser lets their work finish
// too, stops the idle threads and empties the pools. Nothing is destroyed, so a thread that outlives all this can go
// on.
#pragma once

namespace sheaf::detail {

void register_exit_hook() noexcept;

// Whether the exit hook has begun.
bool is_exiting() noexcept;

// Called, with no lock held, before a thread is told that a driver has been closed. Any thread but the exiting one is
// held for a while, once: the process will almost surely end meanwhile, and the thread never sees its work fail.
void linger_at_exit() noexcept;

// Waits for all runnable work, and for what its completion releases. A blocked host task is given a few seconds.
void settle() noexcept;

}  // namespace sheaf::detail
