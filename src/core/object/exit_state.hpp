// Whether the process is exiting. core/process/shutdown.hpp has what happens then.
#pragma once

namespace sheaf::detail {

// Called by the thread that exits.
void begin_exiting() noexcept;
bool is_exiting() noexcept;

// Called, with no lock held, before a thread is told that a driver has been closed. Any thread but the exiting one is
// held for a while, once: the process will almost surely end meanwhile, and the thread never sees its work fail.
void linger_at_exit() noexcept;

}  // namespace sheaf::detail
