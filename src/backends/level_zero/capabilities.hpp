// What Level Zero's drivers and devices say about themselves, and whether they will do.
#pragma once

#include <string>

#include "backends/api/capabilities.hpp"
#include "backends/level_zero/driver.hpp"

namespace sheaf::detail::level_zero {

class DriverFacts {
 public:
  explicit DriverFacts(ze_driver_handle_t queried);

  bool has_extension(std::string_view name) const;
  // Throws an `Error` that completes "It is left out, as ...".
  void require_usable() const;

  ze_driver_handle_t handle;
  std::string version;

 private:
  std::vector<ze_driver_extension_properties_t> extensions_;
};

class DeviceFacts {
 public:
  // Throws as above, if the device will not do.
  DeviceFacts(const DriverFacts& owner, ze_device_handle_t queried);

  ze_device_handle_t handle;
  backend::Capabilities info;
  std::string compiler_identity;
  std::uint32_t queue_group = 0;  // One that runs kernels.
  std::size_t argument_bytes = 0;
  std::size_t widest_pattern = 0;
  double ns_per_tick = 0;
  std::uint32_t tick_bits = 0;

 private:
  void read_identity(const DriverFacts& owner);
  void read_launch_limits();
  void read_code_support();
  void read_memory();
  void read_queue_groups();
  [[noreturn]] void refuse(const std::string& reason) const;
};

}  // namespace sheaf::detail::level_zero
