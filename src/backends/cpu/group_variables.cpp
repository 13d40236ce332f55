#include "backends/cpu/group_variables.hpp"

#include <algorithm>
#include <memory>

#include "backends/cpu/sanitizers.hpp"
#include "support/error.hpp"

namespace sheaf::detail::cpu {

void GroupVariables::clear() noexcept {
  if (count_ == 0) return;
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(memory_.data(), used_);
  used_ = count_ = 0;
}

void* GroupVariables::find(const void* key, std::size_t bytes, std::size_t alignment) noexcept {
  for (std::size_t i = 0; i < count_; ++i) {
    if (variables_[i].key == key) return variables_[i].address;
  }
  const std::size_t red_zone = __asan_poison_memory_region ? std::clamp<std::size_t>(bytes / 32 * 8, 128, 4096) : 0;
  std::byte* const start = memory_.data() + used_;
  void* address = start + red_zone;
  std::size_t room = memory_.size() - std::min(used_ + red_zone, memory_.size());
  // A row of an array should not straddle cache lines, nor a variable share AddressSanitizer's granule with another.
  alignment = std::max<std::size_t>(alignment, bytes >= 64 ? 64 : 8);
  const std::size_t padded = (bytes + 7) / 8 * 8 + red_zone;
  if (count_ == variables_.size() || std::align(alignment, padded, address, room) == nullptr) {
    fatal("a kernel's work-group variables do not fit in local memory");
  }
  used_ = static_cast<std::byte*>(address) + padded - memory_.data();
  if (__asan_poison_memory_region) {
    __asan_poison_memory_region(start, memory_.data() + used_ - start);
    __asan_unpoison_memory_region(address, bytes);
  }
  variables_[count_++] = {key, address};
  return address;
}

}  // namespace sheaf::detail::cpu
