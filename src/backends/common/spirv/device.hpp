// Makes whole devices of what a back end for SPIR-V has found.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/common/spirv/driver.hpp"

namespace sheaf::detail::spirv {

// Gathers the devices of a back end's platforms.
class Discovery {
 public:
  using Drivers = std::vector<std::unique_ptr<Driver>>;

  // `open` gives the platform's devices, which share a context, or throws an `Error` that completes "`name` is left
  // out, as ...".
  void add_platform(const std::string& name, const std::function<Drivers()>& open);

  // GPUs come first. If there is none of any kind, it throws an `Error` that says why each platform was left out.
  std::vector<std::unique_ptr<backend::Device>> make_devices(const char* if_no_platform);

 private:
  Drivers found_;
  std::uint32_t platforms_ = 0;
  std::string reasons_;
};

// Whether the machine has an Intel GPU, as far as the kernel's driver tells. It loads nothing.
bool machine_has_intel_gpu();

inline constexpr std::uint32_t intel_vendor_id = 0x8086;

}  // namespace sheaf::detail::spirv
