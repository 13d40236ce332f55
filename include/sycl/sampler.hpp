// How an image is sampled: SYCL 2020's `image_sampler`, and SYCL 1.2.1's `sampler`.
#pragma once

#include <cstdint>

#include <sheaf/detail/sampling.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/property.hpp>

namespace sycl {

// With `none`, a sample outside the image is that of the edge.
enum class addressing_mode : unsigned { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode : unsigned { nearest, linear };
enum class coordinate_normalization_mode : unsigned { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

class sampler : public detail::shared_identity<sampler>, public detail::without_properties {
 public:
  sampler(coordinate_normalization_mode coordinate, addressing_mode addressing, filtering_mode filtering,
          const property_list& /*properties*/ = {})
      : modes_{addressing, coordinate, filtering} {}

  addressing_mode get_addressing_mode() const { return modes_.addressing; }
  coordinate_normalization_mode get_coordinate_normalization_mode() const { return modes_.coordinate; }
  filtering_mode get_filtering_mode() const { return modes_.filtering; }

 private:
  friend struct detail::internals;

  std::uint64_t impl_ = detail::new_identity();
  image_sampler modes_;
};

namespace detail {

constexpr sheaf::detail::sampling sampling_of(const image_sampler& modes) {
  using sheaf::detail::address_mode;
  address_mode mode = address_mode::edge;
  if (modes.addressing == addressing_mode::mirrored_repeat) mode = address_mode::mirror;
  if (modes.addressing == addressing_mode::repeat) mode = address_mode::repeat;
  if (modes.addressing == addressing_mode::clamp) mode = address_mode::border;
  return {{mode, mode, mode},
          modes.coordinate == coordinate_normalization_mode::normalized,
          modes.filtering == filtering_mode::linear};
}

inline sheaf::detail::sampling sampling_of(const sampler& modes) {
  return sampling_of(image_sampler{modes.get_addressing_mode(), modes.get_coordinate_normalization_mode(),
                                   modes.get_filtering_mode()});
}

}  // namespace detail
}  // namespace sycl

template <>
struct std::hash<sycl::sampler> {
  std::size_t operator()(const sycl::sampler& modes) const { return sycl::detail::internals::of(modes); }
};
