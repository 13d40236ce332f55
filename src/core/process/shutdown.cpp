#include "core/process/shutdown.hpp"

#include <atomic>
#include <cstdlib>
#include <thread>
#include <utility>

#include "backends/cpu/work.hpp"
#include "core/process/root.hpp"
#include "core/schedule/host_access.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

using namespace std::chrono_literals;

// A host task may be waiting for something that will never happen now.
constexpr auto host_task_grace = 3s;
// Host tasks and destructors may submit more work, but a thread that outlives `main` may never stop doing so.
constexpr int most_rounds = 8;

// The depth of the process that is exiting, plus one. Relaxed: it orders nothing.
constinit std::atomic<int> exiting_depth{0};
constinit thread_local bool may_linger = true;
constinit Clock::time_point give_up_at_exit;

void drain(Root& root, Clock::time_point give_up) {
  if (cpu::is_performing()) return;  // A kernel has called `exit`, and would wait for itself.
  for (int round = 0; round < most_rounds; ++round) {
    const bool has_waited = drain_runnable(give_up);
    root.host_threads().wait_until_idle(give_up);
    if (!has_waited && round != 0) return;
  }
}

template <class Visitor>
void for_each_started_device(Root& root, Visitor visit) {
  for (const auto& platform : root.platforms()) {
    if (!platform->has_started()) continue;
    for (const auto& device : platform->all_devices()) visit(*device);
  }
}

void save_buffers(Root& root) {
  root.storages().for_each([](Storage& storage) {
    try {
      if (storage.is_only_on_devices()) wait_if_runnable(fetch_to_host(storage), give_up_at_exit);
    } catch (const std::exception& error) {
      warn("a buffer could not be copied back from its device at exit:");
      warn(error.what());
    }
  });
}

void exit_hook() {
  Root* root = Root::if_started();
  if (root == nullptr || is_exiting()) return;
  may_linger = false;
  exiting_depth.store(fork_depth + 1, std::memory_order_relaxed);
  give_up_at_exit = Clock::now() + host_task_grace;
  drain(*root, give_up_at_exit);

  const auto for_each_driver = [&](void (Device::*action)() noexcept) {
    for_each_started_device(*root, [&](Device& device) {
      if (device.platform().backend().has_driver) (device.*action)();
    });
  };
  for_each_driver(&Device::mark_closed);
  save_buffers(*root);
  for_each_driver(&Device::close);
}

// It runs after the destructors of the program and of every library that uses this one.
__attribute__((destructor(101))) void finalise() {
  Root* root = Root::if_started();
  if (root == nullptr) return;
  exit_hook();
  // A host task that has used up its grace gets no more, but one that a late destructor submitted gets a moment.
  drain(*root, std::max(give_up_at_exit, Clock::now() + 100ms));
  root->host_threads().stop_idle();
  for_each_started_device(*root, [](Device& device) { device.close(); });
  for (Timeline& timeline : root->timelines()) timeline.tidy();
  if (tracer) tracer->finish();
  if (checker) checker->finish();
  blocks::trim();
}

}  // namespace

void register_exit_hook() noexcept {
  if (std::atexit(exit_hook) != 0 && !is_exiting()) warn("cannot register an exit hook; work may be cut short at exit");
}

bool is_exiting() noexcept { return exiting_depth.load(std::memory_order_relaxed) == fork_depth + 1; }

void linger_at_exit() noexcept {
  if (std::exchange(may_linger, false)) std::this_thread::sleep_for(2s);
}

void settle() noexcept {
  if (Root* root = Root::if_started()) drain(*root, Clock::now() + host_task_grace);
}

}  // namespace sheaf::detail
