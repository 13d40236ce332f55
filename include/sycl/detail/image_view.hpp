// What all image accessors are: an accessor of the image's bytes, and a copy of its layout.
//
// Outside the image, a read with no sampler gives the border's colour, and a write does nothing.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/image_storage.hpp>
#include <sycl/half.hpp>
#include <sycl/sampler.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

// One coordinate, or a `vec` of at least `Axes`, as integers or as floats.
template <int Axes, class Coordinates>
struct image_point {
  using given = std::decay_t<
      decltype(std::declval<std::conditional_t<std::is_arithmetic_v<Coordinates>, Coordinates*, Coordinates>>()[0])>;
  using type = std::conditional_t<std::is_integral_v<given>, int, float>;

  explicit image_point(const Coordinates& coordinates) {
    if constexpr (std::is_arithmetic_v<Coordinates>) {
      static_assert(Axes == 1, "an image of two or three dimensions takes a vec of coordinates");
      axes[0] = static_cast<type>(coordinates);
    } else {
      static_assert(Coordinates::size() >= Axes, "the image has more dimensions than there are coordinates");
      for (int axis = 0; axis < Axes; ++axis) axes[axis] = static_cast<type>(coordinates[axis]);
    }
  }

  type axes[3] = {};
};

// `Bytes` is the accessor. The image has `Axes` dimensions, or one more if it is an array.
template <class Derived, class DataT, int Axes, class Bytes>
class image_view : public shared_identity<Derived> {
  using element = typename std::remove_const_t<DataT>::element_type;
  using component = std::conditional_t<std::is_integral_v<element>, element, float>;
  static_assert(DataT::size() == 4 && sizeof(component) == 4, "an image's texels are int4, uint4, float4 or half4");

 public:
  using value_type = std::conditional_t<std::is_const_v<typename Bytes::value_type>, const DataT, DataT>;
  using reference = value_type&;
  using const_reference = const DataT&;
  static constexpr detail::property_family property_family = detail::property_family::accessor;

  std::size_t size() const noexcept {
    return static_cast<std::size_t>(layout_.extent[0]) * layout_.extent[1] * layout_.extent[2];
  }

  template <class Property>
  bool has_property() const noexcept {
    return impl_.template has_property<Property>();
  }
  template <class Property>
  Property get_property() const {
    return impl_.template get_property<Property>();
  }

 protected:
  using texel = std::remove_const_t<DataT>;

  // `rest` is what the accessor takes after its buffer.
  template <class Image, class... Rest>
  explicit image_view(internals, Image& image, Rest&... rest)
      : layout_(checked(image.layout_)), impl_(image.impl_, rest...) {}

  template <class Coordinates>
  texel sample(const Coordinates& coordinates, const sheaf::detail::sampling& how, int layer = 0) const {
    const image_point<Axes, Coordinates> point(coordinates);
    const auto color = sheaf::detail::sample<component, half, Axes>(impl_.begin(), layout_, how, point.axes, layer);
    texel result;
    for (int i = 0; i < 4; ++i) result[i] = static_cast<element>(color.components[i]);
    return result;
  }

  template <class Coordinates>
  texel fetch(const Coordinates& coordinates, int layer = 0) const {
    constexpr auto border = sheaf::detail::address_mode::border;
    return sample(coordinates, {{border, border, border}, false, false}, layer);
  }

  template <class Coordinates>
  void store(const Coordinates& coordinates, const texel& value, int layer = 0) const {
    static_assert(!std::is_const_v<typename Bytes::value_type>, "this accessor can only read");
    image_point<Axes, Coordinates> point(coordinates);
    static_assert(std::is_integral_v<typename decltype(point)::type>, "a write takes integer coordinates");
    if constexpr (Axes < 3) point.axes[Axes] = layer;
    const auto [x, y, z] = point.axes;
    if (!layout_.contains(x, y, z)) return;
    sheaf::detail::color<component> color;
    for (int i = 0; i < 4; ++i) color.components[i] = static_cast<component>(value[i]);
    sheaf::detail::write_texel<half>(impl_.begin() + layout_.offset_of(x, y, z), layout_.format, color);
  }

  image_layout layout_;
  Bytes impl_;

 private:
  friend struct internals;

  static image_layout checked(const image_layout& layout) {
    check_components(layout, std::is_integral_v<component>);
    return layout;
  }
};

// For the hashes of images and their accessors, whose `impl_` is a buffer or an accessor.
template <class T>
struct hash_of_member {
  std::size_t operator()(const T& object) const {
    return std::hash<std::decay_t<decltype(internals::of(object))>>()(internals::of(object));
  }
};

}  // namespace sycl::detail
