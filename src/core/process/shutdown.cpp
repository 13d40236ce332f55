#include "core/process/shutdown.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/object/registry.hpp"
#include "core/process/root.hpp"
#include "core/schedule/host_access.hpp"
#include "core/schedule/timelines.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

using namespace std::chrono_literals;

// A host task may be waiting for something that will never happen now.
constexpr auto host_task_grace = 3s;
// Host tasks and destructors may submit more work, but a thread that outlives `main` may never stop doing so.
constexpr int most_rounds = 8;

constinit Clock::time_point give_up_at_exit;

bool is_in_kernel(const Root& root) {
  return std::ranges::any_of(root.adapters(), [](const auto& adapter) {
    return adapter->backend().is_in_kernel != nullptr && adapter->backend().is_in_kernel();
  });
}

void drain(Root& root, Clock::time_point give_up) {
  if (is_in_kernel(root)) return;  // A kernel has called `exit`, and would wait for itself.
  for (int round = 0; round < most_rounds; ++round) {
    const bool has_waited = drain_runnable(give_up);
    host_threads().wait_until_idle(give_up);
    if (!has_waited && round != 0) return;
  }
}

template <class Visitor>
void for_each_started_device(Root& root, Visitor visit) {
  for (const auto& adapter : root.adapters()) {
    if (!adapter->has_started()) continue;
    for (const auto& device : adapter->all_devices()) visit(*device);
  }
}

void save_buffers() {
  registry_of<Storage>().for_each([](Storage& storage) {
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
  begin_exiting();
  give_up_at_exit = Clock::now() + host_task_grace;
  drain(*root, give_up_at_exit);

  const auto for_each_driver = [&](void (Device::*action)() noexcept) {
    for_each_started_device(*root, [&](Device& device) {
      if (device.platform().backend().has_driver) (device.*action)();
    });
  };
  for_each_driver(&Device::mark_closed);
  for (Timeline& timeline : timelines()) timeline.clear_chains();
  save_buffers();
  for_each_driver(&Device::close);
}

// It runs after the destructors of the program and of every library that uses this one.
__attribute__((destructor(101))) void finalise() {
  Root* root = Root::if_started();
  if (root == nullptr) return;
  exit_hook();
  // A host task that has used up its grace gets no more, but one that a late destructor submitted gets a moment.
  drain(*root, std::max(give_up_at_exit, Clock::now() + 100ms));
  host_threads().stop_idle();
  for_each_started_device(*root, [](Device& device) { device.close(); });
  for (Timeline& timeline : timelines()) timeline.tidy();
  if (tracer) tracer->finish();
  if (checker) checker->finish();
  blocks::trim();
}

}  // namespace

void register_exit_hook() noexcept {
  if (std::atexit(exit_hook) != 0 && !is_exiting()) warn("cannot register an exit hook; work may be cut short at exit");
}

void settle() noexcept {
  if (Root* root = Root::if_started()) drain(*root, Clock::now() + host_task_grace);
}

}  // namespace sheaf::detail
