#include "core/object/exit_state.hpp"

#include <atomic>
#include <thread>
#include <utility>

#include "core/object/fork_guard.hpp"

namespace sheaf::detail {
namespace {

// The depth of the process that is exiting, plus one. Relaxed: it orders nothing.
constinit std::atomic<int> exiting_depth{0};
constinit thread_local bool may_linger = true;

}  // namespace

void begin_exiting() noexcept {
  may_linger = false;
  exiting_depth.store(fork_depth + 1, std::memory_order_relaxed);
}

bool is_exiting() noexcept { return exiting_depth.load(std::memory_order_relaxed) == fork_depth + 1; }

void linger_at_exit() noexcept {
  if (std::exchange(may_linger, false)) std::this_thread::sleep_for(std::chrono::seconds(2));
}

}  // namespace sheaf::detail
