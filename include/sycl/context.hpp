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
      : context(detail::internals(), {&only, 1}, handler, properties) {}

  explicit context(const platform& source, const property_list& properties = {})
      : context(source.get_devices(), properties) {}
  explicit context(const platform& source, const async_handler& handler, const property_list& properties = {})
      : context(source.get_devices(), handler, properties) {}

  explicit context(const std::vector<device>& devices, const property_list& properties = {})
      : context(devices, async_handler(), properties) {}
  explicit context(const std::vector<device>& devices, const async_handler& handler,
                   const property_list& properties = {})
      : context(detail::internals(), devices, handler, properties) {}

  backend get_backend() const noexcept;
  platform get_platform() const;
  SHEAF_FLAG_DEPENDENT std::vector<device> get_devices() const { return detail::to_vector(list_devices()); }
  bool is_host() const { return false; }

  template <class Param>
  SHEAF_FLAG_DEPENDENT typename Param::return_type get_info() const {
    return detail::crossing<typename Param::return_type>::convert(query<Param>());
  }

 private:
  friend struct detail::internals;
  context(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}
  context(detail::internals, detail::array_view<device> devices, const async_handler& handler,
          const property_list& properties);

  detail::fixed_array<device> list_devices() const;
  template <class Param>
  SHEAF_API detail::crossing_t<typename Param::return_type> query() const;

  detail::handle impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::identity_hash<sycl::context> {};
