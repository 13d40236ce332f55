// The ways in which a thread waits for the scheduler, and in which work is left to be done when it is ready.
#pragma once

#include <vector>

#include "core/object/progress.hpp"
#include "core/schedule/point.hpp"

namespace sheaf::detail {

// Returns when the command has run. Throws if the caller is a host task that the command has to wait for.
void wait_until_complete(Point point);

// The same with a deadline, so the caller never runs the work itself. Returns whether the command has run.
bool complete_by(Point point, Clock::time_point deadline) noexcept;

// As `wait_until_complete`, and then until the closure of this command, or of all up to it in its timeline, has been
// destroyed. A closure's destructor does not wait for other destructors, so it may wait for anything without a
// deadlock.
void wait_for_command(Point point);
void wait_for_timeline(Point point);

// Whether the command has run, as far as is known or after asking the device. If so, its results may be used.
bool is_seen_complete(Point point) noexcept;
bool query(Point point) noexcept;

// Waits for a command unless it cannot run: gives up if it is behind a host accessor or the caller's own host task,
// or if it is behind another host task at `give_up`. Returns whether it is complete.
bool wait_if_runnable(Point point, Clock::time_point give_up) noexcept;

// Waits in that way for all that has been submitted, and for what was deferred until then.
// Returns whether there was anything to wait for.
bool drain_runnable(Clock::time_point give_up) noexcept;

// For a pool that is short of memory.
void drain_for_memory();

// Called after each submission, with no lock held: slows a thread that is far ahead of its timeline.
void keep_pace(Point submitted) noexcept;
// The same after a submission of many commands, whose last ticket says nothing about how often to look.
void keep_pace_now(Point submitted) noexcept;

// Something to do once some points are complete, without anybody waiting for them.
class Deferred : private Waiter {
 protected:
  ~Deferred() = default;

  // Calls `finish` now or later, with the restrictions of `Waiter::wake`.
  void defer() noexcept { wake(); }

  // Each of the points in turn, and then a null one.
  virtual Point take_point() noexcept = 0;
  virtual void finish() noexcept = 0;

 private:
  void wake() noexcept override;
};

}  // namespace sheaf::detail
