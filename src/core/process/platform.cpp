#include "core/process/platform.hpp"

#include <algorithm>

#include "core/process/shutdown.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {

Platform::Platform(const backend::Backend& backend, const DeviceFilter& filter, std::string refusal)
    : backend_(backend), filter_(filter), failure_(std::move(refusal)) {}

const std::vector<Device*>& Platform::devices() {
  if (filter_.may_allow(backend_)) start();
  return devices_;
}

const std::vector<std::unique_ptr<Device>>& Platform::all_devices() {
  start();
  return all_devices_;
}

std::string Platform::why_absent() {
  if (!filter_.may_allow(backend_)) return filter_.text() + " leaves it out.";
  if (all_devices().empty()) return failure_ + ". " + backend_.remedy;
  const auto is_usable = [](const auto& device) { return device->capabilities().why_unusable.empty(); };
  const auto count = std::ranges::count_if(all_devices_, is_usable);
  if (count == 0) return "none of its devices can be used.";
  return filter_.text() + " matches none of its " + std::to_string(count) + (count == 1 ? " device." : " devices.");
}

Context& Platform::default_context() {
  require_own();
  if (Context* context = default_context_if_any()) return *context;
  start();
  const std::lock_guard lock(mutex_);
  if (default_context_ == nullptr) default_context_ = make<Context>(devices_, nullptr, Kind::internal).detach();
  return *default_context_;
}

void Platform::start() {
  if (has_started()) return sanitizers::acquire(this);
  require_own();
  const std::lock_guard lock(mutex_);
  if (has_started()) return;
  if (backend_.has_driver && is_exiting() && failure_.empty()) failure_ = "the process is exiting";

  std::vector<std::unique_ptr<backend::Device>> natives;
  try {
    if (failure_.empty()) natives = backend_.start();
  } catch (const Error& error) {
    if (error.fault() == Fault::configuration) throw;
    failure_ = error.what();
  }
  // Hooks run in reverse order, so this one comes before any that the driver has just registered.
  if (backend_.has_driver && !natives.empty()) register_exit_hook();

  std::vector<std::unique_ptr<Device>> all;
  std::vector<Device*> shown;
  for (auto& native : natives) {
    Device& device =
        *all.emplace_back(std::make_unique<Device>(*this, all.size(), std::move(native), drain_for_memory));
    if (!device.capabilities().why_unusable.empty()) continue;
    if (filter_.allows(backend_, device.index(), device.capabilities())) shown.push_back(&device);
  }
  all_devices_ = std::move(all);
  if (!shown.empty()) devices_ = std::move(shown);  // A reader that the filter turned away may be looking at it.
  sanitizers::release(this);
  has_started_.store(true, std::memory_order_release);
}

}  // namespace sheaf::detail
