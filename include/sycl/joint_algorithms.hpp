// The algorithms that a group or sub-group runs together over an array.
//
// Each begins and ends with a barrier. On a CPU the leader walks the array; on a GPU each work-item takes a share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/detail/collectives.hpp>
#include <sycl/group_algorithms.hpp>

namespace sycl {
namespace detail {

template <class Pointer>
using element_of = std::decay_t<decltype(*std::declval<Pointer>())>;

// Combines `convert(element)` over an array that is not empty.
template <class Group, class Pointer, class Convert, class Op>
auto joint_total(const Group& members, Pointer first, std::ptrdiff_t length, const Convert& convert, const Op& op) {
  const std::ptrdiff_t rank = rank_in(members), size = on_gpu() ? size_of(members) : 1;
  const std::ptrdiff_t workers = length < size ? length : size;
  detail::barrier(members);
  auto total = convert(first[rank < workers ? rank : 0]);
  if (rank < workers) {
    for (std::ptrdiff_t i = rank + size; i < length; i += size) total = op(total, convert(first[i]));
  }
  return fold<fold_kind::total>(members, total, op, static_cast<std::uint32_t>(workers));
}

// Scans on from `carry`. The output may be the input.
template <bool Exclusive, class Group, class In, class Out, class T, class Op>
void joint_scan_from(const Group& members, In first, std::ptrdiff_t length, Out result, T carry, const Op& op) {
  if (!on_gpu()) {
    for (std::ptrdiff_t i = 0; members.leader() && i < length; ++i) {
      const T next = op(carry, static_cast<T>(first[i]));
      result[i] = Exclusive ? carry : next;
      carry = next;
    }
  } else if constexpr (has_plugin) {
    constexpr fold_kind kind = Exclusive ? fold_kind::exclusive : fold_kind::inclusive;
    const std::ptrdiff_t rank = rank_in(members), size = size_of(members);
    for (std::ptrdiff_t start = 0; start < length; start += size) {
      const bool inside = start + rank < length;
      const T own = inside ? static_cast<T>(first[start + rank]) : carry;
      const T scanned = fold<kind>(members, own, op);
      const T value = Exclusive && rank == 0 ? carry : static_cast<T>(op(carry, scanned));
      if (inside) result[start + rank] = value;
      carry = broadcast(members, Exclusive ? static_cast<T>(op(value, own)) : value, size_of(members) - 1);
    }
  }
  detail::barrier(members);
}

}  // namespace detail

template <class Group, class Pointer, class Predicate>
detail::if_group<Group, bool> joint_any_of(Group members, Pointer first, Pointer last, Predicate predicate) {
  const auto vote = [&](auto&& element) -> std::uint32_t { return predicate(element) ? 1 : 0; };
  return first != last && detail::joint_total(members, first, last - first, vote, bit_or<>()) != 0;
}

template <class Group, class Pointer, class Predicate>
detail::if_group<Group, bool> joint_all_of(Group members, Pointer first, Pointer last, Predicate predicate) {
  return !sycl::joint_any_of(members, first, last, [&](auto&& element) { return !predicate(element); });
}

template <class Group, class Pointer, class Predicate>
detail::if_group<Group, bool> joint_none_of(Group members, Pointer first, Pointer last, Predicate predicate) {
  return !sycl::joint_any_of(members, first, last, predicate);
}

template <class Group, class Pointer, class T, class Op>
detail::if_group<Group, T> joint_reduce(Group members, Pointer first, Pointer last, T init, Op op) {
  if (first == last) return init;
  const auto convert = [](const auto& element) { return static_cast<T>(element); };
  return op(init, detail::joint_total(members, first, last - first, convert, op));
}

template <class Group, class Pointer, class Op>
detail::if_group<Group, detail::element_of<Pointer>> joint_reduce(Group members, Pointer first, Pointer last, Op op) {
  using T = detail::element_of<Pointer>;
  if (first != last) return detail::joint_total(members, first, last - first, [](const T& x) { return x; }, op);
  if constexpr (has_known_identity_v<Op, T>) {
    return known_identity_v<Op, T>;
  } else {
    return T{};
  }
}

template <class Group, class In, class Out, class T, class Op>
detail::if_group<Group, Out> joint_exclusive_scan(Group members, In first, In last, Out result, T init, Op op) {
  detail::barrier(members);
  detail::joint_scan_from<true>(members, first, last - first, result, init, op);
  return result + (last - first);
}

template <class Group, class In, class Out, class Op>
detail::if_group<Group, Out> joint_exclusive_scan(Group members, In first, In last, Out result, Op op) {
  return sycl::joint_exclusive_scan(members, first, last, result, detail::implied_start<Op, detail::element_of<Out>>(),
                                    op);
}

template <class Group, class In, class Out, class Op, class T>
detail::if_group<Group, Out> joint_inclusive_scan(Group members, In first, In last, Out result, Op op, T init) {
  detail::barrier(members);
  detail::joint_scan_from<false>(members, first, last - first, result, init, op);
  return result + (last - first);
}

template <class Group, class In, class Out, class Op>
detail::if_group<Group, Out> joint_inclusive_scan(Group members, In first, In last, Out result, Op op) {
  if (first == last) return result;
  detail::barrier(members);
  const auto head = static_cast<detail::element_of<Out>>(*first);
  const Out end = sycl::joint_inclusive_scan(members, first + 1, last, result + 1, op, head);
  if (members.leader()) *result = head;
  detail::barrier(members);
  return end;
}

}  // namespace sycl
