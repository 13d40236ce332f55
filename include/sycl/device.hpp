// sycl::device and the selectors. A device is never destroyed, so this is only a pointer.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/info.hpp>

namespace sheaf::detail {
class Device;
}

namespace sycl {

namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
}

SHEAF_API int default_selector_v(const device& candidate);
SHEAF_API int cpu_selector_v(const device& candidate);
SHEAF_API int gpu_selector_v(const device& candidate);
SHEAF_API int accelerator_selector_v(const device& candidate);

namespace detail {

template <class T>
using if_selector = std::enable_if_t<std::is_invocable_r_v<int, const T&, const device&>, int>;

using selector_function = int (*)(const device&);

// The device with the highest score. Throws `errc::runtime` if all scores are negative.
SHEAF_API sheaf::detail::Device* select(const std::function<int(const device&)>& selector);
// The same, but it knows which drivers the standard selectors have no need to start.
SHEAF_API sheaf::detail::Device* select(selector_function selector);

template <class Selector>
sheaf::detail::Device* select_with(const Selector& selector) {
  if constexpr (std::is_convertible_v<const Selector&, selector_function>) {
    return select(static_cast<selector_function>(selector));
  } else {
    return select(std::function<int(const device&)>(std::cref(selector)));
  }
}

}  // namespace detail

class SHEAF_API device : public detail::shared_identity<device> {
 public:
  device() : device(default_selector_v) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit device(const Selector& selector) : impl_(detail::select_with(selector)) {}

  SHEAF_FLAG_DEPENDENT static std::vector<device> get_devices(info::device_type type = info::device_type::all) {
    return detail::to_vector(list_devices(type));
  }

  backend get_backend() const noexcept;
  platform get_platform() const;

  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return false; }
  bool is_host() const { return false; }
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const { return lists_extension(extension.c_str()); }

  template <class Param>
  SHEAF_FLAG_DEPENDENT typename Param::return_type get_info() const {
    return detail::crossing<typename Param::return_type>::convert(query<Param>());
  }

  template <info::partition_property Property, class Argument>
  SHEAF_FLAG_DEPENDENT std::vector<device> create_sub_devices(const Argument& /*partition*/) const {
    detail::fail(errc::feature_not_supported, "Sheaf's devices cannot be partitioned into sub-devices");
  }

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture wanted) const;
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category wanted) const;

  // Whether this device's kernels can use the device memory of `peer`. A device can always use its own.
  bool ext_oneapi_can_access_peer(const device& peer,
                                  ext::oneapi::peer_access how = ext::oneapi::peer_access::access_supported) const;
  void ext_oneapi_enable_peer_access(const device& peer) const;
  void ext_oneapi_disable_peer_access(const device& peer) const;

 private:
  friend struct detail::internals;
  device(detail::internals, sheaf::detail::Device& impl) : impl_(&impl) {}

  static detail::fixed_array<device> list_devices(info::device_type type);
  bool lists_extension(const char* extension) const;
  template <class Param>
  SHEAF_API detail::crossing_t<typename Param::return_type> query() const;

  sheaf::detail::Device* impl_;
};

inline auto aspect_selector(const std::vector<aspect>& wanted, const std::vector<aspect>& refused = {}) {
  using aspects = detail::fixed_array<aspect>;
  return [wanted = aspects(wanted), refused = aspects(refused)](const device& candidate) {
    for (const aspect feature : wanted) {
      if (!candidate.has(feature)) return -1;
    }
    for (const aspect feature : refused) {
      if (candidate.has(feature)) return -1;
    }
    return default_selector_v(candidate);
  };
}

template <class... Aspects>
auto aspect_selector(aspect first, Aspects... rest) {
  return aspect_selector(std::vector<aspect>{first, rest...});
}

template <aspect... Aspects>
auto aspect_selector() {
  return aspect_selector(std::vector<aspect>{Aspects...});
}

// SYCL 1.2.1's selectors.
class device_selector {
 public:
  virtual ~device_selector() = default;
  virtual int operator()(const device& candidate) const = 0;
  SHEAF_API device select_device() const;
};

namespace detail {

template <selector_function Score>
class standard_selector : public device_selector {
 public:
  int operator()(const device& candidate) const override { return Score(candidate); }
};

}  // namespace detail

class default_selector : public detail::standard_selector<default_selector_v> {};
class cpu_selector : public detail::standard_selector<cpu_selector_v> {};
class gpu_selector : public detail::standard_selector<gpu_selector_v> {};
class accelerator_selector : public detail::standard_selector<accelerator_selector_v> {};

}  // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::identity_hash<sycl::device> {};
