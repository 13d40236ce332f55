// sycl::nd_item: a work-item's place in an `nd_range`.
#pragma once

#include <cstddef>

#include <sycl/access.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

namespace ext::oneapi::experimental {
template <int Dimensions>
class root_group;
}

template <int Dimensions = 1>
class nd_item {
  using place = detail::work_item<Dimensions>;

 public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  id<Dimensions> get_global_id() const noexcept {
    const id<Dimensions> index = place::global_id();
    return detail::make_index<id<Dimensions>>([&](int d) { return index[d] + offset_[d]; });
  }
  id<Dimensions> get_local_id() const noexcept { return place::local_id(); }
  range<Dimensions> get_global_range() const noexcept { return place::global_range(); }
  range<Dimensions> get_local_range() const noexcept { return place::local_range(); }
  range<Dimensions> get_group_range() const noexcept { return place::group_range(); }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept { return {get_global_range(), get_local_range(), offset_}; }

  std::size_t get_global_id(int dimension) const noexcept { return place::global_id()[dimension] + offset_[dimension]; }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_group(int dimension) const noexcept { return place::group_id()[dimension]; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  std::size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }

  std::size_t get_global_linear_id() const noexcept {
    return detail::linearize(place::global_id(), get_global_range());
  }
  std::size_t get_local_linear_id() const noexcept { return detail::linearize(get_local_id(), get_local_range()); }
  std::size_t get_group_linear_id() const noexcept { return detail::linearize(place::group_id(), get_group_range()); }

  group<Dimensions> get_group() const noexcept { return detail::builder::make<group<Dimensions>>(false); }
  sub_group get_sub_group() const noexcept {
    return detail::builder::make<sub_group>(get_local_linear_id(), get_local_range().size());
  }
  ext::oneapi::experimental::root_group<Dimensions> ext_oneapi_get_root_group() const noexcept { return {}; }

  template <class Target, class Source>
  device_event async_work_group_copy(Target target, Source source, std::size_t count,
                                     std::size_t stride = 1) const noexcept {
    return get_group().async_work_group_copy(target, source, count, stride);
  }
  template <class... Events>
  void wait_for(Events... events) const noexcept {
    get_group().wait_for(events...);
  }

  friend bool operator==(const nd_item& left, const nd_item& right) noexcept { return left.offset_ == right.offset_; }
  friend bool operator!=(const nd_item& left, const nd_item& right) noexcept { return !(left == right); }

  // The spellings of SYCL 1.2.1.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept { __sheaf_group_barrier(); }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

 private:
  friend struct detail::builder;

  explicit nd_item(const id<Dimensions>& offset) : offset_(offset) {}

  id<Dimensions> offset_;  // All else comes from the built-ins.
};

}  // namespace sycl
