#include "core/memory/device.hpp"

#include <utility>

namespace sheaf::detail {

Device::Device(Platform& platform, unsigned index, std::unique_ptr<backend::Device> native, void (*drain)())
    : platform_(platform),
      index_(index),
      native_(std::move(native)),
      capabilities_(native_->capabilities()),
      memory_(*native_, drain) {}

void Device::close() noexcept {
  memory_.trim();
  native_->close();
}

}  // namespace sheaf::detail
