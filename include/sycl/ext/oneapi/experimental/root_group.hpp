// oneAPI's `root_group`: all the work-items of a launch. Its barrier needs the property `use_root_sync`.
#pragma once

#include <cstddef>

#include <sheaf/detail/grid.hpp>
#include <sycl/detail/assert_fail.hpp>
#include <sycl/ext/oneapi/kernel_properties.hpp>
#include <sycl/khr/work_item_queries.hpp>

#define SYCL_EXT_ONEAPI_ROOT_GROUP 1

namespace sycl {
namespace ext::oneapi::experimental {

template <int Dimensions>
class root_group {
  using place = sycl::detail::work_item<Dimensions>;

 public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::device;

  id_type get_group_id() const { return {}; }
  id_type get_local_id() const { return place::global_id(); }
  range_type get_group_range() const { return range_type() + 1; }
  range_type get_local_range() const { return place::global_range(); }
  range_type get_max_local_range() const { return get_local_range(); }
  linear_id_type get_group_linear_id() const { return 0; }
  linear_id_type get_local_linear_id() const { return sycl::detail::linearize(get_local_id(), get_local_range()); }
  linear_id_type get_group_linear_range() const { return 1; }
  linear_id_type get_local_linear_range() const { return get_local_range().size(); }
  bool leader() const { return get_local_linear_id() == 0; }

 private:
  friend class nd_item<Dimensions>;
  root_group() = default;
};

namespace this_work_item {
template <int Dimensions>
root_group<Dimensions> get_root_group() {
  return khr::this_nd_item<Dimensions>().ext_oneapi_get_root_group();
}
}  // namespace this_work_item

namespace this_kernel {
using this_work_item::get_root_group;
}

}  // namespace ext::oneapi::experimental

template <int Dimensions>
void group_barrier(ext::oneapi::experimental::root_group<Dimensions> /*members*/,
                   memory_scope scope = memory_scope::device) {
  if (scope > memory_scope::device) atomic_fence(memory_order::release, scope);
  sheaf::detail::synchronize_groups([] {
    __assert_fail("a kernel that synchronises its root group has the property use_root_sync", __FILE__, __LINE__,
                  "group_barrier");
  });
  if (scope > memory_scope::device) atomic_fence(memory_order::acquire, scope);
}

}  // namespace sycl
