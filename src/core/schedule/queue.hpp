// Puts commands on timelines.
//
// An in-order queue is one timeline. An out-of-order queue keeps a few for commands that can be issued at once, and
// puts each command that has to wait for the host on a timeline of its own, where it holds up only what depends on it.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "core/object/error_sink.hpp"
#include "core/schedule/context.hpp"
#include "core/schedule/timeline.hpp"

namespace sheaf::detail {

class Sequence;

struct QueueOptions {
  bool is_in_order = false;
  bool profiles = false;
  backend::LaneOptions lane{};  // Commands that an out-of-order queue parks do without them.
  std::uint32_t tag = 0;        // What the face wants to find again. The core does not read it.
};

class Queue final : public Object, public blocks::Pooled {
 public:
  static constexpr Rank rank = Rank::queue;

  // With no handler of its own, it has the context's.
  Queue(Context& context, Device& device, QueueOptions options, const ErrorHandler& handler, Kind kind = Kind::queue);
  // Does not wait for work. Errors that have already arrived go to the handler.
  ~Queue() override;

  Context& context() const { return *context_; }
  Device& device() const { return device_; }
  ErrorSink& sink() const { return *sink_; }
  QueueOptions options() const { return options_; }
  Submitter submitter() const { return {*context_, *sink_, id_}; }
  Timeline& first_timeline() const { return *timelines_.front(); }  // An in-order queue has no other.
  Variables& variables() const { return variables_; }

  void describe(Description& description) const override;

  // As `Timeline::submit`. It does not block.
  Point enqueue(CommandPtr& command);
  // Enqueues a command that has no event and uses no storage, and keeps pace. Throws if the device has gone.
  Point submit(CommandPtr& command, Sequence* sequence = nullptr);
  // Called after `enqueue`, with no lock held: slows a thread that is far ahead of the device, or of a shared lane.
  void keep_pace(Point submitted) noexcept;

  // Where the work that has been submitted so far ends.
  Points ends();
  // Waits for that work, and for its closures to be destroyed.
  void wait();

  // Later commands come after the point, even if the queue is out of order.
  void set_barrier(Point point);

  // The lane of its first timeline, whose stream a user is going to put work on. From now on `wait` covers that work.
  // So that such work keeps its place, an in-order queue also flushes each command before its submission returns.
  backend::Lane& share_lane();
  // Waits for that work, if there can be any. It does not wait for parked commands, so a host task may call it.
  void finish_shared_lane();

  // The id of what records the queue's commands instead of running them, or 0. Only `RecordedQueue` changes it.
  // Relaxed: the recorder has its own lock.
  std::atomic<std::uint64_t> recorder{0};

 private:
  static constexpr unsigned most_timelines = 4;

  Timeline& pick(const Command& command);
  Timeline& add_timeline();

  Owned<Context, rank> context_;
  Device& device_;
  const QueueOptions options_;
  const QueueId id_{new_id()};
  Owned<ErrorSink, rank> sink_;
  Variables& variables_;

  std::mutex mutex_;  // For adding timelines, and for the barrier.
  Point barrier_;
  std::atomic<bool> has_barrier_{false};  // Relaxed, as `has_extra_timelines_` is.
  std::atomic<bool> shares_lane_{false};  // Likewise.
  std::array<Timeline*, most_timelines> timelines_{};
  std::atomic<unsigned> timeline_count_{0};  // Releases the entries below it.
  std::atomic<unsigned> turn_{0};            // Relaxed: any value will do.
  std::atomic<bool> has_extra_timelines_{
      false};  // Relaxed: it is set before the submission returns, and never cleared.
};

}  // namespace sheaf::detail
