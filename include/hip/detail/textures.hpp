// Kernels' reads of textures, in software. The weights of linear filtering are not rounded, as hardware's are.
#pragma once

#include <hip/detail/texture_record.hpp>
#include <hip/detail/threads.hpp>

namespace sheaf::detail {

SHEAF_DEVICE_FUNCTION const texture_record& record_of(const void* object) {
  const auto generation = reinterpret_cast<std::uintptr_t>(object) % texture_record::alignment;
  return *reinterpret_cast<const texture_record*>(static_cast<const char*>(object) - generation);
}

// It needs no 16-bit arithmetic of the device.
struct half_channel {
  SHEAF_ANY_FUNCTION explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t exponent_shift = magnitude >= 0x7c00 ? 0x70000000 : 0x38000000;
    const float value = magnitude < 0x400 ? static_cast<float>(magnitude) / (1 << 24)
                                          : __builtin_bit_cast(float, (magnitude << 13) + exponent_shift);
    return (bits & 0x8000) != 0 ? -value : value;
  }

  std::uint16_t bits;
};

// One level of a texture. Samples are `T`: `float`, or `int` for any integer.
template <class T>
struct texture_reader {
  // As in hardware, a read of the other kind of number than the texture has gives its bits.
  __device__ color<T> operator()(int x, int y, int z) const {
    color<T> texel;
    if (!level.layout.contains(x, y, z)) {
      for (int i = 0; i < 4; ++i) texel.components[i] = static_cast<T>(record.border.components[i]);
      return texel;
    }
    const char* place = level.texels + level.layout.offset_of(x, y, z);
    if (record.has_integers)
      return __builtin_bit_cast(color<T>, (read_texel<int, half_channel>(place, level.layout.format)));
    color<float> real = read_texel<float, half_channel>(place, level.layout.format);
    for (int i = 0; i < 3 && record.srgb_table != nullptr; ++i) {
      real.components[i] = record.srgb_table[quantize(real.components[i], 0, UINT8_MAX)];
    }
    return __builtin_bit_cast(color<T>, real);
  }

  const texture_record& record;
  const texture_level& level;
};

template <int Axes>
struct texture_point {
  float coordinates[Axes];
  int layer;
};

template <class T, int Axes>
__device__ color<T> sample_level(const texture_record& record, int index, texture_point<Axes> point) {
  const texture_level& level = record.levels[index];
  const int layer = Axes < 3 ? saturate(point.layer, 0, level.layout.extent[Axes % 3] - 1) : 0;
  return filter_texels<T, Axes, reflect::indices>(level.layout, record.how, point.coordinates, layer,
                                                  texture_reader<T>{record, level});
}

template <class T, int Axes>
__device__ color<T> sample_levels(const texture_record& record, float wanted, texture_point<Axes> point) {
  const float level =
      __builtin_fminf(__builtin_fmaxf(wanted + record.level_bias, record.least_level), record.greatest_level);
  const bool blends = record.blends_levels && !std::is_integral<T>::value;
  const int first = static_cast<int>(blends ? level : level + 0.5F);
  const float weight = blends ? level - static_cast<float>(first) : 0;
  color<T> result = sample_level<T>(record, first, point);
  if (weight == 0) return result;
  const color<T> second = sample_level<T>(record, first + 1, point);
  for (int i = 0; i < 4; ++i) {
    result.components[i] += static_cast<T>(weight) * (second.components[i] - result.components[i]);
  }
  return result;
}

// The level at which the longer of two steps covers one texel.
SHEAF_DEVICE_FUNCTION float level_for_steps(const texture_record& record, float3 across, float3 down) {
  const std::int32_t* extent = record.levels[0].layout.extent;
  const float3 scale = record.how.is_normalized ? float3(extent[0], extent[1], extent[2]) : float3(1, 1, 1);
  const auto squared = [](float3 step) { return step.x * step.x + step.y * step.y + step.z * step.z; };
  return log2f(__builtin_fmaxf(squared(across * scale), squared(down * scale))) / 2;
}

// Where a direction leaves a cube. Filtering stays within that face.
struct cube_point {
  SHEAF_DEVICE_FUNCTION cube_point(float x, float y, float z) {
    const float along_x = __builtin_fabsf(x), along_y = __builtin_fabsf(y), along_z = __builtin_fabsf(z);
    if (along_x > along_y && along_x > along_z) {
      face = x < 0 ? 1 : 0;
    } else if (along_y > along_z) {
      face = y < 0 ? 3 : 2;
    } else {
      face = z < 0 ? 5 : 4;
    }
    direction = on_face({x, y, z});
  }

  // Right, down and outwards, as the face is seen.
  SHEAF_DEVICE_FUNCTION float3 on_face(float3 vector) const {
    const float sign = face % 2 == 0 ? 1 : -1;
    if (face < 2) return {-sign * vector.z, -vector.y, sign * vector.x};
    if (face < 4) return {vector.x, sign * vector.z, sign * vector.y};
    return {sign * vector.x, -vector.y, sign * vector.z};
  }

  // In the texture's coordinates.
  static SHEAF_DEVICE_FUNCTION float half_side(const texture_record& record) {
    return record.how.is_normalized ? 0.5F : static_cast<float>(record.levels[0].layout.extent[0]) / 2;
  }

  SHEAF_DEVICE_FUNCTION texture_point<2> place(const texture_record& record, int layer) const {
    const float half = half_side(record);
    const int cube = saturate(layer, 0, (record.levels[0].layout.extent[2] - 1) / 6);
    return {{(direction.x / direction.z + 1) * half, (direction.y / direction.z + 1) * half}, 6 * cube + face};
  }

  // How far `place` moves for a step of the direction.
  SHEAF_DEVICE_FUNCTION float3 step(const texture_record& record, float4 change) const {
    const float3 turned = on_face({change.x, change.y, change.z});
    return (turned - direction * (turned.z / direction.z)) * (half_side(record) / direction.z);
  }

  int face;
  float3 direction;
};

template <class T>
__device__ color<T> sample_cube(const texture_record& record, cube_point point, int layer, float4 across, float4 down) {
  const float level = level_for_steps(record, point.step(record, across), point.step(record, down));
  return sample_levels<T>(record, level, point.place(record, layer));
}

// One component of the four texels that linear filtering would blend, anticlockwise from the lower left.
template <class T>
__device__ color<T> gather_texels(const texture_record& record, float x, float y, int component) {
  const texture_reader<T> texel_at{record, record.levels[0]};
  const sampling& how = record.how;
  const axis_taps across =
      find_taps<reflect::indices>(x, texel_at.level.layout.extent[0], how.addressing[0], how.is_normalized, true);
  const axis_taps down =
      find_taps<reflect::indices>(y, texel_at.level.layout.extent[1], how.addressing[1], how.is_normalized, true);
  const auto at = [&](int column, int row) { return texel_at(column, row, 0).components[component & 3]; };
  return {{at(across.first, down.second), at(across.second, down.second), at(across.second, down.first),
           at(across.first, down.first)}};
}

template <class T>
using sample_of =
    typename std::conditional<std::is_integral<typename texel_traits<T>::scalar>::value, int, float>::type;

template <class T>
SHEAF_DEVICE_FUNCTION T texel_from(const color<sample_of<T>>& sampled) {
  using scalar = typename texel_traits<T>::scalar;
  static_assert(texel_traits<T>::channels != 0 && sizeof(scalar) <= 4,
                "a texel is one, two or four integers or floats of up to 32 bits");
  scalar channels[texel_traits<T>::channels];
  for (unsigned i = 0; i < texel_traits<T>::channels; ++i) channels[i] = static_cast<scalar>(sampled.components[i]);
  return __builtin_bit_cast(T, channels);
}

template <class T, int Type, hipTextureReadMode Mode>
SHEAF_DEVICE_FUNCTION hipTextureObject_t object_bound_to(const texture<T, Type, Mode>& reference) {
  hipTextureObject_t object;
  __builtin_memcpy(&object, &reference, sizeof(void*));
  if (object == nullptr)
    __assert_fail("a texture reference is bound before a kernel reads it", __FILE__, __LINE__, "texture");
  return object;
}

template <class T, hipTextureReadMode Mode>
using texel_read = typename texel_traits<T, Mode>::read;
template <class T, hipTextureReadMode Mode>
using texels_gathered = HIP_vector_type<texel_read<typename texel_traits<T>::scalar, Mode>, 4>;

}  // namespace sheaf::detail

#define SHEAF_BARE(...) __VA_ARGS__
// A function of an object, its form with a pointer for the result, and that of a reference, which gives a `result`. The
// last argument is the sample, as `sampled`, of `record`.
#define SHEAF_TEXTURE_FUNCTION(name, result, parameters, arguments, ...)                                          \
  template <class T>                                                                                              \
  SHEAF_DEVICE_FUNCTION T name(hipTextureObject_t object, SHEAF_BARE parameters) {                                \
    using sampled = sheaf::detail::sample_of<T>;                                                                  \
    const sheaf::detail::texture_record& record = sheaf::detail::record_of(object);                               \
    return sheaf::detail::texel_from<T>(sheaf::detail::__VA_ARGS__);                                              \
  }                                                                                                               \
  template <class T>                                                                                              \
  SHEAF_DEVICE_FUNCTION void name(T* texel, hipTextureObject_t object, SHEAF_BARE parameters) {                   \
    *texel = name<T>(object, SHEAF_BARE arguments);                                                               \
  }                                                                                                               \
  template <class T, int Type, hipTextureReadMode Mode>                                                           \
  SHEAF_DEVICE_FUNCTION sheaf::detail::result<T, Mode> name(const texture<T, Type, Mode>& reference,              \
                                                            SHEAF_BARE parameters) {                              \
    return name<sheaf::detail::result<T, Mode>>(sheaf::detail::object_bound_to(reference), SHEAF_BARE arguments); \
  }

// A function of the first level, and its `Lod` and `Grad` forms. `graded` is the sample for the last.
#define SHEAF_TEXTURE_FAMILY(name, Axes, Step, parameters, arguments, point, graded)                                 \
  SHEAF_TEXTURE_FUNCTION(name, texel_read, parameters, arguments,                                                    \
                         sample_level<sampled, Axes>(record, 0, SHEAF_BARE point))                                   \
  SHEAF_TEXTURE_FUNCTION(name##Lod, texel_read, (SHEAF_BARE parameters, float level), (SHEAF_BARE arguments, level), \
                         sample_levels<sampled, Axes>(record, level, SHEAF_BARE point))                              \
  SHEAF_TEXTURE_FUNCTION(name##Grad, texel_read, (SHEAF_BARE parameters, Step across, Step down),                    \
                         (SHEAF_BARE arguments, across, down), SHEAF_BARE graded)

// `step` makes three coordinates of a gradient.
#define SHEAF_FLAT_TEXTURE(name, Axes, Step, step, parameters, arguments, point)                              \
  SHEAF_TEXTURE_FAMILY(                                                                                       \
      name, Axes, Step, parameters, arguments, point,                                                         \
      (sample_levels<sampled, Axes>(record, sheaf::detail::level_for_steps(record, step(across), step(down)), \
                                    SHEAF_BARE point)))
#define SHEAF_CUBE_TEXTURE(name, parameters, arguments, layer)                    \
  SHEAF_TEXTURE_FAMILY(name, 2, float4, parameters, arguments,                    \
                       (sheaf::detail::cube_point(x, y, z).place(record, layer)), \
                       (sample_cube<sampled>(record, {x, y, z}, layer, across, down)))
#define SHEAF_STEP_1D(step) float3(step, 0, 0)
#define SHEAF_STEP_2D(step) float3(step.x, step.y, 0)
#define SHEAF_STEP_3D(step) float3(step.x, step.y, step.z)

// clang-format off
SHEAF_TEXTURE_FUNCTION(tex1Dfetch, texel_read, (int x), (x), texture_reader<sampled>{record, record.levels[0]}(x, 0, 0))
SHEAF_TEXTURE_FUNCTION(tex2Dgather, texels_gathered, (float x, float y, int component = 0), (x, y, component),
                       gather_texels<sampled>(record, x, y, component))
SHEAF_FLAT_TEXTURE(tex1D, 1, float, SHEAF_STEP_1D, (float x), (x), ({{x}, 0}))
SHEAF_FLAT_TEXTURE(tex2D, 2, float2, SHEAF_STEP_2D, (float x, float y), (x, y), ({{x, y}, 0}))
SHEAF_FLAT_TEXTURE(tex3D, 3, float4, SHEAF_STEP_3D, (float x, float y, float z), (x, y, z), ({{x, y, z}, 0}))
SHEAF_FLAT_TEXTURE(tex1DLayered, 1, float, SHEAF_STEP_1D, (float x, int layer), (x, layer), ({{x}, layer}))
SHEAF_FLAT_TEXTURE(tex2DLayered, 2, float2, SHEAF_STEP_2D, (float x, float y, int layer), (x, y, layer),
                   ({{x, y}, layer}))
SHEAF_CUBE_TEXTURE(texCubemap, (float x, float y, float z), (x, y, z), 0)
SHEAF_CUBE_TEXTURE(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), layer)
// clang-format on

#undef SHEAF_STEP_3D
#undef SHEAF_STEP_2D
#undef SHEAF_STEP_1D
#undef SHEAF_CUBE_TEXTURE
#undef SHEAF_FLAT_TEXTURE
#undef SHEAF_TEXTURE_FAMILY
#undef SHEAF_TEXTURE_FUNCTION
#undef SHEAF_BARE
