// Starts the child of a fork afresh. See fork_guard.hpp.
#include <pthread.h>

#include "core/object/fork_guard.hpp"
#include "core/object/ledger.hpp"
#include "core/process/root.hpp"
#include "core/program/kernel_names.hpp"
#include "support/blocks.hpp"

namespace sheaf::detail {
namespace {

void start_afresh() {
  ++fork_depth;
  kernel_names::unlock_after_fork();
  blocks::reset_after_fork();
  ledger::reset_after_fork();
  Root::abandon_after_fork();
}

__attribute__((constructor)) void prepare_for_forks() {
  pthread_atfork(kernel_names::lock_for_fork, kernel_names::unlock_after_fork, start_afresh);
}

}  // namespace
}  // namespace sheaf::detail
