#include "core/process/platform.hpp"

namespace sheaf::detail {

Context& Platform::default_context() {
  require_own();
  if (Context* context = default_context_.load(std::memory_order_acquire)) return *context;
  const std::lock_guard lock(mutex_);
  if (default_context_ == nullptr) default_context_ = make<Context>(devices_, nullptr, Kind::internal).detach();
  return *default_context_;
}

}  // namespace sheaf::detail
