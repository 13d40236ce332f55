// sycl::nd_range: an index space that is cut into work-groups.
#pragma once

#include <sycl/id.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1>
class nd_range {
 public:
  static constexpr int dimensions = Dimensions;

  constexpr nd_range() noexcept = default;
  constexpr nd_range(range<Dimensions> global_size, range<Dimensions> local_size, id<Dimensions> offset = {}) noexcept
      : global_(global_size), local_(local_size), offset_(offset) {}

  constexpr range<Dimensions> get_global_range() const noexcept { return global_; }
  constexpr range<Dimensions> get_local_range() const noexcept { return local_; }
  constexpr range<Dimensions> get_group_range() const noexcept {
    return detail::make_index<range<Dimensions>>([&](int d) { return local_[d] == 0 ? 0 : global_[d] / local_[d]; });
  }
  constexpr id<Dimensions> get_offset() const noexcept { return offset_; }

  friend constexpr bool operator==(const nd_range& left, const nd_range& right) noexcept {
    return left.global_ == right.global_ && left.local_ == right.local_ && left.offset_ == right.offset_;
  }
  friend constexpr bool operator!=(const nd_range& left, const nd_range& right) noexcept { return !(left == right); }

 private:
  range<Dimensions> global_;
  range<Dimensions> local_;
  id<Dimensions> offset_;
};

}  // namespace sycl
