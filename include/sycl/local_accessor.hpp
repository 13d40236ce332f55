// sycl::local_accessor: an array in each work-group's local memory.
#pragma once

#include <cstdint>

#include <sheaf/detail/builtins.hpp>
#include <sycl/detail/accessor_core.hpp>
#include <sycl/detail/element_access.hpp>
#include <sycl/handler.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

template <class DataT, int Dimensions>
class local_accessor : public detail::element_access<local_accessor<DataT, Dimensions>, DataT, Dimensions>,
                       public detail::without_properties {
  using base = detail::element_access<local_accessor, DataT, Dimensions>;
  static constexpr int rank = detail::at_least_one(Dimensions);

 public:
  template <access::decorated Decorated>
  using accessor_ptr = multi_ptr<DataT, access::address_space::local_space, Decorated>;

  local_accessor() = default;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  local_accessor(handler& group, const property_list& /*properties*/ = {}) : extent_(1) {
    reserve(group);
  }

  local_accessor(range<rank> extent, handler& group, const property_list& /*properties*/ = {}) : extent_(extent) {
    reserve(group);
  }

  template <class T, std::enable_if_t<std::is_same_v<const T, DataT>, int> = 0>
  local_accessor(const local_accessor<T, Dimensions>& other) : impl_(other.impl_), extent_(other.extent_) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to the element.
  const local_accessor& operator=(const typename base::assigned& value) const { return *first() = value, *this; }

  template <access::decorated Decorated>
  accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return accessor_ptr<Decorated>(first());
  }
  local_ptr<DataT> get_pointer() const noexcept { return get_multi_ptr<access::decorated::legacy>(); }

 private:
  template <class, int>
  friend class local_accessor;
  friend base;
  friend struct detail::internals;

  void reserve(handler& group) {
    std::size_t count = 1;
    for (int dimension = 0; dimension < rank; ++dimension) {
      if (__builtin_mul_overflow(count, extent_[dimension], &count)) count = SIZE_MAX;
    }
    // Programs read local arrays as vectors, and expect the 16 bytes of alignment that they get elsewhere.
    impl_ = detail::make_local_accessor(detail::internals::of(group), count, sizeof(DataT),
                                        alignof(DataT) > 16 ? alignof(DataT) : 16);
  }

  DataT* first() const {
    const auto offset = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(impl_.address)) & ~15U;
    return static_cast<DataT*>(__builtin_assume_aligned(static_cast<char*>(__sheaf_local_memory()) + offset, 16));
  }
  range<rank> extent() const { return extent_; }
  range<rank> enclosing() const { return extent_; }

  detail::accessor_core impl_;
  range<rank> extent_;
};

// SYCL 1.2.1's spelling.
template <class DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder> : public local_accessor<DataT, Dimensions> {
 public:
  using local_accessor<DataT, Dimensions>::local_accessor;
  using local_accessor<DataT, Dimensions>::operator=;
};

template <class DataT, int Dimensions, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, access_mode::atomic, target::local, IsPlaceholder>
    : public detail::element_access<accessor<DataT, Dimensions, access_mode::atomic, target::local, IsPlaceholder>,
                                    DataT, Dimensions, atomic<DataT, access::address_space::local_space>>,
      public detail::without_properties {
  static constexpr int rank = detail::at_least_one(Dimensions);

 public:
  accessor() = default;
  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  accessor(handler& group, const property_list& /*properties*/ = {}) : impl_(group) {}
  accessor(range<rank> extent, handler& group, const property_list& /*properties*/ = {}) : impl_(extent, group) {}

  operator const local_accessor<DataT, Dimensions>&() const { return impl_; }
  template <access::decorated Decorated>
  auto get_multi_ptr() const noexcept {
    return impl_.template get_multi_ptr<Decorated>();
  }
  local_ptr<DataT> get_pointer() const noexcept { return impl_.get_pointer(); }

 private:
  friend typename accessor::element_access;
  friend struct detail::internals;

  DataT* first() const { return get_pointer().get(); }
  range<rank> extent() const { return impl_.get_range(); }
  range<rank> enclosing() const { return extent(); }

  local_accessor<DataT, Dimensions> impl_;
};

}  // namespace sycl

template <class DataT, int Dimensions>
struct std::hash<sycl::local_accessor<DataT, Dimensions>>
    : sycl::detail::identity_hash<sycl::local_accessor<DataT, Dimensions>> {};
template <class DataT, int Dimensions, sycl::access::placeholder Holder>
struct std::hash<sycl::accessor<DataT, Dimensions, sycl::access_mode::atomic, sycl::target::local, Holder>>
    : std::hash<sycl::local_accessor<DataT, Dimensions>> {};
