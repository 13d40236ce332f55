#include "backends/cpu/team.hpp"

#include <sched.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "backends/cpu/work.hpp"

namespace sheaf::detail::cpu {
namespace {

// A thread is worth having for this much work.
constexpr float thread_worth_ns = 2000;
// Takes of many units are multiples of this, so that vector loops have no remainder and threads share no cache line.
constexpr std::uint64_t take_multiple = 64;

std::uint64_t round_take(std::uint64_t units) {
  return units < 4 * take_multiple ? units : units / take_multiple * take_multiple;
}

}  // namespace

Team::Team(Pool& pool) : pool_(pool), slices_(pool.size()) {}

void Team::lead(const backend::Operation& operation) {
  const std::uint64_t units = unit_count(operation);
  if (units <= 1 || slices_.size() == 1) return perform(operation, 0, units);

  const auto threads_for = [&](std::uint64_t count, float unit_ns) {
    const auto most = static_cast<float>(std::min<std::uint64_t>(slices_.size(), count));
    const float worth = unit_ns == 0 ? most : static_cast<float>(count) * unit_ns / thread_worth_ns;
    return static_cast<unsigned>(std::clamp(worth, 1.F, most));
  };
  const std::uint64_t start = now_ns();
  const auto elapsed_per = [&](std::uint64_t count) {
    return static_cast<float>(now_ns() - start + 1) / static_cast<float>(count);
  };

  std::uint64_t done = 0;
  unsigned size = threads_for(units, expected_unit_ns(operation));
  if (size == 1) {
    // The last launch was short, but this one's arguments may differ: time a part of it.
    done = round_take((units + 7) / 8);
    perform(operation, 0, done);
    size = threads_for(units - done, elapsed_per(done));
  }
  if (size == 1) {
    perform(operation, done, units);
  } else {
    share(operation, done, units, size);
  }
  record_unit_ns(operation, elapsed_per(units) * static_cast<float>(size));
}

void Team::share(const backend::Operation& operation, std::uint64_t begin, std::uint64_t end, unsigned size) {
  const std::uint64_t length = round_take((end - begin) / size);
  const std::uint64_t longer = length < 4 * take_multiple ? (end - begin) % size : 0;
  const std::uint64_t ordered = ordered_take(operation);
  for (unsigned index = 0; index < size; ++index) {
    slices_[index].cursor.store(begin, std::memory_order_relaxed);
    begin = index + 1 == size || ordered != 0 ? end : begin + length + (index < longer ? 1 : 0);
    slices_[index].end = begin;
  }
  operation_ = &operation;
  least_take_ = std::max<std::uint64_t>(round_take(length / 32), 1);
  most_take_ = ordered != 0 ? std::min(ordered, least_take_) : end;
  size_.store(size, std::memory_order_relaxed);
  drained_.store(false, std::memory_order_relaxed);
  state_.store(open + 1, std::memory_order_release);

  work();

  state_.fetch_sub(open + 1, std::memory_order_relaxed);
  for (Spin spin; state_.load(std::memory_order_acquire) != 0;) {
    if (spin.again()) continue;
    state_.fetch_or(leader_asleep, std::memory_order_relaxed);
    for (std::uint32_t seen = 0; (seen = state_.load(std::memory_order_acquire)) != leader_asleep;) {
      futex_wait(state_, seen);
    }
    state_.store(0, std::memory_order_relaxed);
  }
  if (has_failed_.load(std::memory_order_relaxed)) {
    has_failed_.store(false, std::memory_order_relaxed);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

bool Team::run() noexcept {
  Volunteer volunteer(*this);
  promised_.fetch_sub(1, std::memory_order_relaxed);  // The invitation.
  volunteer.join(std::numeric_limits<Ticket>::max());
  return false;
}

bool Team::join(Ticket last) noexcept {
  std::uint32_t seen = state_.load(std::memory_order_relaxed);
  do {
    const bool has_room = (seen & open) != 0 && seen - open < size_.load(std::memory_order_relaxed);
    if (!has_room || drained_.load(std::memory_order_relaxed)) return false;
  } while (!state_.compare_exchange_weak(seen, seen + 1, std::memory_order_acquire, std::memory_order_relaxed));

  if (operation_->ticket <= last) {
    promised_.fetch_sub(1, std::memory_order_relaxed);
    work();
    promised_.fetch_add(1, std::memory_order_relaxed);
  }
  if (state_.fetch_sub(1, std::memory_order_release) == leader_asleep + 1) futex_wake(&state_);
  return true;
}

void Team::work() noexcept {
  const unsigned size = size_.load(std::memory_order_relaxed);
  const auto home = static_cast<unsigned>(sched_getcpu());
  for (unsigned step = 0; step < size && !drained_.load(std::memory_order_relaxed); ++step) {
    Slice& slice = slices_[(home + step) % size];
    for (std::uint64_t begin = slice.cursor.load(std::memory_order_relaxed); begin < slice.end;) {
      const std::uint64_t left = slice.end - begin;
      const std::uint64_t end = begin + std::min({left, std::max(round_take(left / 4), least_take_), most_take_});
      if (!slice.cursor.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      invite();
      try {
        perform(*operation_, begin, end);
      } catch (...) {
        if (!has_failed_.exchange(true, std::memory_order_relaxed)) failure_ = std::current_exception();
      }
      begin = end;
    }
  }
  drained_.store(true, std::memory_order_relaxed);
}

void Team::invite() noexcept {
  for (int invited = 0; invited < 2 && pool_.has_free_worker(); ++invited) {
    const std::uint32_t members = state_.load(std::memory_order_relaxed) & ~(open | leader_asleep);
    if (members + promised_.load(std::memory_order_relaxed) >= size_.load(std::memory_order_relaxed)) return;
    if (drained_.load(std::memory_order_relaxed)) return;
    promised_.fetch_add(1, std::memory_order_relaxed);
    if (!pool_.offer(*this)) promised_.fetch_sub(1, std::memory_order_relaxed);
  }
}

}  // namespace sheaf::detail::cpu
