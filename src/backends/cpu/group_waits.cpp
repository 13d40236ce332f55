// Decides what runs when a group's work-items have all come to polls, or wait for some that have.
//
// A lane that is ahead of a polling one waits for it at its next step, so that the sub-group comes together again.
// But the poll may be waiting for that very lane. It is let go, a step at a time, on one of three proofs: it holds
// what the other waits for; the other polls local memory, which no one else can change; or no kernel gets on at all.
// The last leaves the host, so it lets only accesses go, and never splits a vote or a shuffle.
#include <sched.h>

#include <cstdio>
#include <utility>

#include "backends/cpu/group_runner.hpp"
#include "support/error.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cpu {
namespace {

// Counts of rounds in which nobody gets on.
constexpr std::uint32_t rounds_to_be_sure = 2;
constexpr std::uint32_t rounds_before_yield = 16;
// A loop that looks at a flag now and then, and ends by itself, is not to be taken for a wait.
constexpr std::uint32_t rounds_before_release = 1024;

constexpr std::uint64_t patience_ns = 10'000'000'000;

}  // namespace

template <class Visit>
void GroupRunner::for_each_poller(Visit visit) const noexcept {
  for (std::uint32_t index = 0; index < sub_group_count(); ++index) {
    for_each_lane(sub_groups_[index].polling(), [&](int lane) { visit((index << lane_bits_) + lane); });
  }
}

bool GroupRunner::release_holders() noexcept {
  // Neighbours mostly wait for the same thing.
  std::array<const PollHistory*, max_group_size> waiters;
  std::size_t count = 0;
  for_each_poller([&](std::uint32_t id) {
    if (count == 0 || !histories_[id].awaits_the_same(*waiters[count - 1])) waiters[count++] = &histories_[id];
  });
  bool released = false;
  for (std::uint32_t index = 0; index < sub_group_count(); ++index) {
    const std::uint32_t first = index << lane_bits_;
    std::uint32_t holders = 0;
    for_each_lane(sub_groups_[index].held(), [&](int lane) {
      const auto is_held_up = [&](const PollHistory* waiter) { return histories_[first + lane].holds_up(*waiter); };
      if (has_history_[first + lane] && std::any_of(waiters.data(), waiters.data() + count, is_held_up))
        holders |= 1U << lane;
    });
    released |= sub_groups_[index].release(holders, false);
  }
  return released;
}

bool GroupRunner::release_held(bool only_accesses) noexcept {
  bool released = false;
  for (std::uint32_t index = 0; index < sub_group_count(); ++index) {
    released |= sub_groups_[index].release(sub_groups_[index].held(), only_accesses);
  }
  return released;
}

void GroupRunner::report_long_wait(std::uint32_t waiter, bool is_local) noexcept {
  const std::uint64_t now = now_ns();
  if (waiting_since_ == 0) waiting_since_ = now;
  if (has_warned_ || now - waiting_since_ < patience_ns) return;
  char message[512];
  std::snprintf(message, sizeof message, "%s: work-item %u of its group has waited here for 10 s, %s",
                histories_[waiter].where(), waiter,
                is_local ? "for local memory that no work-item can still change"
                         : "and goes on waiting; a work-group may wait only for earlier ones, or for the host");
  if (is_local) fatal(message);
  warn(message);
  has_warned_ = true;
}

void GroupRunner::end_futile_round(std::uint32_t waiter, bool is_local) noexcept {
  if (++futile_rounds_ < rounds_to_be_sure) return;
  bool released = release_holders();
  if (!released && (has_released_ || futile_rounds_ >= rounds_before_release)) {
    if (is_local) {
      released = release_held(false);
    } else if (Standstill::is_reached(!std::exchange(is_at_standstill_, true))) {
      released = release_held(true);
    }
    has_released_ = released || has_released_;
    if (!released) report_long_wait(waiter, is_local);
  }
  if (released) {
    futile_rounds_ = 0;
    is_at_standstill_ = false;
  } else if (futile_rounds_ >= rounds_before_yield) {
    sched_yield();
  }
}

bool GroupRunner::resume_polls() noexcept {
  std::bitset<max_group_size> pollers;
  std::uint32_t last = 0;
  bool all_wait = true;
  bool all_local = true;
  for_each_poller([&](std::uint32_t id) {
    pollers.set(id);
    last = id;
    all_wait &= histories_[id].repeats() > PollHistory::waiting_repeats;
    all_local &= is_local(histories_[id].address());
  });
  if (pollers.none()) {
    has_polls_ = false;
  } else if (all_wait && pollers == pollers_) {
    end_futile_round(last, all_local);
  }
  if (!all_wait || pollers != pollers_) {
    pollers_ = pollers;
    futile_rounds_ = 0;
    waiting_since_ = 0;
    has_released_ = is_at_standstill_ = false;
  }
  for (std::uint32_t index = 0; index < sub_group_count(); ++index) sub_groups_[index].resume_polls();
  return pollers.any();
}

}  // namespace sheaf::detail::cpu
