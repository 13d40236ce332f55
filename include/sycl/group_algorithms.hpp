// The algorithms over one value from each work-item of a group or sub-group.
#pragma once

#include <cstdint>

#include <sycl/detail/collectives.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>

namespace sycl {
namespace detail {

// What an exclusive scan starts from when it is given no initial value.
template <class Op, class T>
constexpr T implied_start() {
  if constexpr (has_known_identity_v<Op, T>) {
    return known_identity_v<Op, T>;
  } else {
    static_assert(is_plus<Op, T>, "this operation has no known identity for this type: pass an initial value");
    return T{};
  }
}

}  // namespace detail

template <class Group, class T>
detail::if_group<Group, T> group_broadcast(Group members, T value, typename Group::linear_id_type source = 0) {
  return detail::broadcast(members, value, static_cast<std::uint32_t>(source));
}

template <class Group, class T>
detail::if_group<Group, T> group_broadcast(Group members, T value, typename Group::id_type source) {
  const std::size_t linear = detail::linearize(source, members.get_local_range());
  return detail::broadcast(members, value, static_cast<std::uint32_t>(linear));
}

template <class Group>
detail::if_group<Group, bool> any_of_group([[maybe_unused]] Group members, bool vote) {
  if constexpr (detail::is_sub_group<Group>) {
    return __sheaf_ballot(detail::all_lanes, vote) != 0;
  } else if constexpr (detail::is_lane_group<Group>) {
    return __sheaf_ballot(members.mask(), vote) != 0;
  } else {
    return detail::fold<detail::fold_kind::total>(members, std::uint32_t{vote}, bit_or<>()) != 0;
  }
}

template <class Group>
detail::if_group<Group, bool> all_of_group(Group members, bool vote) {
  return !sycl::any_of_group(members, !vote);
}

template <class Group>
detail::if_group<Group, bool> none_of_group(Group members, bool vote) {
  return !sycl::any_of_group(members, vote);
}

template <class Group, class T, class Predicate>
detail::if_group<Group, bool> any_of_group(Group members, T value, Predicate predicate) {
  return sycl::any_of_group(members, static_cast<bool>(predicate(value)));
}

template <class Group, class T, class Predicate>
detail::if_group<Group, bool> all_of_group(Group members, T value, Predicate predicate) {
  return sycl::all_of_group(members, static_cast<bool>(predicate(value)));
}

template <class Group, class T, class Predicate>
detail::if_group<Group, bool> none_of_group(Group members, T value, Predicate predicate) {
  return !sycl::any_of_group(members, value, predicate);
}

template <class Group, class T, class Op>
detail::if_group<Group, T> reduce_over_group(Group members, T value, Op op) {
  return detail::fold<detail::fold_kind::total>(members, value, op);
}

template <class Group, class Value, class T, class Op>
detail::if_group<Group, T> reduce_over_group(Group members, Value value, T init, Op op) {
  return op(init, sycl::reduce_over_group(members, static_cast<T>(value), op));
}

template <class Group, class T, class Op>
detail::if_group<Group, T> inclusive_scan_over_group(Group members, T value, Op op) {
  return detail::fold<detail::fold_kind::inclusive>(members, value, op);
}

template <class Group, class Value, class Op, class T>
detail::if_group<Group, T> inclusive_scan_over_group(Group members, Value value, Op op, T init) {
  return op(init, sycl::inclusive_scan_over_group(members, static_cast<T>(value), op));
}

template <class Group, class T, class Op>
detail::if_group<Group, T> exclusive_scan_over_group(Group members, T value, Op op) {
  const T before = detail::fold<detail::fold_kind::exclusive>(members, value, op);
  return members.leader() ? detail::implied_start<Op, T>() : before;
}

template <class Group, class Value, class T, class Op>
detail::if_group<Group, T> exclusive_scan_over_group(Group members, Value value, T init, Op op) {
  const T before = detail::fold<detail::fold_kind::exclusive>(members, static_cast<T>(value), op);
  return members.leader() ? init : static_cast<T>(op(init, before));
}

}  // namespace sycl
