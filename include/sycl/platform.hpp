// sycl::platform: the devices of one driver that can share a context, as far as the program may see them.
#pragma once

#include <string>
#include <vector>

#include <sycl/device.hpp>

namespace sheaf::detail {
class Platform;
}

namespace sycl {

class SHEAF_API platform : public detail::shared_identity<platform> {
 public:
  platform() : platform(default_selector_v) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit platform(const Selector& selector) : platform(device(selector).get_platform()) {}

  SHEAF_FLAG_DEPENDENT static std::vector<platform> get_platforms() { return detail::to_vector(list_platforms()); }

  backend get_backend() const noexcept;
  SHEAF_FLAG_DEPENDENT std::vector<device> get_devices(info::device_type type = info::device_type::all) const {
    return detail::to_vector(list_devices(type));
  }
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const { return lists_extension(extension.c_str()); }
  bool is_host() const { return false; }

  // The context that queues use unless they are given another.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  template <class Param>
  SHEAF_FLAG_DEPENDENT typename Param::return_type get_info() const {
    return detail::crossing<typename Param::return_type>::convert(query<Param>());
  }

 private:
  friend struct detail::internals;
  platform(detail::internals, sheaf::detail::Platform& impl) : impl_(&impl) {}

  static detail::fixed_array<platform> list_platforms();
  detail::fixed_array<device> list_devices(info::device_type type) const;
  bool lists_extension(const char* extension) const;
  template <class Param>
  SHEAF_API detail::crossing_t<typename Param::return_type> query() const;

  sheaf::detail::Platform* impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::identity_hash<sycl::platform> {};
