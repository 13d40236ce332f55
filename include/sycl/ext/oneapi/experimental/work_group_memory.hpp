// oneAPI's `work_group_memory`: a `local_accessor` that a kernel uses as a reference to its object or array.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/local_accessor.hpp>

#define SYCL_EXT_ONEAPI_WORK_GROUP_MEMORY 1

namespace sycl::ext::oneapi::experimental {

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate;

template <class DataT, class Properties = empty_properties_t>
class work_group_memory {
  static_assert(std::is_same_v<Properties, empty_properties_t>, "work_group_memory has no properties");

  template <class T>
  static constexpr bool is_unbounded = std::is_array_v<T> && std::extent_v<T> == 0;

 public:
  using value_type = std::remove_all_extents_t<DataT>;

  work_group_memory(const indeterminate_t& /*tag*/) {}
  template <class T = DataT, std::enable_if_t<!is_unbounded<T>, int> = 0>
  work_group_memory(handler& group) : elements_(range<1>(1), group) {}
  template <class T = DataT, std::enable_if_t<is_unbounded<T>, int> = 0>
  work_group_memory(std::size_t count, handler& group) : elements_(range<1>(count), group) {}

  DataT* operator&() const { return reinterpret_cast<DataT*>(elements_.get_pointer().get()); }
  operator DataT&() const { return *operator&(); }

  template <class T = DataT, std::enable_if_t<!std::is_array_v<T>, int> = 0>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to the object.
  const work_group_memory& operator=(const std::remove_cv_t<T>& value) const {
    *operator&() = value;
    return *this;
  }

  template <access::decorated Decorated = access::decorated::no>
  multi_ptr<value_type, access::address_space::local_space, Decorated> get_multi_ptr() const {
    return multi_ptr<value_type, access::address_space::local_space, Decorated>(
        reinterpret_cast<value_type*>(operator&()));
  }

 private:
  struct element {
    std::conditional_t<is_unbounded<DataT>, std::remove_extent_t<DataT>, DataT> value;
  };

  local_accessor<element, 1> elements_;
};

}  // namespace sycl::ext::oneapi::experimental
