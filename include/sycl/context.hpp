// sycl::context: devices of one platform that share allocations.
#pragma once

#include <vector>

#include <sycl/platform.hpp>
#include <sycl/property.hpp>

namespace sycl {

class SHEAF_API context : public detail::shared_identity<context>, public detail::without_properties {
 public:
  explicit context(const property_list& properties = {}) : context(device(), properties) {}
  explicit context(const async_handler& handler, const property_list& properties = {})
      : context(device(), handler, properties) {}

  explicit context(const device& only, const property_list& properties = {})
      : context(only, async_handler(), properties) {}
  explicit context(const device& only, const async_handler& handler, const property_list& properties = {})
      : context(std::vector<device>{only}, handler, properties) {}

  explicit context(const platform& source, const property_list& properties = {})
      : context(source.get_devices(), properties) {}
  explicit context(const platform& source, const async_handler& handler, const property_list& properties = {})
      : context(source.get_devices(), handler, properties) {}

  explicit context(const std::vector<device>& devices, const property_list& properties = {})
      : context(devices, async_handler(), properties) {}
  explicit context(const std::vector<device>& devices, const async_handler& handler,
                   const property_list& properties = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  std::vector<device> get_devices() const;
  bool is_host() const { return false; }

  template <class Param>
  SHEAF_API typename Param::return_type get_info() const;

 private:
  friend struct detail::internals;
  context(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}

  detail::handle impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::identity_hash<sycl::context> {};
