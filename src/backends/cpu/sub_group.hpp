// The state of one sub-group on fibers: which lanes can run, and when the others' operations complete.
//
// Operations are matched only once no lane can run, so that every lane which will ever take part has arrived. Of the
// lanes that wait at steps, those that are furthest behind go first. That keeps them in step, as they are on a GPU.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail::cpu {

template <class Visit>
void for_each_lane(std::uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct LaneRequest {
  enum Kind : std::uint32_t {
    // These wait for the lanes of `mask`.
    barrier,
    shuffle,
    ballot,
    // These wait for the lanes that are behind `place`.
    access,
    converge,
    // This lets others run, and holds back the steps that `place` leads to, if that is not null.
    poll,
  };

  Kind kind;
  std::uint32_t mask = 0;
  std::uint32_t value = 0;
  std::uint32_t source = 0;  // The lane that a shuffle reads.
  const cpu_place* place = nullptr;
};

class SubGroup {
 public:
  SubGroup() noexcept {}  // Writes nothing, so that a thread that runs no fibers leaves these pages untouched.

  void reset(std::uint32_t alive) noexcept {
    alive_ = ready_ = alive;
    masked_ = stepping_ = polling_ = 0;
  }

  // False if each lane has returned, is at the work-group's barrier, polls, or waits for one that polls.
  bool can_run() noexcept {
    if (ready_ == 0 && (masked_ | stepping_) != 0) complete_operation();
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
    if (request.kind == LaneRequest::poll) {
      polling_ |= 1U << lane;
    } else if (request.place != nullptr) {
      stepping_ |= 1U << lane;
    } else {
      masked_ |= 1U << lane;
    }
  }
  std::uint32_t result(std::uint32_t lane) const noexcept { return results_[lane]; }
  void retire(std::uint32_t lane) noexcept { alive_ &= ~(1U << lane); }
  void pass_group_barrier() noexcept { ready_ = alive_; }

  std::uint32_t polling() const noexcept { return polling_; }
  void resume_polls() noexcept {
    ready_ |= polling_;
    polling_ = 0;
  }
  // The lanes at steps. While none can run, they wait for one that polls.
  std::uint32_t held() const noexcept { return stepping_; }
  // Lets the hindmost of `lanes` take their step, and says whether there were any.
  bool release(std::uint32_t lanes, bool only_accesses) noexcept;

 private:
  std::uint32_t partners(const LaneRequest& request) const noexcept;
  std::uint32_t hindmost(std::uint32_t lanes) const noexcept;
  bool awaits_a_poll(std::uint32_t lanes) const noexcept;
  void complete_operation() noexcept;
  void complete_masked(std::uint32_t lanes) noexcept;
  void complete_step(std::uint32_t lanes) noexcept;

  std::uint32_t alive_;
  std::uint32_t ready_;
  std::uint32_t masked_;
  std::uint32_t stepping_;
  std::uint32_t polling_;
  std::array<std::uint32_t, sub_group_size> results_;
  union {
    std::array<LaneRequest, sub_group_size> requests_;
  };
};

}  // namespace sheaf::detail::cpu
