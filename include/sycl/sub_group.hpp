// sycl::sub_group: a run of 32, 16 or 8 work-items of a work-group, and the functions that move values between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/access.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <class T, int Length>
class vec;

namespace detail {

inline constexpr std::uint32_t all_lanes = ~std::uint32_t{0};

// Puts `value` through one of the shuffle built-ins, a word at a time.
template <auto builtin = __sheaf_shuffle, class T, class... Lanes>
T shuffle(T value, Lanes... lanes) noexcept {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) word = builtin(all_lanes, word, static_cast<std::uint32_t>(lanes)...);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

}  // namespace detail

class sub_group {
 public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  id_type get_group_id() const noexcept { return get_group_linear_id(); }
  id_type get_local_id() const noexcept { return get_local_linear_id(); }
  range_type get_local_range() const noexcept { return get_local_linear_range(); }
  range_type get_group_range() const noexcept { return get_group_linear_range(); }
  range_type get_max_local_range() const noexcept { return width(); }
  linear_id_type get_group_linear_id() const noexcept { return item_ / width(); }
  linear_id_type get_local_linear_id() const noexcept { return __sheaf_lane_of(item_); }
  linear_id_type get_group_linear_range() const noexcept { return (items_ + width() - 1) / width(); }
  linear_id_type get_local_linear_range() const noexcept {
    const std::uint32_t rest = items_ - item_ / width() * width();
    return rest < width() ? rest : width();
  }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  friend bool operator==(const sub_group& left, const sub_group& right) noexcept {
    return left.get_group_linear_id() == right.get_group_linear_id();
  }
  friend bool operator!=(const sub_group& left, const sub_group& right) noexcept { return !(left == right); }

  // The spellings of oneAPI's sub-group extension, from before SYCL 2020.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __sheaf_sub_group_barrier(detail::all_lanes);
  }
  template <class T>
  T shuffle(T value, id_type lane) const noexcept {
    return detail::shuffle(value, lane[0]);
  }
  template <class T>
  T shuffle_down(T value, std::uint32_t delta) const noexcept {
    return detail::shuffle<__sheaf_shuffle_down>(value, get_local_linear_id(), delta);
  }
  template <class T>
  T shuffle_up(T value, std::uint32_t delta) const noexcept {
    return detail::shuffle<__sheaf_shuffle_up>(value, get_local_linear_id(), delta);
  }
  template <class T>
  T shuffle_xor(T value, id_type mask) const noexcept {
    return detail::shuffle(value, get_local_linear_id() ^ mask[0]);
  }
  template <class Pointer>
  auto load(Pointer source) const noexcept {
    return source[get_local_linear_id()];
  }
  template <int Length, class Pointer>
  auto load(Pointer source) const noexcept {
    vec<std::decay_t<decltype(*source)>, Length> values;
    for (int i = 0; i < Length; ++i) values[i] = source[i * width() + get_local_linear_id()];
    return values;
  }
  template <class Pointer, class T>
  void store(Pointer target, const T& value) const noexcept {
    target[get_local_linear_id()] = value;
  }
  template <int Length, class Pointer, class T>
  void store(Pointer target, const vec<T, Length>& values) const noexcept {
    for (int i = 0; i < Length; ++i) target[i * width() + get_local_linear_id()] = values[i];
  }

 private:
  friend struct detail::builder;

  static std::uint32_t width() noexcept { return __sheaf_sub_group_size(); }

  sub_group(std::size_t item, std::size_t items)
      : item_(static_cast<std::uint32_t>(item)), items_(static_cast<std::uint32_t>(items)) {}

  std::uint32_t item_;   // The linear id of the work-item in its work-group.
  std::uint32_t items_;  // The size of the work-group.
};

template <class T>
T shift_group_left(sub_group lanes, T value, sub_group::linear_id_type delta = 1) {
  return lanes.shuffle_down(value, delta);
}

template <class T>
T shift_group_right(sub_group lanes, T value, sub_group::linear_id_type delta = 1) {
  return lanes.shuffle_up(value, delta);
}

template <class T>
T permute_group_by_xor(sub_group lanes, T value, sub_group::linear_id_type mask) {
  return lanes.shuffle_xor(value, mask);
}

template <class T>
T select_from_group(sub_group lanes, T value, sub_group::id_type lane) {
  return lanes.shuffle(value, lane);
}

namespace ext::oneapi {
using sycl::sub_group;
}

}  // namespace sycl
