// Devices of one back end that can share memory and contexts. It is never destroyed.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "backends/api/backend.hpp"
#include "core/memory/device.hpp"
#include "core/schedule/context.hpp"

namespace sheaf::detail {

class Platform : public ForkGuard {
 public:
  explicit Platform(const backend::Backend& backend) : backend_(backend) {}

  const backend::Backend& backend() const { return backend_; }

  // The devices that the program may see. They are all added before it sees the platform.
  const std::vector<Device*>& devices() const { return devices_; }
  void add(Device& device) { devices_.push_back(&device); }

  // A context with all of `devices`, which lasts until the process ends.
  Context& default_context();

 private:
  const backend::Backend& backend_;
  std::vector<Device*> devices_;
  std::mutex mutex_;
  std::atomic<Context*> default_context_{nullptr};  // Set once, under the mutex, and releases the context.
};

}  // namespace sheaf::detail
