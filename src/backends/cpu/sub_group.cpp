// Matches and carries out the sub-group operations that lanes are waiting in.
#include "backends/cpu/sub_group.hpp"

#include <compare>

namespace sheaf::detail::cpu {
namespace {

int depth_of(const cpu_place* place) {
  int depth = 0;
  for (; place != nullptr; place = place->outer) ++depth;
  return depth;
}

// The outermost difference decides.
std::strong_ordering compare(const cpu_place* left, const cpu_place* right) {
  int deeper = depth_of(left) - depth_of(right);
  std::strong_ordering order = deeper <=> 0;
  for (; deeper > 0; --deeper) left = left->outer;
  for (; deeper < 0; ++deeper) right = right->outer;
  for (; left != nullptr; left = left->outer, right = right->outer) {
    if (left->round != right->round) {
      order = left->round <=> right->round;
    } else if (left->order != right->order) {
      order = left->order <=> right->order;
    }
  }
  return order;
}

}  // namespace

// The lanes that make the same call with the same mask.
std::uint32_t SubGroup::partners(const LaneRequest& request) const noexcept {
  std::uint32_t lanes = 0;
  for_each_lane(masked_, [&](int lane) {
    const LaneRequest& other = requests_[lane];
    lanes |= static_cast<std::uint32_t>(other.kind == request.kind && other.mask == request.mask) << lane;
  });
  return lanes;
}

std::uint32_t SubGroup::hindmost(std::uint32_t lanes) const noexcept {
  std::uint32_t found = 0;
  const cpu_place* least = nullptr;
  for_each_lane(lanes, [&](int lane) {
    const cpu_place* place = requests_[lane].place;
    const std::strong_ordering order = found == 0 ? std::strong_ordering::less : compare(place, least);
    if (std::is_lt(order)) {
      found = 0;
      least = place;
    }
    if (std::is_lteq(order)) found |= 1U << lane;
  });
  return found;
}

// Whether some lane that polls has yet to get where `lanes` are.
bool SubGroup::is_behind_a_poll(std::uint32_t lanes) const noexcept {
  const cpu_place* step = requests_[std::countr_zero(lanes)].place;
  bool found = false;
  for_each_lane(polling_, [&](int lane) {
    const cpu_place* poll = requests_[lane].place;
    found |= poll != nullptr && std::is_lt(compare(poll, step));
  });
  return found;
}

// First choice is an operation that has all the lanes of its mask, and next the hindmost step. Failing that, and with
// no lane still to come from a poll, some lanes of a mask are at another call or at the barrier. The kernel is wrong
// then, but most GPUs would go on without them, and so do we.
void SubGroup::complete_operation() noexcept {
  for (std::uint32_t rest = masked_; rest != 0;) {
    const LaneRequest& request = requests_[std::countr_zero(rest)];
    const std::uint32_t lanes = partners(request);
    if ((request.mask & alive_ & ~lanes) == 0) return complete_masked(lanes);
    rest &= ~lanes;
  }
  if (stepping_ != 0) {
    const std::uint32_t lanes = hindmost(stepping_);
    if (!is_behind_a_poll(lanes)) complete_step(lanes);
  } else if (polling_ == 0) {
    complete_masked(partners(requests_[std::countr_zero(masked_)]));
  }
}

void SubGroup::complete_masked(std::uint32_t lanes) noexcept {
  const LaneRequest::Kind kind = requests_[std::countr_zero(lanes)].kind;
  if (kind == LaneRequest::shuffle) {
    for_each_lane(lanes, [&](int lane) {
      const std::uint32_t source = requests_[lane].source;
      results_[lane] = requests_[(lanes >> source & 1) != 0 ? source : lane].value;
    });
  } else if (kind == LaneRequest::ballot) {
    std::uint32_t votes = 0;
    for_each_lane(lanes, [&](int lane) { votes |= requests_[lane].value << lane; });
    for_each_lane(lanes, [&](int lane) { results_[lane] = votes; });
  }
  masked_ &= ~lanes;
  ready_ |= lanes;
}

void SubGroup::complete_step(std::uint32_t lanes) noexcept {
  for_each_lane(lanes, [&](int lane) { results_[lane] = lanes; });
  stepping_ &= ~lanes;
  ready_ |= lanes;
}

bool SubGroup::release(std::uint32_t lanes, bool only_accesses) noexcept {
  for_each_lane(lanes, [&](int lane) {
    if (only_accesses && requests_[lane].kind != LaneRequest::access) lanes &= ~(1U << lane);
  });
  if (lanes != 0) complete_step(hindmost(lanes));
  return lanes != 0;
}

}  // namespace sheaf::detail::cpu
