// State that each process has once: made at first use, never destroyed, and made anew in the child of a fork.
#pragma once

#include <atomic>
#include <memory>

#include "core/object/fork_guard.hpp"
#include "support/sanitizers.hpp"

namespace sheaf::detail {

// Threads that race may each make a `T`; all but one are deleted unused.
template <class T>
T& per_process() {
  struct Instance : ForkGuard {
    const Instance* parents = nullptr;  // It stays reachable.
    T value;
  };
  static constinit std::atomic<Instance*> current{nullptr};  // Release and acquire.
  Instance* seen = current.load(std::memory_order_acquire);
  if (seen == nullptr || seen->is_inherited()) [[unlikely]] {
    auto fresh = std::make_unique<Instance>();
    fresh->parents = seen;
    sanitizers::release(&current);
    if (current.compare_exchange_strong(seen, fresh.get(), std::memory_order_acq_rel)) seen = fresh.release();
  }
  sanitizers::acquire(&current);
  return seen->value;
}

}  // namespace sheaf::detail
