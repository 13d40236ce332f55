// A group of some of a sub-group's work-items. The group algorithms take any class that is derived from it.
#pragma once

#include <cstdint>

#include <sheaf/detail/group_fold.hpp>
#include <sycl/khr/work_item_queries.hpp>

namespace sycl::detail {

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

  // A member that does not exist stands for the caller.
  template <class T>
  T value_of(std::uint32_t member, T value) const {
    if (member >= get_local_linear_range()) member = get_local_linear_id();
    const auto first = static_cast<std::uint32_t>(__builtin_ctz(mask_));
    const std::uint32_t run = mask_ >> first;
    std::uint32_t lane = first + member;
    if ((run & (run + 1)) != 0) {
      std::uint32_t lanes = mask_;
      for (; member > 0; --member) lanes &= lanes - 1;
      lane = __builtin_ctz(lanes);
    }
    return shuffle_among(mask_, value, lane);
  }

  // As `fold` of collectives.hpp.
  template <sheaf::detail::fold_kind Kind, class T, class Op>
  T fold(T value, const Op& op, std::uint32_t count) const {
    const std::uint32_t own = get_local_linear_id();
    for (std::uint32_t distance = 1; distance < count; distance *= 2) {
      const T other = value_of(own - distance, value);
      if (own >= distance) value = op(other, value);
    }
    if constexpr (Kind == sheaf::detail::fold_kind::inclusive) return value;
    return value_of(Kind == sheaf::detail::fold_kind::total ? count - 1 : own - 1, value);
  }

 private:
  std::uint32_t mask_;
  std::uint32_t lane_;
  std::uint32_t index_;
  std::uint32_t count_;
};

}  // namespace sycl::detail
