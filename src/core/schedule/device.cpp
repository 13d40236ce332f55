#include "core/schedule/device.hpp"

#include <utility>

#include "core/process/root.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

Device::Device(Platform& platform, unsigned index, std::unique_ptr<backend::Device> native)
    : platform_(platform),
      index_(index),
      native_(std::move(native)),
      capabilities_(native_->capabilities()),
      memory_(*native_) {}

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

}  // namespace sheaf::detail
