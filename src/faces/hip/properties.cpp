// What a device says about itself. Attributes are read from the properties, so the two always agree.
#include <algorithm>
#include <climits>
#include <cstdio>

#include "faces/hip/device.hpp"

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

namespace {

constexpr int nanosecond_clock_khz = 1'000'000;

int clamped(std::uint64_t value) { return static_cast<int>(std::min<std::uint64_t>(value, INT_MAX)); }

void copy_text(char* to, std::size_t room, const std::string& text) { std::snprintf(to, room, "%s", text.c_str()); }

void describe_processors(hipDeviceProp_t& result, const backend::Capabilities& info,
                         const backend::DeviceDetails& more) {
  const auto known_or = [](int value, int otherwise) { return value != 0 ? value : otherwise; };
  result.multiProcessorCount = clamped(info.compute_units);
  result.clockRate = result.clockInstructionRate = known_or(more.clock_khz, nanosecond_clock_khz);
  result.warpSize = 32;
  result.maxThreadsPerBlock = clamped(info.max_group_size);
  for (int axis = 0; axis < 3; ++axis) {
    result.maxThreadsDim[axis] = clamped(info.max_local[axis]);
    result.maxGridSize[axis] = clamped(info.max_groups[axis]);
  }
  result.maxThreadsPerMultiProcessor = known_or(more.items_per_unit, result.maxThreadsPerBlock);
  result.maxBlocksPerMultiProcessor = more.groups_per_unit;
  result.regsPerBlock = result.regsPerMultiprocessor = known_or(more.registers_per_unit, 65536);
  result.concurrentKernels = result.deviceOverlap = 1;
  result.asyncEngineCount = known_or(more.copy_engines, 1);
  result.streamPrioritiesSupported = more.has_priorities ? 1 : 0;
  result.arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /*hasSurfaceFuncs*/ 0, 1, /*hasDynamicParallelism*/ 0};
}

void describe_memory(hipDeviceProp_t& result, const backend::Capabilities& info, const backend::DeviceDetails& more) {
  result.totalGlobalMem = info.memory_bytes;
  result.totalConstMem = result.memPitch = INT_MAX;  // Constants are in global memory.
  result.sharedMemPerBlock = result.sharedMemPerBlockOptin = info.local_memory_bytes;
  result.sharedMemPerMultiprocessor = std::max<std::size_t>(more.local_bytes_per_unit, info.local_memory_bytes);
  result.maxSharedMemoryPerMultiProcessor = result.sharedMemPerMultiprocessor;
  result.memoryClockRate = more.memory_clock_khz;
  result.memoryBusWidth = more.memory_bus_bits;
  result.l2CacheSize = clamped(info.cache_bytes);
  result.ECCEnabled = info.corrects_errors ? 1 : 0;
  result.globalL1CacheSupported = result.localL1CacheSupported = 1;
  result.unifiedAddressing = result.canMapHostMemory = result.hostRegisterSupported = result.memoryPoolsSupported = 1;
  result.managedMemory = result.concurrentManagedAccess = info.has_shared_memory ? 1 : 0;
  result.integrated = result.pageableMemoryAccess = result.pageableMemoryAccessUsesHostPageTables =
      result.directManagedMemAccessFromHost = result.hostNativeAtomicSupported =
          result.canUseHostPointerForRegisteredMem = info.uses_host_memory ? 1 : 0;
  result.textureAlignment = result.texturePitchAlignment = result.surfaceAlignment = backend::base_alignment;
}

hipDeviceProp_t properties_of(int ordinal) {
  const HipDevice& device = HipDevice::numbered(ordinal);
  const backend::Capabilities& info = device.core.capabilities();
  const backend::DeviceDetails& more = device.details;
  hipDeviceProp_t result{};
  copy_text(result.name, sizeof(result.name), info.name);
  copy_text(result.gcnArchName, sizeof(result.gcnArchName), info.architecture);
  std::ranges::copy(more.uuid, result.uuid.bytes);
  // Programs test this number for features. A device that has none has those of NVIDIA's 7.5.
  result.major = more.generation_major != 0 ? more.generation_major : 7;
  result.minor = more.generation_major != 0 ? more.generation_minor : 5;
  result.pciDomainID = more.pci_domain;
  result.pciBusID = more.pci_bus;
  result.pciDeviceID = more.pci_device;
  describe_processors(result, info, more);
  describe_memory(result, info, more);
  return result;
}

int attribute_of(const hipDeviceProp_t& properties, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    // NOLINTBEGIN(bugprone-branch-clone): some attributes have two names.
#define SHEAF_ANSWER(name, value, member) \
  case hipDeviceAttribute##name: return clamped(properties.member);
    SHEAF_HIP_DEVICE_ATTRIBUTES(SHEAF_ANSWER)
#undef SHEAF_ANSWER
    // NOLINTEND(bugprone-branch-clone)
    case hipDeviceAttributeVirtualMemoryManagementSupported: return 0;
    case hipDeviceAttributeWallClockRate: return nanosecond_clock_khz;
  }
  refuse(hipErrorInvalidValue);
}

}  // namespace

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return api([&] { at(properties) = properties_of(device); });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return api([&] { at(value) = attribute_of(properties_of(device), attribute); });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return api([&] {
    require(name != nullptr && length > 0);
    copy_text(name, length, HipDevice::numbered(device).core.capabilities().name);
  });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return api([&] { at(uuid) = properties_of(device).uuid; });
}

hipError_t hipDeviceGetPCIBusId(char* id, int length, int device) {
  return api([&] {
    const backend::DeviceDetails& more = HipDevice::numbered(device).details;
    require(id != nullptr && length > 0);
    require(std::snprintf(id, length, "%04x:%02x:%02x.0", more.pci_domain, more.pci_bus, more.pci_device) < length);
  });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return api([&] { at(bytes) = HipDevice::numbered(device).core.capabilities().memory_bytes; });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return api([&] {
    const hipDeviceProp_t properties = properties_of(device);
    at(major) = properties.major;
    at(minor) = properties.minor;
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&] {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = HipDevice::current().extras().highest_priority();
  });
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t /*limit*/) {
  return conclude(value == nullptr ? hipErrorInvalidValue : hipErrorUnsupportedLimit);
}

hipError_t hipDeviceSetLimit(hipLimit_t /*limit*/, size_t /*value*/) { return conclude(hipErrorUnsupportedLimit); }
