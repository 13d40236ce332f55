// A back end, with its platforms and devices. It starts when somebody first asks for them, and is never destroyed.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/process/device_filter.hpp"
#include "core/process/platform.hpp"

namespace sheaf::detail {

class Adapter : public ForkGuard {
 public:
  // `refusal`, if not empty, says why the back end must not be started. `preferred` is the one that it `yields_to`.
  Adapter(const backend::Backend& backend, const DeviceFilter& filter, std::string refusal, Adapter* preferred);

  const backend::Backend& backend() const { return backend_; }

  // The devices that the program may see. The back end is not started if the filter rules all of it out.
  const std::vector<Device*>& devices();
  // Those too that are hidden, or that cannot be used.
  const std::vector<std::unique_ptr<Device>>& all_devices();
  // Why `devices` is empty.
  std::string why_absent();

  bool has_started() const { return has_started_.load(std::memory_order_acquire); }

 private:
  void start();
  bool is_shown_elsewhere(const Device& device);

  const backend::Backend backend_;
  const DeviceFilter& filter_;
  Adapter* const preferred_;

  std::mutex mutex_;
  std::atomic<bool> has_started_{false};  // Releases the members below, which then never change.
  std::map<std::uint32_t, Platform> platforms_;
  std::vector<std::unique_ptr<Device>> all_devices_;
  std::vector<Device*> devices_;
  std::string failure_;
};

}  // namespace sheaf::detail
