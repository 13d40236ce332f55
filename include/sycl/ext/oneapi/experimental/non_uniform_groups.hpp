// oneAPI's groups of some of a sub-group's work-items: those that are running together, or those that voted alike.
//
// They have barriers, broadcasts, votes, reductions and scans. The `joint_` algorithms do not take them.
#pragma once

#include <cstdint>

#include <sycl/group_algorithms.hpp>
#include <sycl/khr/work_item_queries.hpp>

namespace sycl {
namespace detail {

template <class T>
T shuffle_among(std::uint32_t mask, T value, std::uint32_t lane) {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) word = __sheaf_shuffle(mask, word, lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// The lanes of a mask, numbered from 0 in their order.
class lane_group {
 public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  lane_group(std::uint32_t mask, std::uint32_t index, std::uint32_t count)
      : mask_(mask), lane_(khr::this_sub_group().get_local_linear_id()), index_(index), count_(count) {}

  linear_id_type get_group_linear_id() const { return index_; }
  linear_id_type get_group_linear_range() const { return count_; }
  linear_id_type get_local_linear_id() const { return __builtin_popcount(mask_ & ((1U << lane_) - 1)); }
  linear_id_type get_local_linear_range() const { return __builtin_popcount(mask_); }
  id_type get_group_id() const { return get_group_linear_id(); }
  range_type get_group_range() const { return get_group_linear_range(); }
  id_type get_local_id() const { return get_local_linear_id(); }
  range_type get_local_range() const { return get_local_linear_range(); }
  bool leader() const { return get_local_linear_id() == 0; }

  std::uint32_t mask() const { return mask_; }

  template <class T>
  T value_of(std::uint32_t member, T value) const {
    std::uint32_t lanes = mask_;
    for (; member > 0; --member) lanes &= lanes - 1;
    return shuffle_among(mask_, value, __builtin_ctz(lanes));
  }

 private:
  std::uint32_t mask_;
  std::uint32_t lane_;
  std::uint32_t index_;
  std::uint32_t count_;
};

}  // namespace detail

inline void group_barrier(detail::lane_group members) { __sheaf_sub_group_barrier(members.mask()); }

inline bool any_of_group(detail::lane_group members, bool vote) { return __sheaf_ballot(members.mask(), vote) != 0; }
inline bool all_of_group(detail::lane_group members, bool vote) { return !any_of_group(members, !vote); }
inline bool none_of_group(detail::lane_group members, bool vote) { return !any_of_group(members, vote); }

template <class T>
T group_broadcast(detail::lane_group members, T value, id<1> source = 0) {
  return members.value_of(static_cast<std::uint32_t>(source[0]), value);
}

template <class T, class Op>
T inclusive_scan_over_group(detail::lane_group members, T value, Op op) {
  const std::uint32_t own = members.get_local_linear_id();
  for (std::uint32_t distance = 1; distance < members.get_local_linear_range(); distance *= 2) {
    const T other = members.value_of(own >= distance ? own - distance : own, value);
    if (own >= distance) value = op(other, value);
  }
  return value;
}

template <class T, class Op>
T exclusive_scan_over_group(detail::lane_group members, T value, Op op) {
  const std::uint32_t own = members.get_local_linear_id();
  const T before = members.value_of(own == 0 ? 0 : own - 1, sycl::inclusive_scan_over_group(members, value, op));
  return own == 0 ? detail::implied_start<Op, T>() : before;
}

template <class T, class Op>
T reduce_over_group(detail::lane_group members, T value, Op op) {
  return members.value_of(members.get_local_linear_range() - 1, sycl::inclusive_scan_over_group(members, value, op));
}

namespace ext::oneapi::experimental {

using opportunistic_group = sycl::detail::lane_group;
template <class Parent>
using ballot_group = sycl::detail::lane_group;

inline ballot_group<sub_group> get_ballot_group(sub_group /*parent*/, bool vote) {
  const std::uint32_t yes = __sheaf_ballot(sycl::detail::all_lanes, vote);
  const std::uint32_t no = __sheaf_ballot(sycl::detail::all_lanes, !vote);
  return {vote ? yes : no, vote ? 1U : 0U, 2};
}

namespace this_kernel {
__attribute__((always_inline)) inline opportunistic_group get_opportunistic_group() {
  return {__sheaf_active_lanes(), 0, 1};
}
}  // namespace this_kernel

}  // namespace ext::oneapi::experimental
}  // namespace sycl
