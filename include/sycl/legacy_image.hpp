// SYCL 1.2.1's `image`, and the accessors with the targets `image`, `host_image` and `image_array`.
#pragma once

#include <cstddef>
#include <memory>

#include <sycl/detail/image_view.hpp>

namespace sycl {

template <int Dimensions = 1, class Allocator = image_allocator>
class image : public detail::writable_image<image<Dimensions, Allocator>, Dimensions, Allocator> {
  using base = detail::writable_image<image, Dimensions, Allocator>;

 public:
  SHEAF_IMAGE_CONSTRUCTORS(image, (image_channel_order order, image_channel_type type), (nullptr, {order, type}))
  SHEAF_IMAGE_CONSTRUCTORS(image, (void* host, image_channel_order order, image_channel_type type),
                           (host, {order, type}))
  SHEAF_IMAGE_CONSTRUCTORS(image, (const void* host, image_channel_order order, image_channel_type type),
                           (host, {order, type}))
  SHEAF_IMAGE_CONSTRUCTORS(image,
                           (const std::shared_ptr<void>& host, image_channel_order order, image_channel_type type),
                           (host, {order, type}))

  std::size_t get_count() const { return this->size(); }
  std::size_t get_size() const { return this->byte_size(); }

  template <class DataT, access_mode Mode>
  accessor<DataT, Dimensions, Mode, target::image> get_access(handler& group) {
    return {*this, group};
  }
  template <class DataT, access_mode Mode>
  accessor<DataT, Dimensions, Mode, target::host_image> get_access() {
    return {*this};
  }
};

namespace detail {

template <class Derived, class DataT, int Dimensions, class Bytes>
class legacy_view : public image_view<Derived, DataT, Dimensions, Bytes> {
 public:
  std::size_t get_count() const { return this->size(); }
  range<Dimensions> get_range() const {
    return make_index<range<Dimensions>>(
        [&](int axis) { return static_cast<std::size_t>(this->layout_.extent[axis]); });
  }

  template <class Coordinates>
  DataT read(const Coordinates& coordinates) const {
    return this->fetch(coordinates, layer_);
  }
  template <class Coordinates>
  DataT read(const Coordinates& coordinates, const sampler& modes) const {
    return this->sample(coordinates, sampling_of(modes), layer_);
  }
  template <class Coordinates>
  void write(const Coordinates& coordinates, const DataT& color) const {
    this->store(coordinates, color, layer_);
  }

 protected:
  using image_view<Derived, DataT, Dimensions, Bytes>::image_view;

  int layer_ = 0;  // Of an array.
};

}  // namespace detail

template <class DataT, int Dimensions, access_mode Mode, access::placeholder Holder>
class accessor<DataT, Dimensions, Mode, target::image, Holder>
    : public detail::legacy_view<accessor<DataT, Dimensions, Mode, target::image, Holder>, DataT, Dimensions,
                                 accessor<std::byte, 1, Mode>> {
 public:
  template <class Allocator>
  accessor(image<Dimensions, Allocator>& source, handler& group, const property_list& properties = {})
      : accessor::legacy_view(detail::internals(), source, group, properties) {}
};

template <class DataT, int Dimensions, access_mode Mode, access::placeholder Holder>
class accessor<DataT, Dimensions, Mode, target::host_image, Holder>
    : public detail::legacy_view<accessor<DataT, Dimensions, Mode, target::host_image, Holder>, DataT, Dimensions,
                                 host_accessor<std::byte, 1, Mode>> {
 public:
  template <class Allocator>
  accessor(image<Dimensions, Allocator>& source, const property_list& properties = {})
      : accessor::legacy_view(detail::internals(), source, properties) {}
};

// It takes an image of one more dimension, whose last is the array's.
template <class DataT, int Dimensions, access_mode Mode, access::placeholder Holder>
class accessor<DataT, Dimensions, Mode, target::image_array, Holder>
    : public detail::legacy_view<accessor<DataT, Dimensions, Mode, target::image_array, Holder>, DataT, Dimensions,
                                 accessor<std::byte, 1, Mode>> {
 public:
  template <class Allocator>
  accessor(image<Dimensions + 1, Allocator>& source, handler& group, const property_list& properties = {})
      : accessor::legacy_view(detail::internals(), source, group, properties) {}

  // An index beyond the array stands for its last image.
  accessor operator[](std::size_t index) const {
    const auto last = static_cast<std::size_t>(this->layout_.extent[Dimensions] - 1);
    accessor one = *this;
    one.layer_ = static_cast<int>(index < last ? index : last);
    return one;
  }
};

}  // namespace sycl

template <int Dimensions, class Allocator>
struct std::hash<sycl::image<Dimensions, Allocator>>
    : sycl::detail::hash_of_member<sycl::image<Dimensions, Allocator>> {};

#define SHEAF_HASH(kind)                                                                           \
  template <class DataT, int Dimensions, sycl::access_mode Mode, sycl::access::placeholder Holder> \
  struct std::hash<sycl::accessor<DataT, Dimensions, Mode, sycl::target::kind, Holder>>            \
      : sycl::detail::hash_of_member<sycl::accessor<DataT, Dimensions, Mode, sycl::target::kind, Holder>> {};
SHEAF_HASH(image)
SHEAF_HASH(host_image)
SHEAF_HASH(image_array)
#undef SHEAF_HASH
