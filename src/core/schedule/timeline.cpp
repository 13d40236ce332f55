// A timeline's commands: submitting, parking, issuing and releasing them.
#include "core/schedule/timeline.hpp"

#include <algorithm>

#include "core/schedule/context.hpp"
#include "support/error.hpp"

namespace sheaf::detail {
namespace {

// Looking at `completed` takes a cache line from the thread that runs the lane, so it is not done for each command.
constexpr Ticket sweep_interval = 16;

// Tells ThreadSanitizer what the command comes after: what its submitter has done, and what it depends on.
[[gnu::cold, gnu::noinline]] void describe_ordering(Command& command, const Timeline& timeline, const ErrorSink& sink) {
  auto ordering = std::make_unique<sanitizers::Ordering>();
  ordering->after.push_back(ordering.get());
  if (command.is_in_order) ordering->after.push_back(&timeline);
  for (const Point point : command.after) ordering->after.push_back(point.timeline);
  // The sink stands for the queue, whose wait does not visit the timelines that it has finished with.
  ordering->before = {&timeline, &sink};
  sanitizers::release(ordering.get());
  command.operation.ordering = ordering.get();
  command.ordering = std::move(ordering);
}

bool uses(const Command& command, const Library& library) {
  const auto has = [&](auto* address) { return library.contains(reinterpret_cast<const void*>(address)); };
  return has(command.call) || has(command.destroy) || has(command.operation.native_call) || has(command.kernel) ||
         std::ranges::any_of(command.batched_kernels, has);
}

}  // namespace

Timeline::Timeline(Device& device, backend::LaneOptions options)
    : device_(device), options_(options), joins_lanes_(device.capabilities().joins_lanes) {}

Timeline::~Timeline() = default;

Point Timeline::submit(CommandPtr& command) {
  if (joins_lanes_) classify(*command);
  const std::lock_guard lock(mutex_);
  return append(command);
}

Point Timeline::extend(QueueId queue_id, Ticket last, CommandPtr& command) {
  if (this->queue_id() != queue_id) return {};
  if (joins_lanes_) classify(*command);
  const std::lock_guard lock(mutex_);
  const bool is_draining = lease_ == Lease::draining || lease_ == Lease::awaiting;
  return is_draining && this->queue_id() == queue_id && end().ticket == last ? append(command) : Point{};
}

[[gnu::always_inline]] inline Point Timeline::append(CommandPtr& owner) {
  Command& command = *owner;
  const Ticket ticket = submitted_.load(std::memory_order_relaxed) + 1;
  command.timeline = this;
  command.operation.ticket = ticket;
  if (sanitizers::watch_order()) describe_ordering(command, *this, *sink_);
  if (tracer) tracer->appended(command);
  if (!is_active_) [[unlikely]] {
    context_->activate(*this);
    is_active_ = true;
  }
  if (ticket % sweep_interval == 0) sweep();

  // Whoever sees the ticket complete must see it here too, so this comes before the lane has the command.
  const bool has_destructor = command.destroy != nullptr;
  if (has_destructor) add_unreleased(command);
  const bool is_next = parked_.empty() && on_host_ == nullptr;
  bool is_issued =
      is_next && command.place == Command::Place::lane && !command.operation.may_block && can_issue(command);
  if (is_issued) {
    try {
      is_issued = issue_unless_lost(command);
    } catch (...) {
      if (has_destructor) remove_unreleased(command);
      throw;
    }
  }
  submitted_.store(ticket, std::memory_order_release);
  (void)owner.release();  // NOLINT(bugprone-unused-return-value): the timeline's lists own it from here.
  if (!is_issued) park(command, is_next);
  return {this, ticket};
}

void Timeline::park(Command& command, bool is_next) noexcept {
  if (joins_lanes_) note_if_held(command);
  parked_.push(command);
  if (is_next) unpark();
  command.is_issued_by_submitter = false;  // If it is not its turn yet, the submitter may have gone by then.
}

bool Timeline::try_deactivate(Ticket last) noexcept {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || end().ticket != last) return false;
  is_active_ = false;
  return true;
}

Point Timeline::first_blocker(const Command& command) const {
  const bool is_for_lane = command.place == Command::Place::lane;
  for (const Point point : command.after) {
    const Timeline& other = *point.timeline;
    if (&other == this || other.completed() >= point.ticket) continue;
    const bool lane_can_wait = is_for_lane && joins_lanes_ && &other.device_ == &device_ &&
                               other.issued_.load(std::memory_order_acquire) >= point.ticket;
    if (!lane_can_wait) return point;
  }
  const Point previous{const_cast<Timeline*>(this), command.operation.ticket - 1};
  return is_for_lane || is_complete(previous) ? Point{} : previous;
}

backend::Lane& Timeline::lane() {
  const std::lock_guard lock(mutex_);
  return opened_lane();
}

backend::Lane& Timeline::shared_lane() {
  backend::Lane& shared = lane();
  if (Batcher* batcher = this->batcher()) batcher->set_enabled(false);
  return shared;
}

backend::Lane& Timeline::opened_lane() {
  backend::Lane* lane = lane_.load(std::memory_order_relaxed);
  if (lane == nullptr) [[unlikely]] {
    const bool may_gather = joins_lanes_ && Batcher::window().load().count() != 0;
    lane = &device_.native().open_lane(*this, options_);
    if (may_gather && lane->chains() != nullptr)
      batcher_.store(&own_batcher_.emplace(device_, *lane, *this, observed_));
    lane_.store(lane);
  }
  return *lane;
}

// If this throws, the lane does not have the command.
void Timeline::hand_over(backend::Lane& lane, Command& command) {
  if (joins_lanes_) return hand_over_with_joins(lane, command);
  lane.enqueue(command.operation);
}

[[gnu::noinline]] void Timeline::hand_over_with_joins(backend::Lane& lane, Command& command) {
  backend::Operation& operation = command.operation;
  Batcher* batcher = this->batcher();
  for (const Point point : command.after) {
    if (point.timeline == this || is_complete(point)) continue;
    if (batcher != nullptr) batcher->interrupt();
    point.timeline->send_gathered(point.ticket);
    lane.wait_for(*point.timeline->lane_.load(), point.ticket);
  }
  observed_.add(operation.ticket, command.observers);
  if (batcher != nullptr) {
    if (command.is_chainable) return batcher->enqueue(operation);
    if (operation.is_brief) {
      batcher->make_way_for_call();
    } else {
      batcher->interrupt();
    }
  }
  operation.follows_observed = observed_.contains(operation.ticket - 1);
  lane.enqueue(operation);
}

[[gnu::always_inline, gnu::flatten]] inline void Timeline::issue(Command& command) {
  hand_over(opened_lane(), command);
  note_issued(command);
}

void Timeline::note_issued(Command& command) noexcept {
  const Ticket ticket = command.operation.ticket;
  issued_.store(ticket, std::memory_order_release);

  if (command.destroy == nullptr) {
    in_lane_.push(command);
  } else if (!progress_.add(command, ticket)) {
    host_threads().post(command);
  }
  if (joins_lanes_ && progress_.awaited() <= ticket) lane_.load(std::memory_order_relaxed)->watch();
}

// Another command's fault is not this submitter's error, so on a lost device the command parks, and fails from there.
[[gnu::always_inline]] inline bool Timeline::issue_unless_lost(Command& command) {
  try {
    issue(command);
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::lost) throw;
    return false;
  }
}

// Starts a command that has been parked, so has nobody left to throw to.
void Timeline::start(Command& command) noexcept {
  if (command.place != Command::Place::lane) {
    on_host_ = &command;
    if (command.place == Command::Place::host) host_threads().post(command);
    return;
  }
  if (command.operation.may_block) return offer_blocking(command);
  try {
    issue(command);
  } catch (...) {
    fail_parked(command, std::current_exception());
  }
}

void Timeline::fail_parked(Command& command, std::exception_ptr error) noexcept {
  failed(std::move(error));
  command.cancel();
  parked_.push_front(command);
}

void Timeline::unpark() noexcept {
  while (!parked_.empty() && on_host_ == nullptr && !blocker_) {
    const Point blocker = first_blocker(parked_.front());
    if (!blocker) {
      start(parked_.pop());
    } else if (blocker.timeline->notify_at(blocker.ticket, resumer_)) {
      blocker_ = blocker;
    }
  }
  send_gathered(end().ticket);  // Somebody may be waiting for it already.
}

void Timeline::resume() noexcept {
  const std::lock_guard lock(mutex_);
  blocker_ = {};
  unpark();
}

// Completes the command. Returns whether it lives on, with a closure to destroy.
bool Timeline::finish_on_host(Command& command) noexcept {
  const bool lives_on = command.is_unreleased;
  progress_.advance(command.operation.ticket);
  std::unique_lock lock(mutex_);
  on_host_ = nullptr;
  if (!lives_on) delete &command;
  unpark();
  end_lease_if_drained(lock, false);
  return lives_on;
}

void Timeline::end_hold() noexcept {
  sanitizers::release(this);
  if (on_host_->operation.timing != nullptr) on_host_->operation.timing->end = now_ns();
  finish_on_host(*on_host_);
}

void Timeline::retire(Command& command) noexcept {
  std::unique_lock lock(mutex_);
  remove_unreleased(command);
  command.destroy = nullptr;
  delete &command;
  end_lease_if_drained(lock, true);
}

void Timeline::add_unreleased(Command& command) noexcept {
  command.is_unreleased = true;
  unreleased_.push(command);
  first_unreleased_.store(unreleased_.front().operation.ticket, std::memory_order_release);
}

void Timeline::remove_unreleased(Command& command) noexcept {
  command.is_unreleased = false;
  unreleased_.remove(command);
  first_unreleased_.store(unreleased_.empty() ? Progress::nothing_awaited : unreleased_.front().operation.ticket,
                          std::memory_order_release);
  released_.notify_all();
}

void Timeline::wait_until_released(Ticket first, Ticket last) {
  if (first_unreleased_.load(std::memory_order_acquire) > last) return;
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] {
    const Command* next = unreleased_.find([&](const Command& command) { return command.operation.ticket >= first; });
    return next == nullptr || next->operation.ticket > last;
  });
}

void Timeline::sweep() noexcept {
  const Ticket done = completed();
  while (!in_lane_.empty() && in_lane_.front().operation.ticket <= done) delete &in_lane_.pop();
}

void Timeline::tidy() noexcept {
  const std::lock_guard lock(mutex_);
  sweep();
}

bool Timeline::notify_at(Ticket ticket, Waiter& waiter) noexcept {
  if (!progress_.add(waiter, ticket)) return false;
  send_gathered(ticket);
  if (backend::Lane* lane = lane_.load()) lane->watch();
  return true;
}

void Timeline::help(Ticket ticket) noexcept {
  while (issue_blocking(ticket)) {
  }
  // Behind a lane's work there may be parked commands, which reaching that work sets going.
  for (Ticket helped = 0; helped < ticket;) {
    const Ticket goal = std::min(ticket, issued_.load(std::memory_order_acquire));
    if (goal <= std::max(helped, completed())) return;
    if (Batcher* batcher = this->batcher()) batcher->interrupt();
    lane_.load()->help(helped = goal);
  }
}

void Timeline::poll() noexcept {
  if (backend::Lane* lane = lane_.load()) lane->poll();
}

// The sink stays while there is work, and errors come before the work completes.
void Timeline::failed(std::exception_ptr error) noexcept {
  if (fault_of(error) == Fault::lost) device_.is_lost.store(true, std::memory_order_relaxed);
  sink_->add(std::move(error));
}

bool Timeline::has_started(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  return completed() + 1 >= ticket && (parked_.empty() || parked_.front().operation.ticket > ticket);
}

Obstacle Timeline::obstacle(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (completed() >= ticket || completed() < issued_.load(std::memory_order_relaxed)) return {Obstacle::Kind::device};
  if (on_host_ == nullptr)
    return blocker_ ? Obstacle{Obstacle::Kind::other, blocker_} : Obstacle{Obstacle::Kind::device};
  if (on_host_->place == Command::Place::lane) return {Obstacle::Kind::device};
  if (on_host_->place == Command::Place::hold) return {Obstacle::Kind::hold};
  return {on_host_ == Command::running_task() ? Obstacle::Kind::caller : Obstacle::Kind::host_task};
}

std::pair<const Object*, const Object*> Timeline::inspect(const std::function<void(const Command&)>& visit) {
  const std::lock_guard lock(mutex_);
  if (lease_ == Lease::none) return {};
  if (on_host_ != nullptr) visit(*on_host_);
  parked_.for_each(visit);
  return {context_.get(), sink_.get()};
}

Point Timeline::last_using(const Library& library) {
  const std::lock_guard lock(mutex_);
  sweep();
  Ticket last = 0;
  const auto note = [&](const Command& command) {
    if (uses(command, library)) last = std::max(last, command.operation.ticket);
  };
  parked_.for_each(note);
  in_lane_.for_each(note);
  unreleased_.for_each(note);
  if (on_host_ != nullptr) note(*on_host_);
  return last != 0 ? Point{this, last} : Point{};
}

void Timeline::cancel_using(const Library& library) noexcept {
  const std::lock_guard lock(mutex_);
  parked_.for_each([&](Command& command) {
    if (!uses(command, library)) return;
    command.cancel();
    command.destroy = nullptr;
    failed(make_error(Fault::invalid, "a command was dropped: its library was closed before it could run"));
  });
}

}  // namespace sheaf::detail
