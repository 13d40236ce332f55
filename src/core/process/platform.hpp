// A back end and its devices. It starts when somebody first asks for them, and is never destroyed.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/api/backend.hpp"
#include "core/memory/device.hpp"
#include "core/process/device_filter.hpp"
#include "core/schedule/context.hpp"

namespace sheaf::detail {

class Platform : public ForkGuard {
 public:
  // `refusal`, if not empty, says why the back end must not be started.
  Platform(const backend::Backend& backend, const DeviceFilter& filter, std::string refusal);

  const backend::Backend& backend() const { return backend_; }

  // The devices that the program may see. The back end is not started if the filter rules all of it out.
  const std::vector<Device*>& devices();
  // Those too that the filter hides, or that cannot be used.
  const std::vector<std::unique_ptr<Device>>& all_devices();
  // Why `devices` is empty.
  std::string why_absent();

  bool has_started() const { return has_started_.load(std::memory_order_acquire); }

  // A context with all of `devices`, which lasts until the process ends.
  Context& default_context();
  // Null if nobody has asked for it.
  Context* default_context_if_any() const { return default_context_.load(std::memory_order_acquire); }

 private:
  void start();

  const backend::Backend backend_;
  const DeviceFilter& filter_;

  std::mutex mutex_;
  std::atomic<bool> has_started_{false};  // Releases the three members below, which then never change.
  std::vector<std::unique_ptr<Device>> all_devices_;
  std::vector<Device*> devices_;
  std::string failure_;
  std::atomic<Context*> default_context_{nullptr};  // Set once, under the mutex.
};

}  // namespace sheaf::detail
