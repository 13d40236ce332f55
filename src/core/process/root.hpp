// All of the runtime's global state. It is made at first use and never destroyed, so any destructor may use it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/memory/allocations.hpp"
#include "core/object/host_threads.hpp"
#include "core/object/registry.hpp"
#include "core/process/device_filter.hpp"
#include "core/process/platform.hpp"
#include "core/program/modules.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

class Storage;

class Root {
 public:
  // Throws `Fault::configuration` for a bad setting, until it has once succeeded.
  static Root& get() {
    Root* root = if_started();
    return root != nullptr ? *root : start();
  }
  static Root* if_started() {
    sanitizers::acquire(&current_);
    return current_.load(std::memory_order_acquire);
  }

  // Adds a back end in front of the built-in ones. It must be called before anything else.
  static void start_with(const backend::Backend& backend);

  // In the child of a fork: the next use makes a new root, and the old one stays reachable.
  static void abandon_after_fork() noexcept;

  // The preferred ones first.
  const std::vector<std::unique_ptr<Platform>>& platforms() const { return platforms_; }

  // The first GPU that the program may see, or else the first device. Throws if there is none.
  Device& default_device();
  // Says why each back end has no device to show.
  std::string explain_absences();

  // The CPU, even if the program may not see it: buffers keep their host copies in its memory.
  Device& host();

  HostThreads& host_threads() { return host_threads_; }
  Allocations& allocations() { return allocations_; }
  Modules& shared_modules() { return shared_modules_; }
  Registry<Context>& contexts() { return contexts_; }
  Registry<Storage>& storages() { return storages_; }

  Timeline& adopt(std::unique_ptr<Timeline> timeline) noexcept;

  // Every timeline that there was when it was called, leased or not.
  class Timelines {
   public:
    explicit Timelines(Timeline* first = nullptr) : current_(first) {}
    Timelines begin() const { return *this; }
    static Timelines end() { return Timelines(); }
    Timeline& operator*() const { return *current_; }
    void operator++() { current_ = current_->next_in_root; }
    bool operator==(const Timelines&) const = default;

   private:
    Timeline* current_;
  };
  Timelines timelines() const { return Timelines(timelines_.load(std::memory_order_acquire)); }

 private:
  explicit Root(const std::vector<backend::Backend>& backends);
  static Root& start(std::optional<backend::Backend> extra = std::nullopt);

  // Release and acquire.
  static inline constinit std::atomic<Root*> current_{nullptr};
  std::atomic<Timeline*> timelines_{nullptr};

  const Root* const parents_;  // The root that was abandoned at a fork.
  const DeviceFilter filter_;
  std::vector<std::unique_ptr<Platform>> platforms_;
  HostThreads host_threads_;
  Allocations allocations_;
  Modules shared_modules_;
  Registry<Context> contexts_;
  Registry<Storage> storages_;
};

}  // namespace sheaf::detail
