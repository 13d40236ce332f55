// `sheaf devices`: what a program would see, and why it would not see the rest.
#pragma once

namespace sheaf::detail::tools {

// Returns the exit status. Throws `Error` for a bad setting.
int list_devices();

}  // namespace sheaf::detail::tools
