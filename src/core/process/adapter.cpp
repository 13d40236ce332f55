#include "core/process/adapter.hpp"

#include <algorithm>

#include "core/process/shutdown.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"

namespace sheaf::detail {

Adapter::Adapter(const backend::Backend& backend, const DeviceFilter& filter, std::string refusal, Adapter* preferred)
    : backend_(backend), filter_(filter), preferred_(preferred), failure_(std::move(refusal)) {}

const std::vector<Device*>& Adapter::devices() {
  if (filter_.may_allow(backend_)) start();
  return devices_;
}

const std::vector<std::unique_ptr<Device>>& Adapter::all_devices() {
  start();
  return all_devices_;
}

std::string Adapter::why_absent() {
  if (!filter_.may_allow(backend_)) return filter_.text() + " leaves it out.";
  if (all_devices().empty()) return failure_ + ". " + backend_.remedy;
  const auto is_usable = [](const auto& device) { return device->capabilities().why_unusable.empty(); };
  const auto count = std::ranges::count_if(all_devices_, is_usable);
  if (count == 0) return "none of its devices can be used.";
  if (std::ranges::all_of(all_devices_, [&](const auto& device) { return is_shown_elsewhere(*device); })) {
    return std::string("its devices are listed under ") + preferred_->backend().name + ".";
  }
  return filter_.text() + " matches none of its " + std::to_string(count) + (count == 1 ? " device." : " devices.");
}

bool Adapter::is_shown_elsewhere(const Device& device) {
  const std::array<char, 16>& uuid = device.capabilities().uuid;
  if (preferred_ == nullptr || uuid == std::array<char, 16>{}) return false;
  return std::ranges::any_of(preferred_->devices(), [&](Device* other) { return other->capabilities().uuid == uuid; });
}

void Adapter::start() {
  if (has_started()) return sanitizers::acquire(this);
  require_own();
  const std::lock_guard lock(mutex_);
  if (has_started()) return;
  if (backend_.has_driver && is_exiting() && failure_.empty()) failure_ = "the process is exiting";

  if (preferred_ != nullptr) preferred_->devices();  // It may throw, which is harmless only before this driver starts.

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
  std::map<std::uint32_t, Platform> platforms;
  std::vector<Device*> shown;
  for (auto& native : natives) {
    Platform& platform = platforms.try_emplace(native->capabilities().platform, backend_).first->second;
    Device& device =
        *all.emplace_back(std::make_unique<Device>(platform, all.size(), std::move(native), drain_for_memory));
    if (!device.capabilities().why_unusable.empty()) continue;
    if (!filter_.allows(backend_, device.index(), device.capabilities()) || is_shown_elsewhere(device)) continue;
    platform.add(device);
    shown.push_back(&device);
  }
  platforms_ = std::move(platforms);
  all_devices_ = std::move(all);
  if (!shown.empty()) devices_ = std::move(shown);  // A reader that the filter turned away may be looking at it.
  sanitizers::release(this);
  has_started_.store(true, std::memory_order_release);
}

}  // namespace sheaf::detail
