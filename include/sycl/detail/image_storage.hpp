// What all images are: a buffer of bytes, and the layout of the texels in it. So they live and move as buffers do.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <sheaf/detail/sampling.hpp>
#include <sycl/buffer.hpp>

namespace sycl {

using image_allocator = buffer_allocator<std::byte>;

// clang-format off
enum class image_format : unsigned {
  r8g8b8a8_unorm, r16g16b16a16_unorm, r8g8b8a8_sint, r16g16b16a16_sint, r32b32g32a32_sint, r8g8b8a8_uint,
  r16g16b16a16_uint, r32b32g32a32_uint, r16b16g16a16_sfloat, r32g32b32a32_sfloat, b8g8r8a8_unorm,
};
enum class image_channel_order : unsigned {
  a, r, rx, rg, rgx, ra, rgb, rgbx, rgba, argb, bgra, intensity, luminance, abgr,
};
enum class image_channel_type : unsigned {
  snorm_int8, snorm_int16, unorm_int8, unorm_int16, unorm_short_565, unorm_short_555, unorm_int_101010, signed_int8,
  signed_int16, signed_int32, unsigned_int8, unsigned_int16, unsigned_int32, fp16, fp32,
};
// clang-format on

namespace property::image {
#define SHEAF_AS_FOR_BUFFERS(name)                                                    \
  struct name : buffer::name {                                                        \
    using buffer::name::name;                                                         \
    static constexpr detail::property_family family = detail::property_family::image; \
  };
SHEAF_AS_FOR_BUFFERS(use_host_ptr)
SHEAF_AS_FOR_BUFFERS(use_mutex)
SHEAF_AS_FOR_BUFFERS(context_bound)
#undef SHEAF_AS_FOR_BUFFERS
}  // namespace property::image

namespace detail {

using sheaf::detail::image_layout;

struct SHEAF_API image_channels {
  image_channels(image_channel_order order, image_channel_type type) : order(order), type(type) {}
  image_channels(image_format format);

  // `extent` has this many dimensions, and `pitch` one less or is null. Throws `errc::invalid` if they make no image.
  image_layout lay_out(int dimensions, const std::size_t* extent, const std::size_t* pitch) const;

  image_channel_order order;
  image_channel_type type;
};

// Throws `errc::invalid` unless the image's channels are integers just where the accessor's components are.
SHEAF_API void check_components(const image_layout& layout, bool are_integers);

// An image of one dimension has no pitch.
struct no_pitch {
  explicit no_pitch(int /*never*/);
};
template <int Dimensions>
using image_pitch = std::conditional_t<Dimensions == 1, no_pitch, range<at_least_one(Dimensions - 1)>>;

template <class Derived, int Dimensions, class Allocator>
class image_storage : public shared_identity<Derived> {
 public:
  static constexpr detail::property_family property_family = detail::property_family::image;

  range<Dimensions> get_range() const {
    return make_index<range<Dimensions>>([&](int axis) { return static_cast<std::size_t>(layout_.extent[axis]); });
  }
  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0>
  range<D - 1> get_pitch() const {
    return make_index<range<D - 1>>([&](int axis) { return axis == 0 ? layout_.row_bytes : layout_.slice_bytes; });
  }
  std::size_t size() const noexcept { return get_range().size(); }
  std::size_t byte_size() const noexcept { return impl_.byte_size(); }

  template <class Property>
  bool has_property() const noexcept {
    return impl_.template has_property<Property>();
  }
  template <class Property>
  Property get_property() const {
    return impl_.template get_property<Property>();
  }

 protected:
  using byte_allocator = typename std::allocator_traits<Allocator>::template rebind_alloc<std::byte>;
  using bytes = buffer<std::byte, 1, byte_allocator>;

  // `host` is null for none, or a pointer to `void` or `const void`, which may be a shared one.
  template <class Host>
  image_storage(const Host& host, image_channels channels, range<Dimensions> extent,
                const image_pitch<Dimensions>* pitch, const Allocator& allocator, const property_list& properties)
      : layout_(lay_out(channels, extent, pitch)), impl_(store(host, byte_allocator(allocator), properties)) {}

  image_layout layout_;
  bytes impl_;

 private:
  friend struct internals;
  template <class, class, int, class>
  friend class image_view;

  static image_layout lay_out(image_channels channels, range<Dimensions> extent,
                              [[maybe_unused]] const image_pitch<Dimensions>* pitch) {
    if constexpr (Dimensions > 1) {
      if (pitch != nullptr) return channels.lay_out(Dimensions, &extent[0], &image_pitch<Dimensions>(*pitch)[0]);
    }
    return channels.lay_out(Dimensions, &extent[0], nullptr);
  }

  template <class Host>
  bytes store([[maybe_unused]] const Host& host, const byte_allocator& allocator, const property_list& properties) {
    // The host's memory need not have the padding of the last row.
    const range<1> length(layout_.offset_of(layout_.extent[0], layout_.extent[1] - 1, layout_.extent[2] - 1));
    if constexpr (std::is_null_pointer_v<Host>) {
      return bytes(length, allocator, properties);
    } else {
      using pointee = typename std::pointer_traits<Host>::element_type;
      using byte = std::conditional_t<std::is_const_v<pointee>, const std::byte, std::byte>;
      if constexpr (std::is_pointer_v<Host>) {
        return bytes(static_cast<byte*>(host), length, allocator, properties);
      } else {
        return bytes(std::static_pointer_cast<byte>(host), length, allocator, properties);
      }
    }
  }
};

// An image that kernels may write to.
template <class Derived, int Dimensions, class Allocator>
class writable_image : public image_storage<Derived, Dimensions, Allocator> {
 public:
  Allocator get_allocator() const { return Allocator(this->impl_.get_allocator()); }

  // The destination gets the image's bytes, padding included. An iterator has to be contiguous.
  void set_final_data(std::nullptr_t = nullptr) { this->impl_.set_final_data(); }
  template <class Destination>
  void set_final_data(Destination destination) {
    if constexpr (std::is_pointer_v<Destination>) {
      this->impl_.set_final_data(reinterpret_cast<std::byte*>(destination));
    } else {
      set_final_data(std::addressof(*destination));
    }
  }
  template <class T>
  void set_final_data(const std::shared_ptr<T>& destination) {
    this->impl_.set_final_data(std::reinterpret_pointer_cast<std::byte>(destination));
  }
  template <class T>
  void set_final_data(const std::weak_ptr<T>& destination) {
    set_final_data(destination.lock());
  }
  void set_write_back(bool enabled = true) { this->impl_.set_write_back(enabled); }

 protected:
  using image_storage<Derived, Dimensions, Allocator>::image_storage;
};

}  // namespace detail
}  // namespace sycl

// The constructors that take `parameters`, a range, perhaps a pitch, perhaps an allocator, and properties. They pass
// `arguments`, which are the host's memory and the channels, to `base`.
#define SHEAF_LISTED(...) __VA_ARGS__
#define SHEAF_IMAGE_CONSTRUCTORS(Class, parameters, arguments)                                                  \
  Class(SHEAF_LISTED parameters, const range<Dimensions>& extent, const property_list& properties = {})         \
      : base(SHEAF_LISTED arguments, extent, nullptr, Allocator(), properties) {}                               \
  Class(SHEAF_LISTED parameters, const range<Dimensions>& extent, Allocator allocator,                          \
        const property_list& properties = {})                                                                   \
      : base(SHEAF_LISTED arguments, extent, nullptr, allocator, properties) {}                                 \
  Class(SHEAF_LISTED parameters, const range<Dimensions>& extent, const detail::image_pitch<Dimensions>& pitch, \
        const property_list& properties = {})                                                                   \
      : base(SHEAF_LISTED arguments, extent, &pitch, Allocator(), properties) {}                                \
  Class(SHEAF_LISTED parameters, const range<Dimensions>& extent, const detail::image_pitch<Dimensions>& pitch, \
        Allocator allocator, const property_list& properties = {})                                              \
      : base(SHEAF_LISTED arguments, extent, &pitch, allocator, properties) {}
