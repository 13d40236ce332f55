// A timeline's lease: from the spare ones to a submitter, and back once its work has drained.
#include "core/schedule/context.hpp"
#include "core/schedule/timelines.hpp"

namespace sheaf::detail {

Timeline& Timeline::lease(Device& device, const Submitter& submitter, backend::LaneOptions options) {
  Timeline& timeline = timelines().take(device, options);
  timeline.is_active_ = true;  // No context has it yet, so nothing else reads this.
  try {
    submitter.context.add_timeline(timeline);
  } catch (...) {
    timelines().give_back(timeline);
    throw;
  }
  const std::lock_guard lock(timeline.mutex_);
  timeline.lease_ = Lease::held;
  timeline.context_ = submitter.context;
  timeline.sink_ = submitter.sink;
  timeline.queue_id_.store(submitter.queue_id, std::memory_order_relaxed);
  return timeline;
}

Point Timeline::submit_alone(Device& device, const Submitter& submitter, CommandPtr& command) {
  const struct Lessee {
    Timeline& timeline;
    ~Lessee() { timeline.release(); }
  } lessee{lease(device, submitter)};
  return lessee.timeline.submit(command);
}

// The caller still holds the context and the sink, or is where a user's code may run.
void Timeline::release() noexcept {
  std::unique_lock lock(mutex_);
  lease_ = Lease::draining;
  context_->draining().add(1);
  end_lease_if_drained(lock, true);
}

void Timeline::check_drained() noexcept {
  std::unique_lock lock(mutex_);
  lease_ = Lease::draining;
  end_lease_if_drained(lock, false);
}

// Whatever keeps the lease from ending calls this again when it is over.
void Timeline::end_lease_if_drained(std::unique_lock<std::mutex>& lock, bool may_run_user_code) noexcept {
  if (lease_ != Lease::draining) return;
  if (notify_at(end().ticket, drain_alarm_)) {
    lease_ = Lease::awaiting;
    return;
  }
  if (on_host_ != nullptr || !unreleased_.empty()) return;
  lease_ = Lease::none;
  queue_id_.store(QueueId::none, std::memory_order_relaxed);
  sweep();
  lock.unlock();
  if (!may_run_user_code && sink_->holds_user_objects()) {
    host_threads().post(*this);
  } else {
    end_lease(may_run_user_code);
  }
}

// The references go last, when the timeline is no longer involved.
void Timeline::end_lease(bool may_run_user_code) noexcept {
  Ref<Context> context = std::move(context_);
  const Ref<ErrorSink> sink = std::move(sink_);
  context->remove_timeline(*this);
  if (backend::Lane* lane = lane_.load()) lane->return_stream();
  if (Batcher* batcher = this->batcher()) {
    batcher->clear();
    batcher->set_enabled(true);
  }
  timelines().give_back(*this);
  context->draining().remove(1);
  if (!may_run_user_code) context.detach()->release_without_blocking();
}

}  // namespace sheaf::detail
