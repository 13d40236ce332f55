// The two primitives under all group algorithms, `broadcast` and `fold`, for any trivially copyable type.
//
// Values pass through the group scratch in a phase between two barriers. Its inputs are written before the phase and
// read in it, and its outputs are written in it and read after it, so one collective can follow another at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/group_fold.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::detail {

inline constexpr std::uint32_t warp_size = sheaf::detail::sub_group_size;
inline constexpr std::size_t slot_bytes = sheaf::detail::group_slot_bytes;

inline std::uint32_t lane_count() noexcept { return __sheaf_sub_group_size(); }

// The same bytes hold one type after another, and the plug-in removes the barriers that tell the compiler so.
template <class T>
struct __attribute__((may_alias)) slot {
  T value;
};

template <class T>
struct slots {
  template <class Group>
  explicit slots([[maybe_unused]] const Group& members) {
    constexpr std::size_t cpu_half = sheaf::detail::max_group_size * slot_bytes;
    auto* start = static_cast<char*>(__sheaf_group_scratch());
    // A GPU has an input and an output for each sub-group, and a CPU for each work-item.
    std::size_t half = on_gpu() ? cpu_half / lane_count() : cpu_half;
    if constexpr (is_sub_group<Group>) {  // Only on a CPU.
      half = lane_count() * slot_bytes;
      start += 2 * cpu_half + 2 * half * members.get_group_linear_id();
    }
    inputs = reinterpret_cast<slot<T>*>(start);
    outputs = reinterpret_cast<slot<T>*>(start + half);
  }

  slot<T>* inputs;
  slot<T>* outputs;
};

template <class Group>
std::uint32_t rank_in(const Group& members) {
  return static_cast<std::uint32_t>(members.get_local_linear_id());
}

template <class Group>
std::uint32_t size_of(const Group& members) {
  return static_cast<std::uint32_t>(members.get_local_linear_range());
}

template <class Group, class T>
T broadcast([[maybe_unused]] const Group& members, T value, std::uint32_t source) {
  if constexpr (is_sub_group<Group>) {
    return shuffle(value, source);
  } else if constexpr (is_lane_group<Group>) {
    return members.value_of(source, value);
  } else if constexpr (sizeof(T) <= slot_bytes) {
    slot<T>& shared = *slots<T>(members).outputs;
    barrier<Group>();
    if (rank_in(members) == source) shared.value = value;
    barrier<Group>();
    return shared.value;
  } else {
    struct piece {
      std::uint64_t words[slot_bytes / 8];
    } pieces[(sizeof(T) + slot_bytes - 1) / slot_bytes] = {};
    __builtin_memcpy(pieces, static_cast<const void*>(&value), sizeof(T));
    for (piece& part : pieces) part = broadcast(members, part, source);
    __builtin_memcpy(static_cast<void*>(&value), pieces, sizeof(T));
    return value;
  }
}

using sheaf::detail::fold_kind;

// On a CPU the work-items share a thread, so the fastest way is for one of them to do it all.
template <fold_kind Kind, class Group, class T, class Op>
T fold_in_leader(const Group& members, const T& value, const Op& op, std::uint32_t count) {
  const slots<T> shared(members);
  const std::size_t rank = members.get_local_linear_id();
  shared.inputs[rank].value = value;
  barrier<Group>();
  if (rank == 0) {
    T running = shared.inputs[0].value;
    if constexpr (Kind != fold_kind::total) shared.outputs[0].value = running;
    for (std::size_t i = 1; i < count; ++i) {
      if constexpr (Kind == fold_kind::exclusive) shared.outputs[i].value = running;
      running = op(running, shared.inputs[i].value);
      if constexpr (Kind == fold_kind::inclusive) shared.outputs[i].value = running;
    }
    if constexpr (Kind == fold_kind::total) shared.outputs[0].value = running;
  }
  barrier<Group>();
  return shared.outputs[Kind == fold_kind::total ? 0 : rank].value;
}

// Leaves the total of the first `count` lanes, or of all if there are fewer, in lane 0.
template <class T, class Op>
T reduce_lanes(T value, const Op& op, std::uint32_t lane, std::uint32_t count) {
  SHEAF_UNROLL(warp_size)
  for (std::uint32_t distance = 1; distance < lane_count(); distance *= 2) {
    const T other = shuffle<__sheaf_shuffle_down>(value, lane, distance);
    if (lane + distance < count) value = op(value, other);
  }
  return value;
}

template <class T, class Op>
T scan_lanes(T value, const Op& op, std::uint32_t lane) {
  SHEAF_UNROLL(warp_size)
  for (std::uint32_t distance = 1; distance < lane_count(); distance *= 2) {
    const T other = shuffle<__sheaf_shuffle_up>(value, lane, distance);
    if (lane >= distance) value = op(other, value);
  }
  return value;
}

// Work-groups seldom have more sub-groups than this.
inline constexpr std::uint32_t usual_parts = 8;

// The total of the first `count` slots. For the usual few, loads that do not wait for each other beat shuffles.
template <class T, class Op>
T reduce_slots(const slot<T>* parts, const Op& op, std::uint32_t count) {
  T total = parts[0].value;
  SHEAF_UNROLL(usual_parts)
  for (std::uint32_t i = 1; i < usual_parts; ++i) {
    const T next = parts[i].value;
    if (i < count) total = op(total, next);
  }
  SHEAF_UNROLL(1)
  for (std::uint32_t i = usual_parts; i < count; ++i) total = op(total, parts[i].value);
  return total;
}

// Given each sub-group's total in its first lane, returns the total of them all. For a scan they are in the last lanes,
// and the result is the total of the sub-groups before the caller's.
template <fold_kind Kind, class Group, class T, class Op>
T fold_sub_groups(const Group& members, const T& value, const Op& op, std::uint32_t count) {
  constexpr bool total = Kind == fold_kind::total;
  const std::uint32_t rank = rank_in(members), own = rank / lane_count();
  const std::uint32_t parts = (count + lane_count() - 1) / lane_count(), holder = total ? 0 : lane_count() - 1;
  if constexpr (sizeof(T) <= slot_bytes) {
    auto* totals = static_cast<slot<T>*>(__sheaf_single_use_scratch(usual_parts * sizeof(T)));
    if (totals != nullptr && parts <= usual_parts) {
      if (rank % lane_count() == holder) totals[own].value = value;
      barrier<Group>();
      return reduce_slots(totals, op, total ? parts : own % usual_parts);
    }
    const slots<T> shared(members);
    if (rank % lane_count() == holder) shared.inputs[own].value = value;
    barrier<Group>();
    if (rank < (total ? 1 : parts)) shared.outputs[rank].value = reduce_slots(shared.inputs, op, total ? parts : rank);
    barrier<Group>();
    return shared.outputs[total ? 0 : own].value;
  } else {
    T running = broadcast(members, value, holder);
    for (std::uint32_t part = 1; part < (total ? parts : parts - 1); ++part) {
      const T next = broadcast(members, value, part * lane_count() + holder);
      if (total || part < own) running = op(running, next);
    }
    return running;
  }
}

template <fold_kind Kind, class Group, class T, class Op>
T fold_by_shuffles(const Group& members, T value, const Op& op, std::uint32_t count) {
  const std::uint32_t rank = rank_in(members), lane = rank % lane_count(), first = rank - lane;
  if constexpr (Kind == fold_kind::total) {
    // Whole sub-groups need no test of each lane.
    value = count % lane_count() == 0 ? reduce_lanes(value, op, lane, 2 * lane_count())
                                      : reduce_lanes(value, op, lane, count > first ? count - first : 0);
    if constexpr (is_sub_group<Group>) {
      return shuffle(value, 0);
    } else {
      return fold_sub_groups<Kind>(members, value, op, count);
    }
  } else {
    constexpr bool exclusive = Kind == fold_kind::exclusive;
    value = scan_lanes(value, op, lane);
    const T within = exclusive ? shuffle<__sheaf_shuffle_up>(value, lane, 1) : value;
    if constexpr (!is_sub_group<Group>) {
      const T before = fold_sub_groups<Kind>(members, value, op, count);
      if (first != 0) return exclusive && lane == 0 ? before : static_cast<T>(op(before, within));
    }
    return within;
  }
}

template <class Op, class T>
inline constexpr bool is_builtin_fold = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                                        (is_plus<Op, T> || is_operation<Op, T, minimum, maximum>);

template <fold_kind Kind, class Group, class Op, class T>
T fold_by_builtin(T value) {
  using namespace sheaf::detail;
  constexpr auto operation = is_plus<Op, T>                 ? fold_operation::sum
                             : is_operation<Op, T, minimum> ? fold_operation::minimum
                                                            : fold_operation::maximum;
  constexpr auto type = fold_type{(sizeof(T) == 8 ? 3 : 0) + (std::is_floating_point_v<T> ? 2 : std::is_unsigned_v<T>)};
  using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  const std::uint64_t result = __sheaf_group_fold(is_sub_group<Group> ? scope::sub_group : scope::work_group, Kind,
                                                  operation, type, __builtin_bit_cast(bits, value));
  return __builtin_bit_cast(T, static_cast<bits>(result));
}

// For what an NVIDIA GPU totals across a warp in one instruction. Each warp adds up the warps' totals for itself.
template <fold_kind Kind, class Group, class T, class Op>
T fold_whole_warps([[maybe_unused]] const Group& members, T value, [[maybe_unused]] const Op& op) {
  constexpr auto warp_total = fold_by_builtin<fold_kind::total, sub_group, Op, T>;
  if constexpr (is_sub_group<Group>) {
    return warp_total(value);
  } else {
    constexpr bool total = Kind == fold_kind::total;
    const std::uint32_t rank = rank_in(members), lane = rank % warp_size, own = rank / warp_size;
    auto* totals = static_cast<slot<T>*>(__sheaf_single_use_scratch(warp_size * sizeof(T)));
    const bool is_reused = totals == nullptr;
    if (is_reused) totals = slots<T>(members).inputs;

    value = total ? warp_total(value) : scan_lanes(value, op, lane);
    if (lane == warp_size - 1) totals[own].value = value;
    barrier<Group>();
    const T other = totals[lane].value;
    if (is_reused) barrier<Group>();
    const T others = warp_total(lane < (total ? size_of(members) / warp_size : own) ? other : known_identity_v<Op, T>);
    if constexpr (total) return others;
    if constexpr (Kind == fold_kind::inclusive) return op(others, value);
    const T within = shuffle<__sheaf_shuffle_up>(value, lane, 1);
    return lane == 0 ? others : static_cast<T>(op(others, within));
  }
}

// Combines, in order, the values of the group's first `count` work-items, of which there must be at least one. All
// work-items of the group make the call.
template <fold_kind Kind, class Group, class T, class Op>
T fold(const Group& members, const T& value, const Op& op, std::uint32_t count) {
  if constexpr (is_lane_group<Group>) {
    return members.template fold<Kind>(value, op, count);
  } else if constexpr (sizeof(T) > slot_bytes) {
    return fold_by_shuffles<Kind>(members, value, op, count);
  } else {
    if constexpr (has_plugin) {
      if (on_gpu()) return fold_by_shuffles<Kind>(members, value, op, count);
    }
    return fold_in_leader<Kind>(members, value, op, count);
  }
}

template <fold_kind Kind, class Group, class T, class Op>
T fold(const Group& members, const T& value, const Op& op) {
  if constexpr (has_plugin && is_builtin_fold<Op, T> && !is_lane_group<Group>) {
    if (__sheaf_target() == sheaf::detail::target::spirv) return fold_by_builtin<Kind, Group, Op>(value);
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4 && (Kind == fold_kind::total || !is_sub_group<Group>)) {
      if (__sheaf_target() == sheaf::detail::target::nvptx && lane_count() == warp_size &&
          size_of(members) % warp_size == 0) {
        return fold_whole_warps<Kind>(members, value, op);
      }
    }
  }
  return fold<Kind>(members, value, op, size_of(members));
}

}  // namespace sycl::detail
