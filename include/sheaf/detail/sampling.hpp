// Samples an image that lies in linear memory, by OpenCL's formulas. It serves any face, on any device.
//
// Axis 0 is x, along which texels are next to each other. No coordinate, however wild, reads outside the image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/texels.hpp>

#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#endif

namespace sheaf::detail {

// Texels along an axis. Up to the first, a `float` can name the centre of each; the second is for one dimension.
inline constexpr std::size_t max_image_extent = 1 << 23;
inline constexpr std::size_t max_image_length = 1 << 29;

struct image_layout {
  std::int32_t extent[3];  // 1 for an axis that it does not have.
  texel_format format;
  bool has_opaque_border;  // Whether alpha is 1 outside the image.
  std::size_t row_bytes;
  std::size_t slice_bytes;

  constexpr bool contains(int x, int y, int z) const {
    return x >= 0 && x < extent[0] && y >= 0 && y < extent[1] && z >= 0 && z < extent[2];
  }
  constexpr std::size_t offset_of(std::size_t x, std::size_t y, std::size_t z) const {
    return z * slice_bytes + y * row_bytes + x * format.bytes;
  }
};

enum class address_mode : std::uint8_t { edge, border, repeat, mirror };

struct sampling {
  address_mode addressing[3];
  bool is_normalized;  // Coordinates run from 0 to 1.
  bool is_linear;      // Integers are never filtered.
};

// The texel, or the border's colour.
template <class T, class Half>
color<T> fetch(const void* image, const image_layout& layout, int x, int y, int z) {
  if (!layout.contains(x, y, z)) return {{0, 0, 0, layout.has_opaque_border ? T{1} : T{0}}};
  return read_texel<T, Half>(static_cast<const char*>(image) + layout.offset_of(x, y, z), layout.format);
}

// The index that stands for one which may be outside an axis. With a border it may stay outside.
inline int address(int index, int extent, address_mode mode) {
  if (mode == address_mode::border) return index;
  if (mode == address_mode::edge) return saturate(index, 0, extent - 1);
  const int period = mode == address_mode::repeat ? extent : 2 * extent;
  const int rest = index % period;
  const int phase = rest < 0 ? rest + period : rest;
  return phase < extent ? phase : period - 1 - phase;
}

// The two texels of one axis that a sample lies between.
struct axis_taps {
  int first;
  int second;
  float weight;  // Of the second.
};

// What a mirror reflects. OpenCL reflects the coordinate, and texture units the indices. That tells for a point on the
// edge between two texels, and in the order of the taps.
enum class reflect { coordinate, indices };

template <reflect What>
axis_taps find_taps(float coordinate, int extent, address_mode mode, bool is_normalized, bool is_linear) {
  const auto size = static_cast<float>(extent);
  const float unit = is_normalized ? 1 : size;
  if (mode == address_mode::repeat) coordinate -= unit * __builtin_floorf(coordinate / unit);
  if (mode == address_mode::mirror) {
    coordinate -= 2 * unit * __builtin_rintf(coordinate / (2 * unit));
    if (What == reflect::coordinate) coordinate = __builtin_fabsf(coordinate);
  }
  float position = is_normalized ? coordinate * size : coordinate;
  position = __builtin_isnan(position) ? 0 : saturate(position, -size, 2 * size);
  if (is_linear) position -= 0.5F;

  const float below = __builtin_floorf(position);
  const int index = static_cast<int>(below);
  // The coordinate is within one period of zero now, so nothing needs a division.
  const auto place = [&](int tap) {
    if (mode == address_mode::border) return tap;
    if (mode == address_mode::mirror && tap < 0) tap = -1 - tap;
    if (mode != address_mode::repeat) return saturate(tap, 0, extent - 1);
    return tap < 0 ? extent - 1 : (tap >= extent ? 0 : tap);
  };
  return {place(index), place(index + 1), is_linear ? position - below : 0};
}

// `Axes` of the coordinates count. For an array of images, `layer` is the index along the next axis. `texel_at` takes
// three indices, which are outside the image only on a border.
template <class T, int Axes, reflect What, class TexelAt>
color<T> filter_texels(const image_layout& layout, const sampling& how, const float* coordinates, int layer,
                       TexelAt texel_at) {
  const bool is_linear = how.is_linear && !std::is_integral<T>::value;
  axis_taps taps[3] = {};
  for (int axis = 0; axis < Axes; ++axis) {
    taps[axis] =
        find_taps<What>(coordinates[axis], layout.extent[axis], how.addressing[axis], how.is_normalized, is_linear);
  }
  if constexpr (Axes < 3) taps[Axes].first = layer;

  color<T> sum{};
  for (int corner = 0; corner < (is_linear ? 1 << Axes : 1); ++corner) {
    int index[3];
    float weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_second = (corner >> axis & 1) != 0;
      index[axis] = is_second ? taps[axis].second : taps[axis].first;
      weight *= is_second ? taps[axis].weight : 1 - taps[axis].weight;
    }
    // An infinity next door must not spoil a sample at a texel's centre.
    if (weight == 0) continue;
    const color<T> texel = texel_at(index[0], index[1], index[2]);
    if (!is_linear) return texel;
    for (int component = 0; component < 4; ++component) {
      sum.components[component] += static_cast<T>(weight) * texel.components[component];
    }
  }
  return sum;
}

template <class T, class Half, int Axes>
color<T> sample(const void* image, const image_layout& layout, const sampling& how, const float* coordinates,
                int layer = 0) {
  return filter_texels<T, Axes, reflect::coordinate>(
      layout, how, coordinates, layer, [&](int x, int y, int z) { return fetch<T, Half>(image, layout, x, y, z); });
}

// The same for coordinates that are indices.
template <class T, class Half, int Axes>
color<T> sample(const void* image, const image_layout& layout, const sampling& how, const int* coordinates,
                int layer = 0) {
  int index[3] = {};
  for (int axis = 0; axis < Axes; ++axis)
    index[axis] = address(coordinates[axis], layout.extent[axis], how.addressing[axis]);
  if constexpr (Axes < 3) index[Axes] = layer;
  return fetch<T, Half>(image, layout, index[0], index[1], index[2]);
}

}  // namespace sheaf::detail

#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif
