#include "backends/common/spirv/interop.hpp"

namespace sheaf::detail::spirv {

void* Interop::thread_stream() {
  const Pass pass(device_.gate);
  pass.require();
  const std::lock_guard lock(mutex_);
  const std::thread::id thread = std::this_thread::get_id();
  if (const auto found = lent_.find(thread); found != lent_.end()) return found->second->handle();
  if (spare_.empty()) spare_.push_back(device_.driver->open_stream());
  Stream& stream = *lent_.emplace(thread, std::move(spare_.back())).first->second;
  spare_.pop_back();
  return stream.handle();
}

void Interop::finish_thread_stream() {
  const Pass pass(device_.gate);
  if (!pass) return;
  std::unique_lock lock(mutex_);
  Streams::node_type own = lent_.extract(std::this_thread::get_id());
  lock.unlock();
  if (own.empty()) return;
  for (const EventPointer end = own.mapped()->mark_end(); !end->has_ended();) end->wait();
  lock.lock();
  spare_.push_back(std::move(own.mapped()));
}

void Interop::close() noexcept {
  lent_.clear();
  spare_.clear();
}

}  // namespace sheaf::detail::spirv
