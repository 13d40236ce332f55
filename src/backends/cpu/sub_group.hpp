// The state of one sub-group on fibers: which lanes can run, and when the others' operations complete.
//
// Operations are matched only once no lane can run. That keeps lanes in step, as they are on a GPU, and means that
// every lane which will ever take part has arrived.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail::cpu {

struct LaneRequest {
  enum Kind : std::uint32_t { barrier, shuffle, ballot, active_lanes };

  Kind kind;
  std::uint32_t mask;
  std::uint32_t value;
  std::uintptr_t operand;  // The lane to read for `shuffle`, and the place of the call for `active_lanes`.
};

class SubGroup {
 public:
  void reset(std::uint32_t alive) noexcept { alive_ = ready_ = alive, waiting_ = 0; }

  // False if each lane has returned or is at the work-group's barrier.
  bool can_run() noexcept {
    if (ready_ == 0 && waiting_ != 0) complete_operation();
    return ready_ != 0;
  }
  // The lowest lane that can run. Unless it then waits or retires, it counts as being at the work-group's barrier.
  std::uint32_t take_lane() noexcept {
    const int lane = std::countr_zero(ready_);
    ready_ &= ready_ - 1;
    return lane;
  }

  void wait(std::uint32_t lane, const LaneRequest& request) noexcept {
    requests_[lane] = request;
    waiting_ |= 1U << lane;
  }
  std::uint32_t result(std::uint32_t lane) const noexcept { return results_[lane]; }
  void retire(std::uint32_t lane) noexcept { alive_ &= ~(1U << lane); }
  void pass_group_barrier() noexcept { ready_ = alive_; }

 private:
  std::uint32_t partners(const LaneRequest& request) const noexcept;
  std::uint32_t next_lanes() const noexcept;
  void complete_operation() noexcept;

  std::uint32_t alive_;
  std::uint32_t ready_;
  std::uint32_t waiting_;
  std::array<std::uint32_t, sub_group_size> results_;
  std::array<LaneRequest, sub_group_size> requests_;
};

}  // namespace sheaf::detail::cpu
