#include "core/object/object.hpp"

namespace sheaf::detail {
namespace {

// Inherited objects that this process has dropped stay reachable, so that leak checkers are silent.
struct Abandoned {
  const Object* object;
  const Abandoned* next;
};
constinit std::atomic<const Abandoned*> abandoned{nullptr};

}  // namespace

bool Object::try_retain() noexcept {
  std::uint32_t count = references_.load(std::memory_order_relaxed);
  while (count != 0 && !references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
  }
  return count != 0;
}

bool Object::release_unless_last() noexcept {
  sanitizers::release(this);
  std::uint32_t count = references_.load(std::memory_order_relaxed);
  while (count != 1 && !references_.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel)) {
  }
  return count != 1;
}

void Object::last_released() noexcept {
  sanitizers::acquire(this);
  if (!is_inherited()) {
    if (record_ != nullptr) checker->released(*record_);
    return destroy();
  }
  if (auto* entry = new (std::nothrow) Abandoned{this, nullptr}) entry->next = abandoned.exchange(entry);
}

std::uint64_t new_id() noexcept {
  static constinit std::atomic<std::uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace sheaf::detail
