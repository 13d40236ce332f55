// sycl::host_accessor: the host's use of a buffer. Commands that conflict with it wait until its last copy has gone.
#pragma once

#include <sycl/detail/buffer_view.hpp>

namespace sycl {

template <class DataT, int Dimensions, access_mode Mode>
class host_accessor : public detail::buffer_view<host_accessor<DataT, Dimensions, Mode>, DataT, Dimensions, Mode> {
  using base = detail::buffer_view<host_accessor, DataT, Dimensions, Mode>;
  using tag_type = detail::tag_for<Mode, target::host_buffer>;
  static constexpr int rank = detail::at_least_one(Dimensions);

 public:
  host_accessor() = default;

  SHEAF_ACCESSOR_CONSTRUCTORS(host_accessor, detail::internals{}, )

  template <class T, access_mode OtherMode,
            std::enable_if_t<detail::converts_access<T, OtherMode, DataT, Mode>, int> = 0>
  host_accessor(const host_accessor<T, Dimensions, OtherMode>& other) : base(other), holder_(other.holder_) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to the element.
  const host_accessor& operator=(const typename base::assigned& value) const { return *this->first() = value, *this; }

  typename base::value_type* get_pointer() const noexcept { return this->buffer_start(); }

 private:
  template <class, int, access_mode>
  friend class host_accessor;

  template <class Buffer>
  host_accessor(detail::internals, Buffer& source, range<rank> extent, id<rank> offset, const property_list& properties)
      : base(source, extent, offset) {
    this->impl_ =
        detail::make_host_accessor(detail::internals::of(source).object,
                                   this->request(properties.has_property<property::no_init>(), true), holder_);
  }

  detail::handle holder_;
};

#define SHEAF_GUIDE(...)                                                                         \
  template <class T, int D, class A>                                                             \
  host_accessor(buffer<T, D, A>&, __VA_ARGS__ const property_list& = {}) -> host_accessor<T, D>; \
  template <class T, int D, class A, access_mode Mode>                                           \
  host_accessor(buffer<T, D, A>&, __VA_ARGS__ mode_tag_t<Mode>, const property_list& = {})       \
      -> host_accessor<T, D, Mode>;
SHEAF_ACCESSOR_GUIDES(SHEAF_GUIDE, )
#undef SHEAF_GUIDE

// SYCL 1.2.1's spelling.
template <class DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::host_buffer, IsPlaceholder>
    : public host_accessor<DataT, Dimensions, Mode> {
 public:
  using host_accessor<DataT, Dimensions, Mode>::host_accessor;
  using host_accessor<DataT, Dimensions, Mode>::operator=;

  bool is_placeholder() const { return false; }
};

}  // namespace sycl

template <class DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<DataT, Dimensions, Mode>>
    : sycl::detail::identity_hash<sycl::host_accessor<DataT, Dimensions, Mode>> {};
