#include "backends/opencl/discovery.hpp"

#include <algorithm>
#include <array>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail::opencl {
namespace {

template <class Handle, class Query, class... Subject>
std::vector<Handle> list(Query query, Subject... subject) {
  unsigned count = 0;
  if (query(subject..., 0, nullptr, &count) != success || count == 0) return {};
  std::vector<Handle> handles(count);
  return query(subject..., count, handles.data(), nullptr) == success ? handles : std::vector<Handle>();
}

// Empty if the device will do.
std::string lacks_of(DeviceHandle device) {
  const auto has = [device](Info info, const char* word) {
    return (" " + ask_text(driver.device_info, device, info) + " ").find(word) != std::string::npos;
  };
  std::string lacks;
  if (!has(Info::device_il_version, " SPIR-V_1.4 ")) lacks = "SPIR-V 1.4";
  if (!has(Info::device_extensions, " cl_intel_unified_shared_memory ")) {
    lacks.append(lacks.empty() ? "" : " and ").append("cl_intel_unified_shared_memory");
  }
  return lacks;
}

backend::Capabilities describe(DeviceHandle device) {
  const auto text = [device](Info info) { return ask_text(driver.device_info, device, info); };
  const auto narrow = [device](Info info) { return ask<std::uint32_t>(driver.device_info, device, info); };
  const auto wide = [device](Info info) { return ask<std::uint64_t>(driver.device_info, device, info); };
  constexpr std::size_t other_parameter_bytes = 32;

  backend::Capabilities info;
  info.name = text(Info::device_name);
  info.vendor = text(Info::device_vendor);
  info.vendor_id = narrow(Info::device_vendor_id);
  info.driver_version = text(Info::driver_version);
  info.architecture = text(Info::device_version);
  info.is_gpu = (wide(Info::device_type) & device_type_gpu) != 0;
  info.joins_lanes = true;
  info.has_shared_memory = wide(Info::device_single_device_shared_mem_capabilities_intel) != 0;
  info.compute_units = std::max(narrow(Info::device_max_compute_units), 1U);
  info.clock_mhz = narrow(Info::device_max_clock_frequency);
  info.max_group_size = std::min<std::uint64_t>(wide(Info::device_max_work_group_size), max_group_size);
  const auto sizes = ask<std::array<std::size_t, 3>>(driver.device_info, device, Info::device_max_work_item_sizes);
  for (int axis = 0; axis < 3; ++axis) info.max_local[axis] = std::min<std::size_t>(sizes[axis], info.max_group_size);
  info.local_memory_bytes = wide(Info::device_local_mem_size);
  info.memory_bytes = wide(Info::device_global_mem_size);
  info.cache_bytes = wide(Info::device_global_mem_cache_size);
  info.cache_line_bytes = narrow(Info::device_global_mem_cacheline_size);
  info.vector_bytes = 4 * std::max(narrow(Info::device_preferred_vector_width_float), 1U);
  info.max_closure_bytes =
      std::max(wide(Info::device_max_parameter_size), other_parameter_bytes) - other_parameter_bytes;
  return info;
}

void add_devices(PlatformHandle platform, std::vector<FoundDevice>& found) {
  std::vector<DeviceHandle> usable;
  std::string reason = "it has no device";
  for (DeviceHandle device : list<DeviceHandle>(driver.devices, platform, device_type_all)) {
    const std::string lacks = lacks_of(device);
    if (lacks.empty()) usable.push_back(device);
    reason = "its device '" + ask_text(driver.device_info, device, Info::device_name) + "' lacks " + lacks;
  }
  if (usable.empty()) throw Error(Fault::device, reason);

  const MemoryDriver memory = load_memory_driver(platform);
  Result result = success;
  ContextHandle context = driver.context_create(nullptr, usable.size(), usable.data(), nullptr, nullptr, &result);
  check(result, "create a context");
  for (DeviceHandle device : usable) {
    found.push_back({device, context, memory, describe(device)});
    if (device != usable.front()) driver.context_retain(context);
  }
}

}  // namespace

std::vector<FoundDevice> find_devices() {
  load_driver();
  std::vector<FoundDevice> found;
  std::string reasons;
  for (PlatformHandle platform : list<PlatformHandle>(driver.platforms)) {
    try {
      add_devices(platform, found);
    } catch (const Error& error) {
      reasons.append(reasons.empty() ? "the platform '" : "; the platform '")
          .append(ask_text(driver.platform_info, platform, Info::platform_name))
          .append("' is left out, as ")
          .append(error.what());
    }
  }
  if (found.empty()) throw Error(Fault::device, reasons.empty() ? "the OpenCL loader knows no driver" : reasons);
  // Each GPU moves ahead of all that is not one.
  for (auto next = found.begin(), device = found.begin(); device != found.end(); ++device) {
    if (device->info.is_gpu) std::rotate(next++, device, device + 1);
  }
  return found;
}

}  // namespace sheaf::detail::opencl
