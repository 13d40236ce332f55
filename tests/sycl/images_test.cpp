// Images and samplers, against values that were worked out from OpenCL's formulas.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "kernels/shared_array.hpp"
#include "sycl/error_of.hpp"

namespace {

using sycl::access_mode;
using sycl::addressing_mode;
using sycl::filtering_mode;
using sycl::image_format;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using order = sycl::image_channel_order;
using type = sycl::image_channel_type;
constexpr auto normalized = sycl::coordinate_normalization_mode::normalized;
constexpr auto unnormalized = sycl::coordinate_normalization_mode::unnormalized;

template <class T>
std::array<T, 4> listed(sycl::vec<T, 4> color) {
  return {color[0], color[1], color[2], color[3]};
}

// The samples of a row that holds 10, 20, 30 and 40.
std::vector<float> sample_row(const sycl::sampler& modes, const std::vector<float>& places) {
  const float row[] = {10, 20, 30, 40};
  sycl::image<1> image(static_cast<const void*>(row), order::r, type::fp32, sycl::range(4));
  const SharedArray<float> array(places.size());
  std::copy(places.begin(), places.end(), array.data());
  queue().submit([&](sycl::handler& group) {
    const auto texels = image.get_access<sycl::float4, access_mode::read>(group);
    group.parallel_for(places.size(), [=, at = array.data()](sycl::id<1> i) { at[i] = texels.read(at[i], modes).x(); });
  });
  return array.read();
}

TEST(Images, EachAddressingModeWithEachFilter) {
  const std::vector<float> places = {-0.375F, 0, 0.3125F, 0.875F, 1.0625F, 1.375F};
  const auto samples = [&](addressing_mode addressing, filtering_mode filtering) {
    return sample_row({normalized, addressing, filtering}, places);
  };
  EXPECT_THAT(samples(addressing_mode::clamp_to_edge, filtering_mode::nearest), ElementsAre(10, 10, 20, 40, 40, 40));
  EXPECT_THAT(samples(addressing_mode::clamp, filtering_mode::nearest), ElementsAre(0, 10, 20, 40, 0, 0));
  EXPECT_THAT(samples(addressing_mode::repeat, filtering_mode::nearest), ElementsAre(30, 10, 20, 40, 10, 20));
  EXPECT_THAT(samples(addressing_mode::mirrored_repeat, filtering_mode::nearest), ElementsAre(20, 10, 20, 40, 40, 30));
  EXPECT_THAT(samples(addressing_mode::clamp_to_edge, filtering_mode::linear), ElementsAre(10, 10, 17.5, 40, 40, 40));
  EXPECT_THAT(samples(addressing_mode::clamp, filtering_mode::linear), ElementsAre(0, 5, 17.5, 40, 10, 0));
  EXPECT_THAT(samples(addressing_mode::repeat, filtering_mode::linear), ElementsAre(30, 25, 17.5, 40, 17.5, 20));
  EXPECT_THAT(samples(addressing_mode::mirrored_repeat, filtering_mode::linear), ElementsAre(20, 10, 17.5, 40, 40, 30));
  EXPECT_THAT(sample_row({unnormalized, addressing_mode::none, filtering_mode::linear}, {2, -1e30F, INFINITY, NAN}),
              ElementsAre(25, 10, 40, 10));
}

TEST(Images, AVolumeWithPitchesIsFilteredAlongEachAxis) {
  // Red is x + 10 y + 100 z, so its samples are that too. Rows and slices have room for one more.
  std::vector<sycl::float4> volume(2 * 3 * 3 - 4, sycl::float4(NAN));
  for (int i = 0; i < 8; ++i) {
    const int x = i % 2, y = i / 2 % 2, z = i / 4;
    volume[9 * z + 3 * y + x] = {x + 10 * y + 100 * z, 1, 2, 3};
  }
  sycl::sampled_image<3> image(volume.data(), image_format::r32g32b32a32_sfloat,
                               {addressing_mode::clamp_to_edge, unnormalized, filtering_mode::linear}, {2, 2, 2},
                               sycl::range<2>(48, 144));
  const sycl::float4 place(0.75F, 1, 1.25F, 0);
  const SharedArray<sycl::float4> array(1);
  queue().submit([&](sycl::handler& group) {
    group.single_task(
        [=, texels = image.get_access<sycl::float4>(group), out = array.data()] { *out = texels.read(place); });
  });
  EXPECT_THAT(listed(array.read()[0]), ElementsAre(80.25, 1, 2, 3));
  EXPECT_EQ(image.get_host_access<sycl::float4>().read(place).x(), 80.25);
  EXPECT_EQ(image.get_pitch(), sycl::range<2>(48, 144));
}

TEST(Images, WritesRoundAndSaturateAndComeBack) {
  std::array<std::uint8_t, 12> bytes{};
  std::array<std::int16_t, 4> shorts{};
  {
    sycl::unsampled_image<2> colors(bytes.data(), image_format::b8g8r8a8_unorm, {1, 2}, sycl::range<1>(8));
    sycl::unsampled_image<1> numbers(image_format::r16g16b16a16_sint, sycl::range(1));
    numbers.set_final_data(shorts.data());
    queue().submit([&](sycl::handler& group) {
      const auto color = colors.get_access<sycl::float4, access_mode::write>(group);
      const auto number = numbers.get_access<sycl::int4, access_mode::write>(group, sycl::no_init);
      group.single_task([=] {
        color.write(sycl::int2(0, 1), {2, 0.5, -1, 0.2F});
        color.write(sycl::int2(1, 0), {1, 1, 1, 1});
        number.write(0, {-40000, -5, 7, 40000});
      });
    });
    EXPECT_THAT(listed(numbers.get_host_access<const sycl::int4>().read(0)), ElementsAre(-32768, -5, 7, 32767));
  }
  EXPECT_THAT(bytes, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 128, 255, 51));
  EXPECT_THAT(shorts, ElementsAre(-32768, -5, 7, 32767));
}

TEST(Images, EachRealFormatHasItsBits) {
  struct Case {
    order channels;
    type kind;
    std::uint64_t bits;
    std::array<float, 4> color;
  };
  const Case cases[] = {
      {order::a, type::unorm_int8, 0x33, {0, 0, 0, 0.2F}},
      {order::ra, type::snorm_int8, 0x7f81, {-1, 0, 0, 1}},
      {order::rg, type::snorm_int16, 0x00008001, {-1, 0, 0, 1}},
      {order::argb, type::unorm_int8, 0xff006633, {0.4F, 0, 1, 0.2F}},
      {order::abgr, type::unorm_int16, 0xffff000066663333, {1, 0, 0.4F, 0.2F}},
      {order::luminance, type::fp16, 0x3800, {0.5, 0.5, 0.5, 1}},
      {order::intensity, type::fp32, 0x40000000, {2, 2, 2, 2}},
      {order::rgb, type::unorm_short_565, 0xf800 | 21 << 5, {1, 1 / 3.0F, 0, 1}},
      {order::rgbx, type::unorm_short_555, 0x7c1f, {1, 0, 1, 1}},
      {order::rgb, type::unorm_int_101010, 341 << 20 | 1023, {1 / 3.0F, 0, 1, 1}},
  };
  for (const auto& [channels, kind, bits, color] : cases) {
    std::uint64_t copy = 0;
    {
      sycl::image<1> source(static_cast<const void*>(&bits), channels, kind, sycl::range(1));
      const sycl::float4 read = source.get_access<sycl::float4, access_mode::read>().read(0);
      EXPECT_THAT(listed(read), Pointwise(FloatNear(1e-6F), color)) << bits;
      sycl::image<1>(&copy, channels, kind, sycl::range(1))
          .get_access<sycl::float4, access_mode::write>()
          .write(0, read);
    }
    EXPECT_EQ(copy, bits);
  }
}

TEST(Images, AnArrayIsSampledOneImageAtATime) {
  const std::uint8_t rows[] = {1, 2, 3, 4, 5, 6};
  sycl::image<2> image(static_cast<const void*>(rows), order::r, type::unsigned_int8, {3, 2});
  const sycl::sampler border(unnormalized, addressing_mode::clamp, filtering_mode::nearest);
  const SharedArray<sycl::uint4> array(2);
  queue().submit([&](sycl::handler& group) {
    const sycl::accessor<sycl::uint4, 1, access_mode::read, sycl::target::image_array> texels(image, group);
    group.parallel_for(
        2, [=, out = array.data()](sycl::id<1> i) { out[i] = texels[1].read(2 + static_cast<int>(i), border); });
  });
  EXPECT_THAT(listed(array.read()[0]), ElementsAre(6, 0, 0, 1));
  EXPECT_THAT(listed(array.read()[1]), ElementsAre(0, 0, 0, 1));
}

TEST(Images, WhatMakesNoImageIsRefused) {
  constexpr auto format = image_format::r8g8b8a8_uint;
  EXPECT_EQ(error_of([] { sycl::unsampled_image<2>(format, {4, 0}); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([] { sycl::unsampled_image<2>(format, {4, 4}, sycl::range<1>(15)); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([] { sycl::image<1>(order::rgba, type::unorm_short_565, sycl::range(1)); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([] { sycl::unsampled_image<1>(format, sycl::range(1)).get_host_access<sycl::half4>(); }),
            sycl::errc::invalid);
}

}  // namespace
