// Matches and carries out the sub-group operations that lanes are waiting in.
#include "backends/cpu/sub_group.hpp"

namespace sheaf::detail::cpu {
namespace {

template <class Visit>
void for_each_lane(std::uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace

// The waiting lanes that make the same call.
std::uint32_t SubGroup::partners(const LaneRequest& request) const noexcept {
  std::uint32_t lanes = 0;
  for_each_lane(waiting_, [&](int lane) {
    const LaneRequest& other = requests_[lane];
    const bool same = other.kind == request.kind && other.mask == request.mask &&
                      (request.kind != LaneRequest::active_lanes || other.operand == request.operand);
    lanes |= static_cast<std::uint32_t>(same) << lane;
  });
  return lanes;
}

// First choice is an operation that has all its lanes. Next is the `active_lanes` call that comes earliest in the
// code, so that lanes which took a branch catch up with those that skipped it. Failing that, some lanes of a mask are
// at another call or at the barrier. The kernel is wrong then, but most GPUs would go on without them, and so do we.
std::uint32_t SubGroup::next_lanes() const noexcept {
  std::uint32_t fallback = 0;
  std::uintptr_t earliest = UINTPTR_MAX;
  for (std::uint32_t rest = waiting_; rest != 0;) {
    const LaneRequest& request = requests_[std::countr_zero(rest)];
    const std::uint32_t lanes = partners(request);
    if (request.kind != LaneRequest::active_lanes) {
      if ((request.mask & alive_ & ~lanes) == 0) return lanes;
      if (fallback == 0) fallback = lanes;
    } else if (request.operand < earliest) {
      earliest = request.operand;
      fallback = lanes;
    }
    rest &= ~lanes;
  }
  return fallback;
}

void SubGroup::complete_operation() noexcept {
  const std::uint32_t lanes = next_lanes();
  std::uint32_t shared = lanes;
  switch (requests_[std::countr_zero(lanes)].kind) {
    case LaneRequest::barrier: break;
    case LaneRequest::shuffle:
      for_each_lane(lanes, [&](int lane) {
        const std::uintptr_t source = requests_[lane].operand;
        results_[lane] = requests_[(lanes >> source & 1) != 0 ? source : lane].value;
      });
      break;
    case LaneRequest::ballot:
      shared = 0;
      for_each_lane(lanes, [&](int lane) { shared |= requests_[lane].value << lane; });
      [[fallthrough]];
    case LaneRequest::active_lanes: for_each_lane(lanes, [&](int lane) { results_[lane] = shared; });
  }
  waiting_ &= ~lanes;
  ready_ = lanes;
}

}  // namespace sheaf::detail::cpu
