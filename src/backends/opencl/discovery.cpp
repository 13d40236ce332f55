#include "backends/opencl/discovery.hpp"

#include <algorithm>
#include <array>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail::opencl {
namespace {

template <class Handle, class Query, class... Subject>
std::vector<Handle> list(Query query, Subject... subject) {
  unsigned count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  return query(subject..., count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<Handle>();
}

bool has_word(cl_device_id device, cl_uint list, const std::string& word) {
  return (" " + ask_text(driver.device_info, device, list) + " ").find(" " + word + " ") != std::string::npos;
}

// Empty if the device will do.
std::string lacks_of(cl_device_id device) {
  std::string lacks;
  if (!has_word(device, CL_DEVICE_IL_VERSION, "SPIR-V_1.4")) lacks = "SPIR-V 1.4";
  if (!has_word(device, CL_DEVICE_EXTENSIONS, "cl_intel_unified_shared_memory")) {
    lacks.append(lacks.empty() ? "" : " and ").append("cl_intel_unified_shared_memory");
  }
  return lacks;
}

backend::Capabilities describe(cl_device_id device) {
  const auto text = [device](cl_uint info) { return ask_text(driver.device_info, device, info); };
  const auto narrow = [device](cl_uint info) { return ask<std::uint32_t>(driver.device_info, device, info); };
  const auto wide = [device](cl_uint info) { return ask<std::uint64_t>(driver.device_info, device, info); };
  constexpr std::size_t other_parameter_bytes = 32;

  backend::Capabilities info;
  info.name = text(CL_DEVICE_NAME);
  info.vendor = text(CL_DEVICE_VENDOR);
  info.vendor_id = narrow(CL_DEVICE_VENDOR_ID);
  info.driver_version = text(CL_DRIVER_VERSION);
  info.architecture = text(CL_DEVICE_VERSION);
  info.is_gpu = (wide(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  info.joins_lanes = true;
  info.code_format = image_format::spirv;
  info.has_fp16 = has_word(device, CL_DEVICE_EXTENSIONS, "cl_khr_fp16");
  info.has_fp64 = has_word(device, CL_DEVICE_EXTENSIONS, "cl_khr_fp64");
  info.has_atomic64 = has_word(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics") &&
                      has_word(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_extended_atomics");
  for (const std::size_t size :
       ask<std::array<std::size_t, 16>>(driver.device_info, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL)) {
    if (size == 8 || size == 16 || size == 32) info.sub_group_sizes |= size;
  }
  info.timer_resolution_ns = std::max<std::uint64_t>(wide(CL_DEVICE_PROFILING_TIMER_RESOLUTION), 1);
  const cl_bitfield shared_memory = wide(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  info.has_shared_memory = shared_memory != 0;
  info.shares_memory_concurrently = (shared_memory & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL) != 0;
  info.corrects_errors = narrow(CL_DEVICE_ERROR_CORRECTION_SUPPORT) != 0;
  info.max_allocation_bytes = wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.compute_units = std::max(narrow(CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  info.clock_khz = 1000 * narrow(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.max_group_size = std::min<std::uint64_t>(wide(CL_DEVICE_MAX_WORK_GROUP_SIZE), max_group_size);
  const auto sizes = ask<std::array<std::size_t, 3>>(driver.device_info, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (int axis = 0; axis < 3; ++axis) info.max_local[axis] = std::min<std::size_t>(sizes[axis], info.max_group_size);
  info.local_memory_bytes = wide(CL_DEVICE_LOCAL_MEM_SIZE);
  info.memory_bytes = wide(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.cache_bytes = wide(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.cache_line_bytes = narrow(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  info.vector_bytes = 4 * std::max(narrow(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), 1U);
  info.max_closure_bytes = std::max(wide(CL_DEVICE_MAX_PARAMETER_SIZE), other_parameter_bytes) - other_parameter_bytes;
  return info;
}

void add_devices(cl_platform_id platform, std::vector<FoundDevice>& found) {
  std::vector<cl_device_id> usable;
  std::string reason = "it has no device";
  for (cl_device_id device : list<cl_device_id>(driver.devices, platform, CL_DEVICE_TYPE_ALL)) {
    const std::string lacks = lacks_of(device);
    if (lacks.empty()) usable.push_back(device);
    reason = "its device '" + ask_text(driver.device_info, device, CL_DEVICE_NAME) + "' lacks " + lacks;
  }
  if (usable.empty()) throw Error(Fault::device, reason);

  const MemoryDriver memory = load_memory_driver(platform);
  cl_int result = CL_SUCCESS;
  cl_context context = driver.context_create(nullptr, usable.size(), usable.data(), nullptr, nullptr, &result);
  check(result, "create a context");
  for (cl_device_id device : usable) {
    found.push_back({device, context, memory, describe(device)});
    if (device != usable.front()) driver.context_retain(context);
  }
}

}  // namespace

std::vector<FoundDevice> find_devices() {
  load_driver();
  std::vector<FoundDevice> found;
  std::string reasons;
  for (cl_platform_id platform : list<cl_platform_id>(driver.platforms)) {
    try {
      add_devices(platform, found);
    } catch (const Error& error) {
      reasons.append(reasons.empty() ? "the platform '" : "; the platform '")
          .append(ask_text(driver.platform_info, platform, CL_PLATFORM_NAME))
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
