// SYCL 2020's images. A range gives the width first, and a pitch counts bytes.
#pragma once

#include <memory>

#include <sycl/image_accessor.hpp>

namespace sycl {

template <int Dimensions, class Allocator>
class unsampled_image : public detail::writable_image<unsampled_image<Dimensions, Allocator>, Dimensions, Allocator> {
  using base = detail::writable_image<unsampled_image, Dimensions, Allocator>;

 public:
  SHEAF_IMAGE_CONSTRUCTORS(unsampled_image, (image_format format), (nullptr, format))
  SHEAF_IMAGE_CONSTRUCTORS(unsampled_image, (void* host, image_format format), (host, format))
  SHEAF_IMAGE_CONSTRUCTORS(unsampled_image, (const std::shared_ptr<void>& host, image_format format), (host, format))

  template <class DataT, access_mode Mode = detail::default_access_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target> get_access(handler& group,
                                                                       const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <class DataT, access_mode Mode = detail::default_access_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }
};

template <int Dimensions, class Allocator>
class sampled_image : public detail::image_storage<sampled_image<Dimensions, Allocator>, Dimensions, Allocator> {
  using base = detail::image_storage<sampled_image, Dimensions, Allocator>;

 public:
#define SHEAF_SAMPLED_CONSTRUCTORS(Host)                                                                       \
  sampled_image(Host host, image_format format, image_sampler modes, const range<Dimensions>& extent,          \
                const property_list& properties = {})                                                          \
      : base(host, format, extent, nullptr, Allocator(), properties), sampling_(detail::sampling_of(modes)) {} \
  sampled_image(Host host, image_format format, image_sampler modes, const range<Dimensions>& extent,          \
                const detail::image_pitch<Dimensions>& pitch, const property_list& properties = {})            \
      : base(host, format, extent, &pitch, Allocator(), properties), sampling_(detail::sampling_of(modes)) {}
  SHEAF_SAMPLED_CONSTRUCTORS(const void*)
  SHEAF_SAMPLED_CONSTRUCTORS(const std::shared_ptr<const void>&)
#undef SHEAF_SAMPLED_CONSTRUCTORS

  template <class DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target> get_access(handler& group, const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <class DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }

 private:
  template <class, class, int, class>
  friend class detail::sampled_view;

  sheaf::detail::sampling sampling_;
};

}  // namespace sycl

template <int Dimensions, class Allocator>
struct std::hash<sycl::unsampled_image<Dimensions, Allocator>>
    : sycl::detail::hash_of_member<sycl::unsampled_image<Dimensions, Allocator>> {};
template <int Dimensions, class Allocator>
struct std::hash<sycl::sampled_image<Dimensions, Allocator>>
    : sycl::detail::hash_of_member<sycl::sampled_image<Dimensions, Allocator>> {};
