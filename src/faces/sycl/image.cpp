// The formats of images, and the checks of their shapes.
#include <sycl/detail/image_storage.hpp>

#include "faces/sycl/bridge.hpp"

namespace sycl::detail {
namespace {

struct ChannelOrder {
  std::uint8_t channels;
  std::uint16_t sources;  // As in `texel_format`: 4 stands for zero, and 5 for one.
  bool has_opaque_border;
};

// In the order of `image_channel_order`.
constexpr ChannelOrder channel_orders[] = {
    {1, 0x4440, false},  // a
    {1, 0x0445, true},   // r
    {2, 0x0445, false},  // rx
    {2, 0x0145, true},   // rg
    {3, 0x0145, false},  // rgx
    {2, 0x0441, false},  // ra
    {3, 0x0125, true},   // rgb
    {4, 0x0125, false},  // rgbx
    {4, 0x0123, false},  // rgba
    {4, 0x1230, false},  // argb
    {4, 0x2103, false},  // bgra
    {1, 0x0000, false},  // intensity
    {1, 0x0005, true},   // luminance
    {4, 0x3210, false},  // abgr
};

// In the order of `image_channel_type`. For a packed type it is the whole texel's.
constexpr std::uint8_t channel_bytes[] = {1, 2, 1, 2, 2, 2, 4, 1, 2, 4, 1, 2, 4, 2, 4};

// In the order of `image_format`. Where a name has blue before green, that is a slip of the specification.
constexpr image_channel_type types_of_formats[] = {
    image_channel_type::unorm_int8,     image_channel_type::unorm_int16,    image_channel_type::signed_int8,
    image_channel_type::signed_int16,   image_channel_type::signed_int32,   image_channel_type::unsigned_int8,
    image_channel_type::unsigned_int16, image_channel_type::unsigned_int32, image_channel_type::fp16,
    image_channel_type::fp32,           image_channel_type::unorm_int8};

template <class Row, std::size_t Count, class Key>
Row row_for(const Row (&table)[Count], Key key) {
  if (static_cast<std::size_t>(key) >= Count) fail(errc::invalid, "an image's format is not one of SYCL's");
  return table[static_cast<std::size_t>(key)];
}

std::size_t checked_pitch(std::size_t given, std::size_t least, std::size_t unit, std::size_t count) {
  const std::size_t pitch = given == 0 ? least : given;
  if (pitch < least || pitch % unit != 0) {
    fail(errc::invalid, "an image's pitch is " + std::to_string(pitch) + " bytes, but must be a multiple of " +
                            std::to_string(unit) + " and at least " + std::to_string(least));
  }
  if (pitch > SIZE_MAX / count) fail(errc::memory_allocation, "the size of an image does not fit in size_t");
  return pitch;
}

}  // namespace

image_channels::image_channels(image_format format)
    : order(format == image_format::b8g8r8a8_unorm ? image_channel_order::bgra : image_channel_order::rgba),
      type(row_for(types_of_formats, format)) {}

image_layout image_channels::lay_out(int dimensions, const std::size_t* extent, const std::size_t* pitch) const {
  const ChannelOrder channels = row_for(channel_orders, order);
  const std::uint8_t unit = row_for(channel_bytes, type);
  image_layout layout{
      {1, 1, 1}, {static_cast<core::channel_type>(type), unit, channels.sources}, channels.has_opaque_border, 0, 0};
  if (!layout.format.is_packed()) {
    layout.format.bytes *= channels.channels;
  } else if (order != image_channel_order::rgb && order != image_channel_order::rgbx) {
    fail(errc::invalid, "an image of a packed channel type must have the order rgb or rgbx");
  }

  const std::size_t most = dimensions == 1 ? core::max_image_length : core::max_image_extent;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (extent[axis] == 0 || extent[axis] > most) {
      fail(errc::invalid, "an image's range is " + spelt({extent, extent + dimensions}) +
                              ", but each size must be from 1 to " + std::to_string(most));
    }
    layout.extent[axis] = static_cast<std::int32_t>(extent[axis]);
  }
  const auto given = [&](int axis) { return pitch != nullptr && axis < dimensions - 1 ? pitch[axis] : 0; };
  layout.row_bytes = checked_pitch(given(0), extent[0] * layout.format.bytes, unit, layout.extent[1]);
  layout.slice_bytes = checked_pitch(given(1), layout.row_bytes * layout.extent[1], unit, layout.extent[2]);
  return layout;
}

void check_components(const image_layout& layout, bool are_integers) {
  const bool holds_integers =
      layout.format.type >= core::channel_type::int8 && layout.format.type <= core::channel_type::uint32;
  if (holds_integers == are_integers) return;
  fail(errc::invalid, holds_integers ? "an image of integers needs an accessor of int4 or uint4"
                                     : "an image of real numbers needs an accessor of float4 or half4");
}

}  // namespace sycl::detail
