// The accessors of SYCL 2020's images, for commands and for the host.
#pragma once

#include <sycl/detail/image_view.hpp>

namespace sycl {

enum class image_target { device, host_task };

template <int Dimensions = 1, class Allocator = image_allocator>
class unsampled_image;
template <int Dimensions = 1, class Allocator = image_allocator>
class sampled_image;

namespace detail {

template <access_mode Mode, image_target Target>
using image_bytes = accessor<std::byte, 1, Mode, Target == image_target::device ? target::device : target::host_task>;

template <class Derived, class DataT, int Dimensions, class Bytes>
class unsampled_view : public image_view<Derived, DataT, Dimensions, Bytes> {
 public:
  template <class Coordinates>
  std::remove_const_t<DataT> read(const Coordinates& coordinates) const {
    return this->fetch(coordinates);
  }
  template <class Coordinates>
  void write(const Coordinates& coordinates, const DataT& color) const {
    this->store(coordinates, color);
  }

 protected:
  using image_view<Derived, DataT, Dimensions, Bytes>::image_view;
};

template <class Derived, class DataT, int Dimensions, class Bytes>
class sampled_view : public image_view<Derived, DataT, Dimensions, Bytes> {
 public:
  template <class Coordinates>
  std::remove_const_t<DataT> read(const Coordinates& coordinates) const {
    return this->sample(coordinates, sampling_);
  }

 protected:
  template <class Image, class... Rest>
  sampled_view(internals, Image& image, Rest&... rest)
      : sampled_view::image_view(internals(), image, rest...), sampling_(image.sampling_) {}

 private:
  sheaf::detail::sampling sampling_;
};

}  // namespace detail

template <class DataT, int Dimensions, access_mode Mode, image_target Target = image_target::device>
class unsampled_image_accessor
    : public detail::unsampled_view<unsampled_image_accessor<DataT, Dimensions, Mode, Target>, DataT, Dimensions,
                                    detail::image_bytes<Mode, Target>> {
 public:
  template <class Allocator>
  unsampled_image_accessor(unsampled_image<Dimensions, Allocator>& image, handler& group,
                           const property_list& properties = {})
      : unsampled_image_accessor::unsampled_view(detail::internals(), image, group, properties) {}
};

template <class DataT, int Dimensions = 1, access_mode Mode = detail::default_access_mode<DataT>>
class host_unsampled_image_accessor
    : public detail::unsampled_view<host_unsampled_image_accessor<DataT, Dimensions, Mode>, DataT, Dimensions,
                                    host_accessor<std::byte, 1, Mode>> {
 public:
  template <class Allocator>
  host_unsampled_image_accessor(unsampled_image<Dimensions, Allocator>& image, const property_list& properties = {})
      : host_unsampled_image_accessor::unsampled_view(detail::internals(), image, properties) {}
};

template <class DataT, int Dimensions, image_target Target = image_target::device>
class sampled_image_accessor : public detail::sampled_view<sampled_image_accessor<DataT, Dimensions, Target>, DataT,
                                                           Dimensions, detail::image_bytes<access_mode::read, Target>> {
 public:
  template <class Allocator>
  sampled_image_accessor(sampled_image<Dimensions, Allocator>& image, handler& group,
                         const property_list& properties = {})
      : sampled_image_accessor::sampled_view(detail::internals(), image, group, properties) {}
};

template <class DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::sampled_view<host_sampled_image_accessor<DataT, Dimensions>, DataT, Dimensions,
                                  host_accessor<std::byte, 1, access_mode::read>> {
 public:
  template <class Allocator>
  host_sampled_image_accessor(sampled_image<Dimensions, Allocator>& image, const property_list& properties = {})
      : host_sampled_image_accessor::sampled_view(detail::internals(), image, properties) {}
};

}  // namespace sycl

template <class DataT, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<DataT, Dimensions, Mode, Target>>
    : sycl::detail::hash_of_member<sycl::unsampled_image_accessor<DataT, Dimensions, Mode, Target>> {};
template <class DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<DataT, Dimensions, Mode>>
    : sycl::detail::hash_of_member<sycl::host_unsampled_image_accessor<DataT, Dimensions, Mode>> {};
template <class DataT, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<DataT, Dimensions, Target>>
    : sycl::detail::hash_of_member<sycl::sampled_image_accessor<DataT, Dimensions, Target>> {};
template <class DataT, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<DataT, Dimensions>>
    : sycl::detail::hash_of_member<sycl::host_sampled_image_accessor<DataT, Dimensions>> {};
