// What `accessor` and `host_accessor` share: a block of a buffer's elements.
#pragma once

#include <type_traits>

#include <sycl/detail/accessor_core.hpp>
#include <sycl/detail/element_access.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/property.hpp>

namespace sycl {

template <class T>
class buffer_allocator;
template <class T, int Dimensions = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer;

namespace detail {

template <class T>
using not_deduced = std::enable_if_t<true, T>;

template <class DataT, access_mode Mode>
using accessed_t = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;

// A parameter that takes the tags that fit an accessor.
template <access_mode Mode, target Target>
struct tag_for {
  tag_for(mode_tag_t<Mode> /*tag*/) {}
  tag_for(mode_target_tag_t<Mode, Target> /*tag*/) {}
};

// Whether an accessor of `From` may become one of `To`: the same elements, and no more rights to them.
template <class From, access_mode FromMode, class To, access_mode ToMode>
inline constexpr bool converts_access =
    std::is_same_v<const From, const To> &&
    (FromMode == ToMode || (FromMode == access_mode::read_write && ToMode == access_mode::read));

// Only these check that a placeholder was required. In the others the check would slow kernels down.
template <class Accessor>
inline constexpr bool is_for_host_tasks = false;
template <class T, int Dimensions, access_mode Mode, access::placeholder Holder>
inline constexpr bool is_for_host_tasks<accessor<T, Dimensions, Mode, target::host_task, Holder>> = true;

template <class Derived, class DataT, int Dimensions, access_mode Mode>
class buffer_view : public element_access<Derived, accessed_t<DataT, Mode>, Dimensions,
                                          std::conditional_t<Mode == access_mode::atomic, atomic<DataT>, void>> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read, "an accessor of const elements can only read");

 public:
  static constexpr detail::property_family property_family = detail::property_family::accessor;

  id<at_least_one(Dimensions)> get_offset() const { return offset_; }

  template <class Property>
  bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && impl_.no_init != 0;
  }
  template <class Property>
  Property get_property() const {
    return (impl_.no_init != 0 ? property_list(no_init) : property_list()).template get_property<Property>();
  }

 protected:
  static constexpr int rank = at_least_one(Dimensions);
  using element_type = accessed_t<DataT, Mode>;

  buffer_view() = default;

  template <class T, class Allocator>
  buffer_view(const buffer<T, rank, Allocator>& source, range<rank> extent, id<rank> offset)
      : extent_(extent), enclosing_(source.get_range()), offset_(offset) {
    static_assert(std::is_same_v<const T, const DataT>, "an accessor must have its buffer's element type");
    static_assert(!std::is_const_v<T> || Mode == access_mode::read, "a buffer of const elements can only be read");
    if constexpr (Dimensions == 0) extent_[0] = extent_[0] != 0;
    for (int dimension = 0; dimension < rank; ++dimension) {
      if (extent_[dimension] > enclosing_[dimension] ||
          offset[dimension] > enclosing_[dimension] - extent_[dimension]) {
        fail(errc::invalid, "an accessor's range and offset reach outside its buffer");
      }
    }
  }

  template <class OtherDerived, class T, access_mode OtherMode>
  explicit buffer_view(const buffer_view<OtherDerived, T, Dimensions, OtherMode>& other)
      : impl_(other.impl_), extent_(other.extent_), enclosing_(other.enclosing_), offset_(other.offset_) {}

  access_request request(bool no_init, bool is_on_host) const {
    return {Mode, no_init, extent_ == enclosing_, is_on_host, linearize(offset_, enclosing_) * sizeof(DataT)};
  }

  element_type* first() const {
    if constexpr (is_for_host_tasks<Derived>) {
      if (!on_gpu() && impl_.is_placeholder()) return reinterpret_cast<element_type*>(address_in_host_task(impl_));
    }
    return reinterpret_cast<element_type*>(on_gpu() ? impl_.address : impl_.host_address);
  }
  element_type* buffer_start() const { return first() - linearize(offset_, enclosing_); }
  range<rank> extent() const { return extent_; }
  range<rank> enclosing() const { return enclosing_; }

  accessor_core impl_;
  range<rank> extent_;
  range<rank> enclosing_;
  id<rank> offset_;

 private:
  template <class, class, int, access_mode>
  friend class buffer_view;
  template <class, class, int, class>
  friend class element_access;
  friend struct internals;
};

}  // namespace detail
}  // namespace sycl

// The constructors that take a buffer, then the given parameters (each with its comma), and any of a range, an
// offset and a tag. They delegate to a private one, which takes `Argument` in their place.
#define SHEAF_ACCESSOR_CONSTRUCTORS(Class, Argument, ...)                                        \
  SHEAF_ACCESSOR_CONSTRUCTOR_PAIR(Class, Argument, source.get_range(), {}, __VA_ARGS__)          \
  SHEAF_ACCESSOR_CONSTRUCTOR_PAIR(Class, Argument, extent, {}, __VA_ARGS__ range<rank> extent, ) \
  SHEAF_ACCESSOR_CONSTRUCTOR_PAIR(Class, Argument, extent, offset, __VA_ARGS__ range<rank> extent, id<rank> offset, )

#define SHEAF_ACCESSOR_CONSTRUCTOR_PAIR(Class, Argument, Extent, Offset, ...)                           \
  template <class T, class Allocator>                                                                   \
  Class(buffer<T, rank, Allocator>& source, __VA_ARGS__ const property_list& properties = {})           \
      : Class(Argument, source, Extent, Offset, properties) {}                                          \
  template <class T, class Allocator>                                                                   \
  Class(buffer<T, rank, Allocator>& source, __VA_ARGS__ tag_type, const property_list& properties = {}) \
      : Class(Argument, source, Extent, Offset, properties) {}

// Their deduction guides. `Guide` is a macro that takes the parameters between the buffer and the tag.
#define SHEAF_ACCESSOR_GUIDES(Guide, ...)                               \
  Guide(__VA_ARGS__) Guide(__VA_ARGS__ detail::not_deduced<range<D>>, ) \
      Guide(__VA_ARGS__ detail::not_deduced<range<D>>, detail::not_deduced<id<D>>, )
