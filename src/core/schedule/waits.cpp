#include "core/schedule/waits.hpp"

#include <algorithm>
#include <thread>

#include "core/schedule/timelines.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

using namespace std::chrono_literals;

// How long a wait that may have to be given up sleeps before it looks at what is in the way.
constexpr auto slice = 10ms;

constexpr Ticket pace_interval = 64;
constexpr Ticket most_ahead = 1024;

class Sleeper final : public Waiter {
 public:
  void wake() noexcept override { flag.set(); }
  Flag flag;
};

bool sleep_until(Point point, Clock::time_point deadline) noexcept {
  Sleeper sleeper;
  if (!point.timeline->notify_at(point.ticket, sleeper) || sleeper.flag.wait(deadline)) return true;
  return !point.timeline->stop_notifying(sleeper) && sleeper.flag.wait();
}

Obstacle::Kind root_obstacle(Point point) {
  Obstacle obstacle{Obstacle::Kind::other, point};
  while (obstacle.kind == Obstacle::Kind::other) obstacle = obstacle.other.timeline->obstacle(obstacle.other.ticket);
  return obstacle.kind;
}

void block(Point point) {
  point.timeline->help(point.ticket);
  if (Command::running_task() == nullptr) {
    if (!is_complete(point)) sleep_until(point, never);
    return;
  }
  do {
    if (root_obstacle(point) == Obstacle::Kind::caller) {
      throw Error(Fault::invalid, "a host task waited for work that cannot end before the host task itself does");
    }
  } while (!sleep_until(point, Clock::now() + slice));
}

void wait_for_closures(Point point, Ticket first) {
  if (!point) return;
  if (!is_complete(point)) block(point);
  if (!Command::is_releasing()) point.timeline->wait_until_released(first, point.ticket);
  sanitizers::acquire(point.timeline);
}

}  // namespace

void wait_until_complete(Point point) {
  if (!point) return;
  if (!is_complete(point)) block(point);
  sanitizers::acquire(point.timeline);
}

bool complete_by(Point point, Clock::time_point deadline) noexcept {
  // Asking a driver sees the end of a short command sooner than being woken does.
  if (point && point.timeline->device().capabilities().is_gpu) {
    const Clock::time_point polled_until = std::min(deadline, Clock::now() + 2ms);
    while (!query(point) && Clock::now() < polled_until) std::this_thread::yield();
  }
  return query(point) || (Clock::now() < deadline && sleep_until(point, deadline) && is_seen_complete(point));
}

void wait_for_command(Point point) { wait_for_closures(point, point.ticket); }

void wait_for_timeline(Point point) { wait_for_closures(point, 0); }

bool is_seen_complete(Point point) noexcept {
  if (!is_complete(point)) return false;
  if (point) sanitizers::acquire(point.timeline);
  return true;
}

bool query(Point point) noexcept {
  if (!is_complete(point)) {
    point.timeline->send_gathered(point.timeline->end().ticket);
    point.timeline->poll();
  }
  return is_seen_complete(point);
}

bool wait_if_runnable(Point point, Clock::time_point give_up) noexcept {
  while (!query(point)) {
    const Obstacle::Kind obstacle = root_obstacle(point);
    if (obstacle == Obstacle::Kind::hold || obstacle == Obstacle::Kind::caller) return false;
    if (obstacle == Obstacle::Kind::host_task && Clock::now() >= give_up) return false;
    sleep_until(point, Clock::now() + slice);
  }
  return true;
}

bool drain_runnable(Clock::time_point give_up) noexcept {
  bool has_waited = false;
  for (Timeline& timeline : timelines()) {
    const Point end = timeline.end();
    const bool was_busy = !is_complete(end);
    has_waited |= wait_if_runnable(end, give_up) && was_busy;
    timeline.finish_notifying();
  }
  return has_waited;
}

void drain_for_memory() { drain_runnable(Clock::now() + 1s); }

// What is ahead may be waiting for this very thread, so the wait ends when nothing has completed for a while. After
// that, work that a device is running still slows the thread a little, and work that waits for the host does not.
void keep_pace(Point submitted) noexcept {
  if (submitted.ticket % pace_interval != 0) return;
  Timeline& timeline = *submitted.timeline;
  timeline.poll();
  Ticket completed = timeline.completed();
  if (submitted.ticket <= completed + most_ahead) return;

  const Point goal{&timeline, submitted.ticket - most_ahead / 2};
  if (completed == timeline.stalled_at.load(std::memory_order_relaxed)) {
    if (submitted.ticket % most_ahead != 0 || root_obstacle(goal) != Obstacle::Kind::device) return;
  }
  while (!sleep_until(goal, Clock::now() + slice)) {
    if (timeline.completed() == completed) return timeline.stalled_at.store(completed, std::memory_order_relaxed);
    completed = timeline.completed();
  }
}

void keep_pace_now(Point submitted) noexcept {
  if (submitted.ticket <= submitted.timeline->completed() + most_ahead) return;
  keep_pace({submitted.timeline, submitted.ticket / pace_interval * pace_interval});
}

void Deferred::wake() noexcept {
  while (const Point point = take_point()) {
    if (point.timeline->notify_at(point.ticket, *this)) return;
  }
  finish();
}

}  // namespace sheaf::detail
