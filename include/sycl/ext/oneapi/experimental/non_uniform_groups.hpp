// oneAPI's groups of some of a sub-group's work-items: those that run together, that voted alike, or a fixed share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/lane_group.hpp>
#include <sycl/joint_algorithms.hpp>

#define SYCL_EXT_ONEAPI_NON_UNIFORM_GROUPS 1

namespace sycl {
namespace ext::oneapi::experimental {

template <class Parent>
struct ballot_group : sycl::detail::lane_group {
  using lane_group::lane_group;
};
template <std::size_t Size, class Parent>
struct fixed_size_group : sycl::detail::lane_group {
  using lane_group::lane_group;
};
template <class Parent>
struct tangle_group : sycl::detail::lane_group {
  using lane_group::lane_group;
};
struct opportunistic_group : sycl::detail::lane_group {
  using lane_group::lane_group;
};

inline ballot_group<sub_group> get_ballot_group(sub_group /*parent*/, bool vote) {
  const std::uint32_t yes = __sheaf_ballot(sycl::detail::all_lanes, vote);
  const std::uint32_t no = __sheaf_ballot(sycl::detail::all_lanes, !vote);
  return {vote ? yes : no, vote ? 1U : 0U, 2};
}

// The last group of a sub-group that is not whole may be short.
template <std::size_t Size>
fixed_size_group<Size, sub_group> get_fixed_size_group(sub_group parent) {
  static_assert(Size != 0 && Size <= sycl::detail::warp_size && (Size & (Size - 1)) == 0,
                "the size of a fixed_size_group must be a power of two, up to 32");
  constexpr auto size = static_cast<std::uint32_t>(Size);
  const std::uint32_t lanes = parent.get_local_linear_range();
  const std::uint32_t index = parent.get_local_linear_id() / size;
  const std::uint32_t share = sycl::detail::all_lanes >> (32 - size) << (index * size);
  return {share & (sycl::detail::all_lanes >> (32 - lanes)), index, (lanes + size - 1) / size};
}

// Sub-groups come together where divergent code ends, so those that are running together are all that have come this
// way. Without the plug-in, calls of the built-in are told apart by their addresses.
__attribute__((always_inline)) inline tangle_group<sub_group> get_tangle_group(sub_group /*parent*/) {
  return {__sheaf_active_lanes(), 0, 1};
}

namespace this_kernel {
__attribute__((always_inline)) inline opportunistic_group get_opportunistic_group() {
  return {__sheaf_active_lanes(), 0, 1};
}
}  // namespace this_kernel

template <class T>
using is_user_constructed_group = std::bool_constant<sycl::detail::is_lane_group<T>>;
template <class T>
using is_fixed_topology_group = std::bool_constant<is_group_v<T> && !sycl::detail::is_lane_group<T>>;
template <class T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;
template <class T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

}  // namespace ext::oneapi::experimental

template <class Parent>
struct is_group<ext::oneapi::experimental::ballot_group<Parent>> : std::true_type {};
template <std::size_t Size, class Parent>
struct is_group<ext::oneapi::experimental::fixed_size_group<Size, Parent>> : std::true_type {};
template <class Parent>
struct is_group<ext::oneapi::experimental::tangle_group<Parent>> : std::true_type {};
template <>
struct is_group<ext::oneapi::experimental::opportunistic_group> : std::true_type {};

template <class T>
T shift_group_left(const detail::lane_group& members, T value, std::uint32_t delta = 1) {
  return members.value_of(members.get_local_linear_id() + delta, value);
}

template <class T>
T shift_group_right(const detail::lane_group& members, T value, std::uint32_t delta = 1) {
  return members.value_of(members.get_local_linear_id() - delta, value);
}

template <class T>
T permute_group_by_xor(const detail::lane_group& members, T value, std::uint32_t mask) {
  return members.value_of(members.get_local_linear_id() ^ mask, value);
}

template <class T>
T select_from_group(const detail::lane_group& members, T value, id<1> source) {
  return members.value_of(static_cast<std::uint32_t>(source[0]), value);
}

}  // namespace sycl
