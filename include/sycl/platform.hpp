// sycl::platform: one back end, with the devices of it that the program may see.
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

  static std::vector<platform> get_platforms();

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const;
  bool is_host() const { return false; }

  // The context that queues use unless they are given another.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  template <class Param>
  SHEAF_API typename Param::return_type get_info() const;

 private:
  friend struct detail::internals;
  platform(detail::internals, sheaf::detail::Platform& impl) : impl_(&impl) {}

  sheaf::detail::Platform* impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::identity_hash<sycl::platform> {};
