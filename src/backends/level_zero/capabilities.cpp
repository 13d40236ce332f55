#include "backends/level_zero/capabilities.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <sheaf/detail/builtins.hpp>

#include "backends/common/spirv/device.hpp"

namespace sheaf::detail::level_zero {
namespace {

std::string version_text(std::uint32_t version) {
  return std::to_string(ZE_MAJOR_VERSION(version)) + "." + std::to_string(ZE_MINOR_VERSION(version));
}

template <class Properties, class Query>
Properties ask(ze_structure_type_t type, Query query, ze_device_handle_t device, void* next = nullptr) {
  auto properties = tagged<Properties>(type, next);
  check(query(device, &properties), "describe a device");
  return properties;
}

}  // namespace

DriverFacts::DriverFacts(ze_driver_handle_t queried)
    : handle(queried), extensions_(list(ze_driver_extension_properties_t{}, driver.extensions, queried)) {
  auto properties = tagged<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  driver.driver_properties(handle, &properties);
  // This is how Intel packs it.
  const std::uint32_t packed = properties.driverVersion;
  version =
      std::to_string(packed >> 24) + "." + std::to_string(packed >> 16 & 0xff) + "." + std::to_string(packed & 0xffff);
}

bool DriverFacts::has_extension(std::string_view name) const {
  return std::ranges::any_of(extensions_, [&](const auto& extension) { return name == extension.name; });
}

void DriverFacts::require_usable() const {
  // The enumeration in our headers may lack the driver's answer.
  std::uint32_t api_version = 0;
  check(driver.api_version(handle, reinterpret_cast<ze_api_version_t*>(&api_version)), "describe a driver");
  if (api_version < least_api_version) {
    throw Error(Fault::device, "it has version " + version_text(api_version) + " of Level Zero, and " +
                                   version_text(least_api_version) + " is needed");
  }
  for (const char* needed : {counter_based_extension, ZE_MODULE_PROGRAM_EXP_NAME}) {
    if (!has_extension(needed)) throw Error(Fault::device, std::string("it lacks ") + needed);
  }
}

DeviceFacts::DeviceFacts(const DriverFacts& owner, ze_device_handle_t queried) : handle(queried) {
  read_identity(owner);
  read_launch_limits();
  read_code_support();
  read_memory();
  read_queue_groups();
}

void DeviceFacts::refuse(const std::string& reason) const {
  throw Error(Fault::device, "its device '" + info.name + "' " + reason);
}

void DeviceFacts::read_identity(const DriverFacts& owner) {
  IpVersion ip;
  const auto device =
      ask<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, driver.device_properties, handle, &ip);
  info.name = device.name;
  info.vendor_id = device.vendorId;
  const bool is_intel = device.vendorId == spirv::intel_vendor_id;
  info.vendor = is_intel ? "Intel(R) Corporation" : "Vendor " + std::to_string(device.vendorId);
  info.driver_version = owner.version;
  info.is_gpu = device.type == ZE_DEVICE_TYPE_GPU;
  if (!info.is_gpu && device.type != ZE_DEVICE_TYPE_CPU) refuse("is neither a GPU nor a CPU");
  std::memcpy(info.uuid.data(), device.uuid.id, info.uuid.size());
  compiler_identity = "Level Zero " + std::to_string(device.deviceId);

  if (is_intel && ip.version != 0) {
    info.generation_major = ip.version >> 22;
    info.generation_minor = ip.version >> 14 & 0xff;
    info.architecture = std::to_string(info.generation_major) + "." + std::to_string(info.generation_minor) + "." +
                        std::to_string(ip.version & 0x3f);
    // Immediate lists are made for Arc A and later GPUs.
    if (std::pair(info.generation_major, info.generation_minor) < std::pair(12U, 55U)) {
      refuse("is of generation " + info.architecture + ", and those before 12.55 are left to OpenCL");
    }
  }
  if (owner.has_extension(ZE_PCI_PROPERTIES_EXT_NAME)) {
    auto pci = tagged<ze_pci_ext_properties_t>(ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
    if (driver.pci_properties(handle, &pci) == ZE_RESULT_SUCCESS) {
      info.pci_domain = pci.address.domain;
      info.pci_bus = pci.address.bus;
      info.pci_device = pci.address.device;
    }
  }

  info.compute_units = std::max(device.numSlices * device.numSubslicesPerSlice * device.numEUsPerSubslice, 1U);
  info.device_id = device.deviceId;
  if (is_intel && info.is_gpu) {
    info.ip_version = ip.version;
    info.slices = device.numSlices;
    info.subslices_per_slice = device.numSubslicesPerSlice;
    info.eus_per_subslice = device.numEUsPerSubslice;
    info.threads_per_eu = device.numThreadsPerEU;
    info.eu_simd_width = device.physicalEUSimdWidth;
  }
  info.clock_khz = 1000 * device.coreClockRate;
  info.corrects_errors = (device.flags & ZE_DEVICE_PROPERTY_FLAG_ECC) != 0;
  info.max_allocation_bytes = device.maxMemAllocSize;
  ns_per_tick = 1e9 / static_cast<double>(std::max<std::uint64_t>(device.timerResolution, 1));
  tick_bits = device.timestampValidBits;
  info.timer_resolution_ns = static_cast<std::uint32_t>(std::ceil(ns_per_tick));
}

void DeviceFacts::read_launch_limits() {
  const auto compute = ask<ze_device_compute_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES,
                                                           driver.compute_properties, handle);
  info.max_group_size = std::min<std::uint32_t>(compute.maxTotalGroupSize, max_group_size);
  const std::uint32_t sizes[] = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
  const std::uint32_t counts[] = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};
  for (int axis = 0; axis < 3; ++axis) {
    info.max_local[axis] = std::min(sizes[axis], info.max_group_size);
    info.max_groups[axis] = counts[axis];
  }
  info.local_memory_bytes = compute.maxSharedLocalMemory;
  for (const std::uint32_t size : std::span(compute.subGroupSizes, compute.numSubGroupSizes)) {
    if (size == 8 || size == 16 || size == 32) info.sub_group_sizes |= size;
  }
}

void DeviceFacts::read_code_support() {
  const auto code =
      ask<ze_device_module_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, driver.module_properties, handle);
  if (code.spirvVersionSupported < ZE_MAKE_VERSION(1, 2)) {
    refuse("has SPIR-V " + version_text(code.spirvVersionSupported) + ", and 1.2 is needed");
  }
  info.has_fp16 = (code.flags & ZE_DEVICE_MODULE_FLAG_FP16) != 0;
  info.has_fp64 = (code.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0;
  info.has_atomic64 = (code.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) != 0;
  argument_bytes = code.maxArgumentsSize;
  compiler_identity.append(std::begin(code.nativeKernelSupported.id), std::end(code.nativeKernelSupported.id));
}

void DeviceFacts::read_memory() {
  const auto blank_memory = tagged<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
  for (const auto& memory : list(blank_memory, driver.memory_properties, handle)) {
    info.memory_bytes += memory.totalSize;
    info.memory_clock_khz = 1000 * memory.maxClockRate;
    info.memory_bus_bits = memory.maxBusWidth;
  }
  const auto blank_cache = tagged<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES);
  for (const auto& cache : list(blank_cache, driver.cache_properties, handle)) {
    info.cache_bytes = std::max<std::uint64_t>(info.cache_bytes, cache.cacheSize);
  }
  const auto access = ask<ze_device_memory_access_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES,
                                                                driver.access_properties, handle);
  const ze_memory_access_cap_flags_t shared = access.sharedSingleDeviceAllocCapabilities;
  info.has_shared_memory = (shared & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0;
  info.shares_memory_concurrently = (shared & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0;
}

void DeviceFacts::read_queue_groups() {
  const auto blank = tagged<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
  const auto groups = list(blank, driver.queue_groups, handle);
  const auto computes = [](const auto& group) {
    return (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
  };
  const auto chosen = std::ranges::find_if(groups, computes);
  if (chosen == groups.end()) refuse("has no queue for kernels");
  queue_group = chosen - groups.begin();
  // The driver may allow any size, and would spend a copy on it.
  widest_pattern = std::min<std::size_t>(chosen->maxMemoryFillPatternSize, 128);
}

}  // namespace sheaf::detail::level_zero
