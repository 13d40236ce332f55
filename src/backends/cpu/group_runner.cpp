// The order in which work-items run, and the built-ins that make them wait.
#include "backends/cpu/group_runner.hpp"

#include <cstdio>
#include <cstdlib>

namespace sheaf::detail::cpu {
namespace {

// Null unless this thread is in `run_group`.
thread_local GroupRunner* running = nullptr;

GroupRunner& runner() noexcept {
  if (running == nullptr) [[unlikely]] {
    std::fputs("sheaf: a barrier or sub-group operation was called outside a kernel that has work-groups\n", stderr);
    std::abort();
  }
  return *running;
}

// The lanes of the sub-group that starts at `first` whose linear ids are below `limit`.
std::uint32_t lanes_below(std::uint32_t limit, std::uint32_t first, std::uint32_t width) {
  if (limit <= first) return 0;
  return ~0U >> (sub_group_size - std::min(limit - first, width));
}

}  // namespace

GroupRunner::~GroupRunner() {
  closing_ = true;
  home_.adopt_caller();
  while (fibers_.has_idle()) home_.switch_to(fibers_.take());
}

void GroupRunner::prepare(item_function item, const void* closure) {
  const std::uint32_t* local = state_.shape->local;
  size_ = local[0] * local[1] * local[2];
  lane_bits_ = std::countr_zero(state_.sub_group_size);
  fibers_.reserve(size_ - 1);  // A barrier has no way to fail.
  home_.adopt_caller();
  item_ = item;
  closure_ = closure;
}

void GroupRunner::run_group() noexcept {
  running = this;
  switching_ = false;
  state_.returned = 0;
  const LocalId size = std::to_array(state_.shape->local);
  for (std::uint32_t z = 0; z < size[2] && !switching_; ++z) {
    for (std::uint32_t y = 0; y < size[1] && !switching_; ++y) {
      set_local_id({0, y, z});
      for (std::uint32_t x = 0; x < size[0]; ++x) {
        state_.local_id[0] = x;
        item_(closure_);
        if (switching_) break;
        ++state_.returned;
      }
    }
  }
  if (switching_) {
    while (retire_current(home_)) start_current(home_);
  }
  running = nullptr;
}

void GroupRunner::fiber_body(Fiber& self, void* runner) {
  auto& owner = *static_cast<GroupRunner*>(runner);
  do {
    owner.start_current(self);
  } while (owner.retire_current(self));
  self.exit_to(owner.home_);
}

void GroupRunner::begin_switching() noexcept {
  switching_ = true;
  current_ = state_.returned;
  started_ = current_ + 1;
  items_[current_] = {&home_, local_id()};
  const std::uint32_t width = state_.sub_group_size;
  for (std::uint32_t first = 0; first < size_; first += width) {
    sub_groups_[first >> lane_bits_].reset(lanes_below(size_, first, width) & ~lanes_below(current_, first, width));
  }
  current_sub_group().take_lane();
}

// Some work-item must be alive. Those that have not started come up in order.
[[gnu::always_inline]] inline void GroupRunner::pick_next() noexcept {
  std::uint32_t index = current_ >> lane_bits_;
  while (!sub_groups_[index].can_run()) {
    if ((++index << lane_bits_) < size_) continue;
    while (index != 0) sub_groups_[--index].pass_group_barrier();
  }
  current_ = (index << lane_bits_) + sub_groups_[index].take_lane();
}

// Returns the fiber to switch to.
inline Fiber& GroupRunner::resume_current() noexcept {
  set_local_id(items_[current_].id);
  return *items_[current_].fiber;
}

[[gnu::always_inline]] inline void GroupRunner::block() noexcept {
  Fiber& self = *items_[current_].fiber;
  pick_next();
  Fiber& next = current_ == started_ ? fibers_.take() : resume_current();
  if (&next != &self) self.switch_to(next);
}

void GroupRunner::start_current(Fiber& self) noexcept {
  const std::uint32_t* size = state_.shape->local;
  const auto [x, y, z] = items_[started_ - 1].id;
  const LocalId id = x + 1 < size[0]   ? LocalId{x + 1, y, z}
                     : y + 1 < size[1] ? LocalId{0, y + 1, z}
                                       : LocalId{0, 0, z + 1};
  set_local_id(id);
  items_[started_++] = {&self, id};
  item_(closure_);
}

// Called when the current work-item has returned on `self`. Returns true once `self` is to start another, and false
// once it has no more to do: for the caller's stack when the group is finished, for a fiber when the runner is.
bool GroupRunner::retire_current(Fiber& self) noexcept {
  current_sub_group().retire(current_lane());
  Fiber* next = &home_;
  if (++state_.returned < size_) {
    pick_next();
    if (current_ == started_) return true;
    next = &resume_current();
  }
  const bool at_home = &self == &home_;
  if (!at_home) fibers_.give_back(self);
  if (next != &self) self.switch_to(*next);
  return !at_home && !closing_;
}

[[gnu::always_inline]] inline void GroupRunner::group_barrier() noexcept {
  if (!switching_) begin_switching();
  block();
}

[[gnu::always_inline]] inline std::uint32_t GroupRunner::sub_group_operation(const LaneRequest& request) noexcept {
  if (!switching_) begin_switching();
  SubGroup& lanes = current_sub_group();
  const std::uint32_t lane = current_lane();
  lanes.wait(lane, request);
  block();
  return lanes.result(lane);
}

}  // namespace sheaf::detail::cpu

using sheaf::detail::cpu::LaneRequest;
using sheaf::detail::cpu::runner;

void __sheaf_group_barrier() noexcept { runner().group_barrier(); }

void __sheaf_sub_group_barrier(std::uint32_t mask) noexcept {
  runner().sub_group_operation({LaneRequest::barrier, mask, 0, 0});
}

std::uint32_t __sheaf_shuffle(std::uint32_t mask, std::uint32_t value, std::uint32_t lane) noexcept {
  return runner().sub_group_operation({LaneRequest::shuffle, mask, value, lane & (__sheaf_sub_group_size() - 1)});
}

std::uint32_t __sheaf_ballot(std::uint32_t mask, bool vote) noexcept {
  return runner().sub_group_operation({LaneRequest::ballot, mask, vote, 0});
}

[[gnu::noinline]] std::uint32_t __sheaf_active_lanes() noexcept {
  const auto place = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  return runner().sub_group_operation({LaneRequest::active_lanes, 0, 0, place});
}
