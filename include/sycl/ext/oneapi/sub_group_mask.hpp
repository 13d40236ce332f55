// oneAPI's `sub_group_mask`, a bit for each lane of a sub-group, and `group_ballot`, which makes one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/id.hpp>
#include <sycl/marray.hpp>
#include <sycl/sub_group.hpp>

#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 2

namespace sycl::ext::oneapi {

namespace detail {

// How libraries that were written before `sub_group_mask` had public constructors make one.
struct Builder {
  template <class Mask>
  static Mask createSubGroupMask(std::uint32_t bits, std::size_t size) {
    return {bits, static_cast<std::uint32_t>(size)};
  }
};

}  // namespace detail

class sub_group_mask {
 public:
  static constexpr std::size_t max_bits = sheaf::detail::sub_group_size;

  class reference {
   public:
    reference(const reference&) = default;
    reference& operator=(bool value) { return mask_.set(lane_, value), *this; }
    reference& operator=(const reference& other) { return *this = static_cast<bool>(other); }
    operator bool() const { return mask_.test(lane_); }
    bool operator~() const { return !mask_.test(lane_); }
    reference& flip() { return *this = ~*this; }

   private:
    friend class sub_group_mask;

    reference(sub_group_mask& mask, id<1> lane) : mask_(mask), lane_(lane) {}

    sub_group_mask& mask_;
    id<1> lane_;
  };

  sub_group_mask() = default;
  sub_group_mask(unsigned long long bits) : sub_group_mask(static_cast<std::uint32_t>(bits), current_size()) {}
  template <class T, std::size_t Length>
  sub_group_mask(const marray<T, Length>& bits) {
    insert_bits(bits);
  }

  bool operator[](id<1> lane) const { return test(lane); }
  reference operator[](id<1> lane) { return {*this, lane}; }
  bool test(id<1> lane) const { return (bits_ & bit(lane)) != 0; }
  bool all() const { return bits_ == all_bits(); }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return __builtin_popcount(bits_); }
  std::uint32_t size() const { return size_; }
  id<1> find_low() const { return any() ? __builtin_ctz(bits_) : size_; }
  id<1> find_high() const { return any() ? max_bits - 1 - __builtin_clz(bits_) : size_; }

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  void insert_bits(T bits, id<1> position = 0) {
    const std::uint32_t field = shifted_up(sizeof(T) < 4 ? (1U << (sizeof(T) % 4 * 8)) - 1 : ~0U, position);
    bits_ = (bits_ & ~field) | (shifted_up(static_cast<std::uint32_t>(bits), position) & field & all_bits());
  }
  template <class T, std::size_t Length>
  void insert_bits(const marray<T, Length>& bits, id<1> position = 0) {
    for (std::size_t i = 0; i < Length; ++i) insert_bits(bits[i], position + i * sizeof(T) * 8);
  }
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  void extract_bits(T& bits, id<1> position = 0) const {
    bits = static_cast<T>((*this >> position[0]).bits_);
  }
  template <class T, std::size_t Length>
  void extract_bits(marray<T, Length>& bits, id<1> position = 0) const {
    for (std::size_t i = 0; i < Length; ++i) extract_bits(bits[i], position + i * sizeof(T) * 8);
  }

  void set() { bits_ = all_bits(); }
  void set(id<1> lane, bool value = true) { bits_ = value ? bits_ | bit(lane) : bits_ & ~bit(lane); }
  void reset() { bits_ = 0; }
  void reset(id<1> lane) { set(lane, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { bits_ ^= all_bits(); }
  void flip(id<1> lane) { bits_ ^= bit(lane); }

  bool operator==(const sub_group_mask& other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask& other) const { return bits_ != other.bits_; }
  sub_group_mask operator~() const { return {~bits_, size_}; }
  sub_group_mask operator<<(std::size_t distance) const { return {shifted_up(bits_, distance), size_}; }
  sub_group_mask operator>>(std::size_t distance) const { return {distance < max_bits ? bits_ >> distance : 0, size_}; }
  friend sub_group_mask operator&(sub_group_mask left, sub_group_mask right) {
    return {left.bits_ & right.bits_, left.size_};
  }
  friend sub_group_mask operator|(sub_group_mask left, sub_group_mask right) {
    return {left.bits_ | right.bits_, left.size_};
  }
  friend sub_group_mask operator^(sub_group_mask left, sub_group_mask right) {
    return {left.bits_ ^ right.bits_, left.size_};
  }
  sub_group_mask& operator&=(const sub_group_mask& other) { return *this = *this & other; }
  sub_group_mask& operator|=(const sub_group_mask& other) { return *this = *this | other; }
  sub_group_mask& operator^=(const sub_group_mask& other) { return *this = *this ^ other; }
  sub_group_mask& operator<<=(std::size_t distance) { return *this = *this << distance; }
  sub_group_mask& operator>>=(std::size_t distance) { return *this = *this >> distance; }

 private:
  friend struct detail::Builder;

  sub_group_mask(std::uint32_t bits, std::uint32_t size) : size_(size), bits_(bits & all_bits()) {}

  static std::uint32_t current_size() {
    const bool is_host = __sheaf_target() == sheaf::detail::target::cpu_fibers && __sheaf_item == nullptr;
    return is_host ? max_bits : __sheaf_sub_group_size();
  }
  static std::uint32_t shifted_up(std::uint32_t bits, std::size_t distance) {
    return distance < max_bits ? bits << distance : 0;
  }
  std::uint32_t all_bits() const { return sycl::detail::all_lanes >> (max_bits - size_); }
  std::uint32_t bit(id<1> lane) const { return shifted_up(1, lane) & all_bits(); }

  std::uint32_t size_ = current_size();
  std::uint32_t bits_ = 0;
};

inline sub_group_mask group_ballot(sub_group, bool vote = true) {
  return __sheaf_ballot(sycl::detail::all_lanes, vote);
}

}  // namespace sycl::ext::oneapi
