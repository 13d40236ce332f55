#include "core/device.hpp"

#include <thread>
#include <utility>

#include "core/root.hpp"
#include "core/shutdown.hpp"
#include "core/timeline.hpp"

namespace sheaf::detail {

Device::Device(Platform& platform, unsigned index, std::unique_ptr<backend::Device> native)
    : platform_(platform), index_(index), native_(std::move(native)), info_(native_->info()), memory_(*native_) {}

Timeline& Device::take_timeline(backend::LaneOptions options) {
  if (const std::lock_guard lock(mutex_); Timeline*& first = spare_timelines_[options]) {
    return *std::exchange(first, first->next_in_pool);
  }
  const sanitizers::Hidden hidden;
  return Root::get().adopt(std::make_unique<Timeline>(*this, options));
}

void Device::return_timeline(Timeline& timeline) noexcept {
  const std::lock_guard lock(mutex_);
  timeline.next_in_pool = std::exchange(spare_timelines_[timeline.options()], &timeline);
}

void Device::close() noexcept {
  memory_.trim();
  native_->close();
}

bool Device::linger() {
  thread_local bool has_lingered = false;
  if (!is_exiting_thread() && !std::exchange(has_lingered, true)) std::this_thread::sleep_for(std::chrono::seconds(2));
  return true;
}

}  // namespace sheaf::detail
