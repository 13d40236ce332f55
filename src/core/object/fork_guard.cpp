#include "core/object/fork_guard.hpp"

#include "support/error.hpp"

namespace sheaf::detail {

std::uint16_t fork_depth = 0;

void ForkGuard::refuse() {
  throw Error(Fault::forked, "this object was made before fork() and belongs to the parent process; make a new one");
}

}  // namespace sheaf::detail
