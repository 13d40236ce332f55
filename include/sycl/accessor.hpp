// sycl::accessor: a command's use of a buffer. It is plain bytes, and does not keep the buffer alive.
#pragma once

#include <sycl/detail/buffer_view.hpp>
#include <sycl/handler.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

template <class DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
class accessor
    : public detail::buffer_view<accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>, DataT, Dimensions, Mode> {
  using base = detail::buffer_view<accessor, DataT, Dimensions, Mode>;
  using tag_type = detail::tag_for<Mode, Target>;
  static constexpr int rank = detail::at_least_one(Dimensions);

 public:
  template <access::decorated Decorated>
  using accessor_ptr = multi_ptr<typename base::value_type, access::address_space::global_space, Decorated>;

  accessor() = default;

  SHEAF_ACCESSOR_CONSTRUCTORS(accessor, nullptr, )
  SHEAF_ACCESSOR_CONSTRUCTORS(accessor, &detail::internals::of(group), handler& group, )

  template <class T, access_mode OtherMode, access::placeholder OtherPlaceholder,
            std::enable_if_t<detail::converts_access<T, OtherMode, DataT, Mode>, int> = 0>
  accessor(const accessor<T, Dimensions, OtherMode, Target, OtherPlaceholder>& other) : base(other) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to the element.
  const accessor& operator=(const typename base::assigned& value) const { return *this->first() = value, *this; }

  bool is_placeholder() const { return this->impl_.is_placeholder(); }

  template <access::decorated Decorated>
  accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return accessor_ptr<Decorated>(this->buffer_start());
  }

  auto get_pointer() const noexcept {
    if constexpr (Target == target::host_task) {
      return this->buffer_start();
    } else if constexpr (Target == target::constant_buffer) {
      return constant_ptr<DataT>(const_cast<DataT*>(this->buffer_start()));
    } else {
      return get_multi_ptr<access::decorated::legacy>();
    }
  }

 private:
  friend class handler;

  template <class Buffer>
  accessor(detail::command_group* commands, Buffer& source, range<rank> extent, id<rank> offset,
           const property_list& properties)
      : base(source, extent, offset) {
    this->impl_ =
        detail::make_accessor(detail::internals::of(source).object, commands,
                              this->request(properties.has_property<property::no_init>(), Target == target::host_task));
  }

  void require_in(detail::command_group& commands) const {
    commands.require(this->impl_, this->request(this->impl_.no_init != 0, Target == target::host_task),
                     this->enclosing_.size() * sizeof(DataT));
  }

  // Where its elements are for this command, which requires it.
  detail::strided_region region_in(detail::command_group& commands) const {
    require_in(commands);
    detail::strided_region region{commands.address_of(this->impl_), sizeof(DataT)};
    for (int dimension = 0; dimension < rank; ++dimension) {
      region.extent[3 - rank + dimension] = this->extent_[dimension];
      region.enclosing[3 - rank + dimension] = this->enclosing_[dimension];
    }
    return region;
  }
};

#define SHEAF_GUIDE(...)                                                                                       \
  template <class T, int D, class A>                                                                           \
  accessor(buffer<T, D, A>&, __VA_ARGS__ const property_list& = {}) -> accessor<T, D>;                         \
  template <class T, int D, class A, access_mode Mode>                                                         \
  accessor(buffer<T, D, A>&, __VA_ARGS__ mode_tag_t<Mode>, const property_list& = {}) -> accessor<T, D, Mode>; \
  template <class T, int D, class A, access_mode Mode, target Target>                                          \
  accessor(buffer<T, D, A>&, __VA_ARGS__ mode_target_tag_t<Mode, Target>, const property_list& = {})           \
      -> accessor<T, D, Mode, Target>;
SHEAF_ACCESSOR_GUIDES(SHEAF_GUIDE, )
SHEAF_ACCESSOR_GUIDES(SHEAF_GUIDE, handler&, )
#undef SHEAF_GUIDE

}  // namespace sycl

template <class DataT, int Dimensions, sycl::access_mode Mode, sycl::target Target, sycl::access::placeholder Holder>
struct std::hash<sycl::accessor<DataT, Dimensions, Mode, Target, Holder>>
    : sycl::detail::identity_hash<sycl::accessor<DataT, Dimensions, Mode, Target, Holder>> {};
