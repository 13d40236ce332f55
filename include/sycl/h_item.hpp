// sycl::h_item: a work-item's place in `group::parallel_for_work_item`.
#pragma once

#include <cstddef>

#include <sycl/detail/work_item.hpp>
#include <sycl/id.hpp>
#include <sycl/item.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1>
class h_item {
  using place = detail::work_item<Dimensions>;
  using item_type = item<Dimensions, false>;

 public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

  item_type get_global() const noexcept {
    return detail::builder::make<item_type>(get_global_id(), get_global_range());
  }
  item_type get_local() const noexcept { return logical_; }
  item_type get_logical_local() const noexcept { return logical_; }
  item_type get_physical_local() const noexcept { return physical_; }

  range<Dimensions> get_global_range() const noexcept { return place::global_range(); }
  id<Dimensions> get_global_id() const noexcept {
    return place::group_id() * physical_.get_range() + physical_.get_id();
  }
  range<Dimensions> get_local_range() const noexcept { return logical_.get_range(); }
  id<Dimensions> get_local_id() const noexcept { return logical_.get_id(); }
  range<Dimensions> get_logical_local_range() const noexcept { return logical_.get_range(); }
  id<Dimensions> get_logical_local_id() const noexcept { return logical_.get_id(); }
  range<Dimensions> get_physical_local_range() const noexcept { return physical_.get_range(); }
  id<Dimensions> get_physical_local_id() const noexcept { return physical_.get_id(); }

  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  std::size_t get_global_id(int dimension) const noexcept { return get_global_id()[dimension]; }
  std::size_t get_local_range(int dimension) const noexcept { return logical_.get_range(dimension); }
  std::size_t get_local_id(int dimension) const noexcept { return logical_[dimension]; }
  std::size_t get_logical_local_range(int dimension) const noexcept { return logical_.get_range(dimension); }
  std::size_t get_logical_local_id(int dimension) const noexcept { return logical_[dimension]; }
  std::size_t get_physical_local_range(int dimension) const noexcept { return physical_.get_range(dimension); }
  std::size_t get_physical_local_id(int dimension) const noexcept { return physical_[dimension]; }

  friend bool operator==(const h_item& left, const h_item& right) noexcept {
    return left.logical_ == right.logical_ && left.physical_ == right.physical_;
  }
  friend bool operator!=(const h_item& left, const h_item& right) noexcept { return !(left == right); }

 private:
  friend struct detail::builder;

  h_item(const item_type& logical, const item_type& physical) : logical_(logical), physical_(physical) {}

  item_type logical_;
  item_type physical_;
};

}  // namespace sycl
