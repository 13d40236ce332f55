// oneAPI's `group_load` and `group_store`: a group moves a run of elements, the same number for each work-item.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/operand.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/group.hpp>
#include <sycl/span.hpp>

#define SYCL_EXT_ONEAPI_GROUP_LOAD_STORE 1

namespace sycl::ext::oneapi::experimental {

// Blocked, the default, gives each work-item neighbouring elements. Striped deals them out in turn.
enum class data_placement_enum { blocked, striped };
template <data_placement_enum Placement>
struct data_placement_key {};
struct contiguous_memory_key {};
struct full_group_key {};

template <data_placement_enum Placement>
inline constexpr data_placement_key<Placement> data_placement;
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;
inline constexpr contiguous_memory_key contiguous_memory;
inline constexpr full_group_key full_group;

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

// A work-item's share, which is a span, a `vec` or a scalar, as a span.
template <class T, std::size_t Extent>
span<T, Extent> share_of(span<T, Extent> elements) {
  return elements;
}
template <class T>
auto share_of(T& value) {
  constexpr std::size_t count = operand<std::remove_const_t<T>>::count;
  return span(&detail::lane(value, 0), count == 0 ? 1 : count);
}

// Calls `move(own, position)` for each of the work-item's elements. The barriers let other work-items write the memory
// just before, and read it just after.
template <class... Properties, class Group, class Share, class Move>
void move_share(Group members, Share share, Move move) {
  using striped = std::remove_const_t<decltype(ext::oneapi::experimental::data_placement_striped)>;
  constexpr bool is_striped = (std::is_same_v<Properties, striped> || ...);
  const std::size_t rank = members.get_local_linear_id();
  sycl::group_barrier(members);
  for (std::size_t i = 0; i < share.size(); ++i) {
    move(share[i], is_striped ? i * members.get_local_linear_range() + rank : rank * share.size() + i);
  }
  sycl::group_barrier(members);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Group, class Iterator, class Share, class... Properties>
void group_load(Group members, Iterator source, Share&& share, properties<Properties...> = {}) {
  sycl::detail::move_share<Properties...>(members, sycl::detail::share_of(share),
                                          [&](auto& own, std::size_t position) { own = source[position]; });
}

template <class Group, class Share, class Iterator, class... Properties>
void group_store(Group members, const Share& share, Iterator target, properties<Properties...> = {}) {
  sycl::detail::move_share<Properties...>(members, sycl::detail::share_of(share),
                                          [&](const auto& own, std::size_t position) { target[position] = own; });
}

}  // namespace sycl::ext::oneapi::experimental
