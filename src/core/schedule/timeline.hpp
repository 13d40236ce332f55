// The scheduler. A timeline is a sequence of commands on one device that complete in the order of their tickets.
//
// The submitting thread issues a command to the timeline's lane at once if the device can honour its dependencies.
// Otherwise the command parks, with those behind it, and whoever completes what it waits for issues it. Nothing here
// blocks on other work or runs a user's code, and no call recurses over a chain of commands.
//
// An operation that `may_block` is issued with no lock held, by a host thread or by a thread that waits for it,
// whichever comes first. Those behind it park meanwhile.
//
// A timeline is leased to a queue, or for a few commands, and goes back to `Timelines` when it has been let go and has
// nothing left to do. It is never destroyed. Locks are taken in the order storage, timeline, context, batcher, lane,
// progress.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "backends/api/backend.hpp"
#include "core/memory/device.hpp"
#include "core/object/error_sink.hpp"
#include "core/object/progress.hpp"
#include "core/program/library.hpp"
#include "core/schedule/batcher.hpp"
#include "core/schedule/command.hpp"
#include "support/fifo.hpp"

namespace sheaf::detail {

class Context;

enum class QueueId : std::uint64_t { none };

// On whose behalf a timeline works.
struct Submitter {
  Context& context;
  ErrorSink& sink;
  QueueId queue_id;  // None for the runtime itself.
};

// What a point is waiting for.
struct Obstacle {
  enum class Kind {
    device,     // Work that is under way, or nothing any more.
    host_task,  // A host task on another thread, which may be blocked.
    hold,       // A host accessor.
    caller,     // The host task that the calling thread is running.
    other,      // The point `other`.
  };
  Kind kind;
  Point other{};
};

class Timeline final : public backend::LaneObserver, private HostJob {
 public:
  static constexpr Rank rank = Rank::timeline;

  Timeline(Device& device, backend::LaneOptions options);
  ~Timeline();

  // Takes a spare timeline. The caller lets it go with `release`.
  static Timeline& lease(Device& device, const Submitter& submitter, backend::LaneOptions options = {});
  void release() noexcept;

  // Submits the command on a timeline of its own.
  static Point submit_alone(Device& device, const Submitter& submitter, CommandPtr& command);

  // Takes the command and gives it the next ticket. If it throws, nothing has happened and the caller keeps it.
  Point submit(CommandPtr& command);
  // The same, but only if the timeline was let go by this queue and `last` is its last ticket. Else returns no point.
  Point extend(QueueId queue_id, Ticket last, CommandPtr& command);

  // Whether the lane could take the command now, were nothing parked. Once true, it stays true.
  bool can_issue(const Command& command) const { return !first_blocker(command); }

  // One of the command's observers has gone. Once all have, the lane need not be able to tell it from later ones.
  void forget(Ticket ticket) noexcept {
    if (joins_lanes_) observed_.forget(ticket);
  }

  void end_hold() noexcept;

  // The lane, for its stream. One that it borrows goes back when the lease ends.
  backend::Lane& lane();
  // The same, for users who may call the driver at any time. Launches go singly until the lease ends.
  backend::Lane& shared_lane();

  Device& device() const { return device_; }
  backend::LaneOptions options() const { return options_; }
  Ticket completed() const { return progress_.completed(); }
  Point end() const { return {const_cast<Timeline*>(this), submitted_.load(std::memory_order_acquire)}; }
  bool is_idle() const { return completed() >= end().ticket; }
  const Progress& progress() const { return progress_; }
  QueueId queue_id() const { return queue_id_.load(std::memory_order_relaxed); }

  // Returns false, and keeps nothing, if the ticket is already complete.
  bool notify_at(Ticket ticket, Waiter& waiter) noexcept;
  bool stop_notifying(Waiter& waiter) noexcept { return progress_.remove(waiter); }

  void finish_notifying() noexcept { progress_.finish_waking(); }

  // See `Lane::help` and `Lane::poll`.
  void help(Ticket ticket) noexcept;
  void poll() noexcept;

  // See `Batcher`.
  void send_gathered(Ticket last) noexcept {
    if (Batcher* batcher = this->batcher()) batcher->send(last);
  }
  void clear_chains() noexcept {
    if (Batcher* batcher = this->batcher()) batcher->clear();
  }

  // Issues an operation up to the ticket that `may_block`, if it is its turn. Returns whether there was one.
  bool issue_blocking(Ticket last) noexcept;
  // Returns when the lane has all the commands so far, unless they are held: by a host task, a host accessor or another
  // device.
  void flush() noexcept;

  // For `Context::note_work`: succeeds if nothing has come since the ticket. The next command activates it again.
  bool try_deactivate(Ticket last) noexcept;

  // Whether the command has reached its lane or its host thread.
  bool has_started(Ticket ticket);
  Obstacle obstacle(Ticket ticket);

  // Blocks until the closures of the complete commands in [first, last] have been destroyed.
  void wait_until_released(Ticket first, Ticket last);

  // The last pending command that needs the library's code, and a way out for those that cannot run before it goes.
  Point last_using(const Library& library);
  void cancel_using(const Library& library) noexcept;

  // For the checker: visits the commands that the lane has not been given, in order and under the lock, and returns
  // the addresses of what the lease holds.
  std::pair<const Object*, const Object*> inspect(const std::function<void(const Command&)>& visit);

  // Frees commands that have completed, which otherwise a later submission does.
  void tidy() noexcept;

  void failed(std::exception_ptr error) noexcept override;

  Timeline* next_in_process = nullptr;
  Timeline* next_spare = nullptr;
  // Guarded by the context's lock.
  struct {
    std::size_t place = 0;
    Ticket noted = 0;
  } in_context;
  // What had completed when a submitter last gave up waiting. Relaxed: it only decides whether to wait.
  std::atomic<Ticket> stalled_at{Progress::nothing_awaited};

 private:
  friend class Command;

  // Calls a member when a ticket completes.
  template <void (Timeline::*Action)() noexcept>
  struct Alarm final : Waiter {
    explicit Alarm(Timeline& timeline) : owner(timeline) {}
    void wake() noexcept override { (owner.*Action)(); }
    Timeline& owner;
  };

  struct Issuer final : HostJob {
    explicit Issuer(Timeline& timeline) : owner(timeline) {}
    void run_on_host() noexcept override;
    Timeline& owner;
    bool is_posted = false;  // Guarded by the timeline's mutex.
  };

  void reached(Ticket ticket) noexcept override { progress_.advance(ticket); }
  Ticket awaited() const noexcept override { return progress_.awaited(); }

  Batcher* batcher() const { return batcher_.load(std::memory_order_acquire); }
  void classify(Command& command) const noexcept;
  void hand_over(backend::Lane& lane, Command& command);
  void hand_over_with_joins(backend::Lane& lane, Command& command);
  bool is_held(Ticket ticket) const;

  // With the mutex held.
  backend::Lane& opened_lane();
  Point append(CommandPtr& command);
  Point first_blocker(const Command& command) const;
  void park(Command& command, bool is_next) noexcept;
  void note_if_held(const Command& command) noexcept;
  void issue(Command& command);
  void note_issued(Command& command) noexcept;
  void offer_blocking(Command& command) noexcept;
  void wait_for_turn_of_blocking() noexcept;
  void fail_parked(Command& command, std::exception_ptr error) noexcept;
  bool issue_unless_lost(Command& command);
  void start(Command& command) noexcept;
  void unpark() noexcept;
  void sweep() noexcept;
  void add_unreleased(Command& command) noexcept;
  void remove_unreleased(Command& command) noexcept;

  void resume() noexcept;
  bool finish_on_host(Command& command) noexcept;
  void retire(Command& command) noexcept;

  void check_drained() noexcept;
  void end_lease_if_drained(std::unique_lock<std::mutex>& lock, bool may_run_user_code) noexcept;
  void end_lease(bool may_run_user_code) noexcept;
  void run_on_host() noexcept override { end_lease(true); }

  Device& device_;
  const backend::LaneOptions options_;
  const bool joins_lanes_;

  std::mutex mutex_;
  // Written under the mutex. Their release stores publish the commands and the lane.
  std::atomic<Ticket> submitted_{0};
  std::atomic<Ticket> issued_{0};  // The last ticket that the lane was given.
  std::atomic<backend::Lane*> lane_{nullptr};
  std::atomic<Batcher*> batcher_{nullptr};        // Points to `own_batcher_`, if there is one.
  std::atomic<QueueId> queue_id_{QueueId::none};  // Written under the mutex; elsewhere only a hint.
  Fifo<Command, &Command::next> parked_;
  Fifo<Command, &Command::next> in_lane_;  // But for those with a closure to destroy.
  Command* on_host_ = nullptr;             // The host task, hold or blocking issue under way.
  bool is_active_ = false;                 // The context knows that it may have new work.
  Point blocker_;                          // What `resumer_` waits for, if anything.
  Alarm<&Timeline::resume> resumer_{*this};

  // `on_host_`, until a thread has begun to issue it. Written under the mutex; elsewhere only a hint.
  std::atomic<Command*> unclaimed_{nullptr};
  Issuer issuer_{*this};
  // The last run of tickets that were held when they came. Written under the mutex. Relaxed: a reader cares only for
  // submissions that came before its own.
  std::atomic<Ticket> held_from_{0};
  std::atomic<Ticket> held_until_{0};

  // Commands whose closures have yet to be destroyed, and the first one's ticket (released when it changes).
  Fifo<Command, &Command::next_unreleased> unreleased_;
  std::atomic<Ticket> first_unreleased_{Progress::nothing_awaited};
  std::condition_variable released_;

  enum class Lease {
    none,
    held,
    draining,
    awaiting,  // Draining, and `drain_alarm_` is set.
  };
  Lease lease_ = Lease::none;
  Owned<Context, rank> context_;
  Owned<ErrorSink, rank> sink_;
  Alarm<&Timeline::check_drained> drain_alarm_{*this};

  Progress progress_;

  ObservedTickets observed_;
  std::optional<Batcher> own_batcher_;
};

inline bool is_complete(Point point) { return !point || point.timeline->completed() >= point.ticket; }

}  // namespace sheaf::detail
