// sycl::item: a work-item's place in a `range`.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/id.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions, bool WithOffset>
class item {
 public:
  static constexpr int dimensions = Dimensions;

  item() = delete;

  constexpr id<Dimensions> get_id() const noexcept { return id_; }
  constexpr std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  constexpr range<Dimensions> get_range() const noexcept { return range_; }
  constexpr std::size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  constexpr std::size_t get_linear_id() const noexcept { return detail::linearize(id_ - offset_, range_); }

  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  constexpr id<Dimensions> get_offset() const noexcept {
    return offset_;
  }
  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  constexpr std::size_t get_offset(int dimension) const noexcept {
    return offset_[dimension];
  }

  template <bool Other, std::enable_if_t<Other && !WithOffset, int> = 0>
  constexpr operator item<Dimensions, Other>() const noexcept {
    return detail::builder::make<item<Dimensions, Other>>(id_, range_);
  }
  constexpr operator detail::scalar_if_1d<Dimensions>() const noexcept { return id_[0]; }

  friend constexpr bool operator==(const item& left, const item& right) noexcept {
    return left.id_ == right.id_ && left.range_ == right.range_ && left.offset_ == right.offset_;
  }
  friend constexpr bool operator!=(const item& left, const item& right) noexcept { return !(left == right); }

 private:
  friend struct detail::builder;

  // `index` includes the offset.
  constexpr item(const id<Dimensions>& index, const range<Dimensions>& extent, const id<Dimensions>& offset = {})
      : id_(index), range_(extent), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

}  // namespace sycl
