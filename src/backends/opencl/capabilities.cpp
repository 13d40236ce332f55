#include "backends/opencl/capabilities.hpp"

#include <algorithm>
#include <array>

#include <sheaf/detail/builtins.hpp>

#include "backends/api/backend.hpp"

namespace sheaf::detail::opencl {
namespace {

bool has_word(cl_device_id device, cl_uint list, const std::string& word) {
  return (" " + ask_text(driver.device_info, device, list) + " ").find(" " + word + " ") != std::string::npos;
}

// Sheaf's code says that it is of version 1.4. Intel's GPU drivers before release 25.27 build that, but claim only 1.2.
bool takes_our_code(cl_device_id device) {
  const auto has_version = [device](int minor) {
    return has_word(device, CL_DEVICE_IL_VERSION, "SPIR-V_1." + std::to_string(minor));
  };
  return std::ranges::any_of(std::array{2, 3, 4, 5, 6}, has_version);
}

}  // namespace

std::string lacks_of(cl_device_id device) {
  std::string lacks;
  if (!takes_our_code(device)) {
    const std::string versions = ask_text(driver.device_info, device, CL_DEVICE_IL_VERSION);
    lacks = "SPIR-V 1.2 or later";
    if (versions.starts_with("SPIR-V")) lacks += " (it has " + versions + ")";
  }
  if (!has_word(device, CL_DEVICE_EXTENSIONS, "cl_intel_unified_shared_memory")) {
    lacks.append(lacks.empty() ? "" : " and ").append("cl_intel_unified_shared_memory");
  }
  return lacks;
}

backend::Capabilities describe(cl_device_id device) {
  const auto text = [device](cl_uint info) { return ask_text(driver.device_info, device, info); };
  const auto narrow = [device](cl_uint info) { return ask<std::uint32_t>(driver.device_info, device, info); };
  const auto wide = [device](cl_uint info) { return ask<std::uint64_t>(driver.device_info, device, info); };

  backend::Capabilities info;
  info.name = text(CL_DEVICE_NAME);
  info.vendor = text(CL_DEVICE_VENDOR);
  info.vendor_id = narrow(CL_DEVICE_VENDOR_ID);
  info.driver_version = text(CL_DRIVER_VERSION);
  info.architecture = text(CL_DEVICE_VERSION);
  info.is_gpu = (wide(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  info.uuid = ask<std::array<char, 16>>(driver.device_info, device, CL_DEVICE_UUID_KHR);
  const auto bus = ask<cl_device_pci_bus_info_khr>(driver.device_info, device, CL_DEVICE_PCI_BUS_INFO_KHR);
  info.pci_domain = bus.pci_domain;
  info.pci_bus = bus.pci_bus;
  info.pci_device = bus.pci_device;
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
  // Aligning a block takes a little more than was asked for.
  const std::uint64_t granules =
      std::max<std::uint64_t>(wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE) / backend::base_alignment, 1);
  info.max_allocation_bytes = (granules - 1) * backend::base_alignment;
  info.compute_units = std::max(narrow(CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  if (info.is_gpu && has_word(device, CL_DEVICE_EXTENSIONS, "cl_intel_device_attribute_query")) {
    info.device_id = narrow(CL_DEVICE_ID_INTEL);
    info.ip_version = narrow(CL_DEVICE_IP_VERSION_INTEL);
    info.slices = narrow(CL_DEVICE_NUM_SLICES_INTEL);
    info.subslices_per_slice = narrow(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL);
    info.eus_per_subslice = narrow(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
    info.threads_per_eu = narrow(CL_DEVICE_NUM_THREADS_PER_EU_INTEL);
  }
  info.clock_khz = 1000 * narrow(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.max_group_size = std::min<std::uint64_t>(wide(CL_DEVICE_MAX_WORK_GROUP_SIZE), max_group_size);
  const auto sizes = ask<std::array<std::size_t, 3>>(driver.device_info, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (int axis = 0; axis < 3; ++axis) info.max_local[axis] = std::min<std::size_t>(sizes[axis], info.max_group_size);
  if (info.is_gpu) std::ranges::fill(info.max_groups, UINT32_MAX);
  info.local_memory_bytes = wide(CL_DEVICE_LOCAL_MEM_SIZE);
  info.memory_bytes = wide(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.cache_bytes = wide(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.cache_line_bytes = narrow(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  info.vector_bytes = 4 * std::max(narrow(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), 1U);
  return info;
}

}  // namespace sheaf::detail::opencl
