// Matches and carries out the sub-group operations that lanes are waiting in.
#include "backends/cpu/sub_group.hpp"

#include <compare>
#include <tuple>
#include <utility>

namespace sheaf::detail::cpu {
namespace {

int depth_of(const cpu_place* place) {
  int depth = 0;
  for (; place != nullptr; place = place->outer) ++depth;
  return depth;
}

// The outermost links in which two places differ, or nulls. A step is never at the place of a call or loop.
std::pair<const cpu_place*, const cpu_place*> difference(const cpu_place* left, const cpu_place* right) {
  std::pair<const cpu_place*, const cpu_place*> found{};
  int deeper = depth_of(left) - depth_of(right);
  for (; deeper > 0; --deeper) left = left->outer;
  for (; deeper < 0; ++deeper) right = right->outer;
  for (; left != nullptr; left = left->outer, right = right->outer) {
    if (left->round != right->round || left->order != right->order) found = {left, right};
  }
  return found;
}

std::strong_ordering compare(const cpu_place* left, const cpu_place* right) {
  const auto [one, other] = difference(left, right);
  if (one == nullptr) return std::strong_ordering::equal;
  return std::tie(one->round, one->order) <=> std::tie(other->round, other->order);
}

// False where they are on two sides of a branch.
bool may_lead_to(const cpu_place* from, const cpu_place* to) {
  const auto [one, other] = difference(from, to);
  if (one == nullptr) return false;
  if (one->round != other->round) return one->round < other->round;
  return one->order < other->order && static_cast<std::uint32_t>(one->order) < static_cast<std::uint32_t>(other->order);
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
bool SubGroup::awaits_a_poll(std::uint32_t lanes) const noexcept {
  const cpu_place* step = requests_[std::countr_zero(lanes)].place;
  bool found = false;
  for_each_lane(polling_, [&](int lane) {
    const cpu_place* poll = requests_[lane].place;
    found |= poll != nullptr && may_lead_to(poll, step);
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
  for (std::uint32_t rest = stepping_; rest != 0;) {
    const std::uint32_t lanes = hindmost(rest);
    if (!awaits_a_poll(lanes)) return complete_step(lanes);
    rest &= ~lanes;
  }
  if ((stepping_ | polling_) == 0) complete_masked(partners(requests_[std::countr_zero(masked_)]));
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
