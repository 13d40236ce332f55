// The part of Level Zero that Sheaf uses. Its loader is opened at run time, so that none is needed to run.
#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "backends/level_zero/later_api.hpp"
#include "support/error.hpp"

namespace sheaf::detail::level_zero {

// Our name, and the symbol.
#define SHEAF_ZE_ENTRY_POINTS(X)                          \
  X(init, zeInit)                                         \
  X(drivers, zeDriverGet)                                 \
  X(api_version, zeDriverGetApiVersion)                   \
  X(driver_properties, zeDriverGetProperties)             \
  X(extensions, zeDriverGetExtensionProperties)           \
  X(devices, zeDeviceGet)                                 \
  X(device_properties, zeDeviceGetProperties)             \
  X(compute_properties, zeDeviceGetComputeProperties)     \
  X(module_properties, zeDeviceGetModuleProperties)       \
  X(memory_properties, zeDeviceGetMemoryProperties)       \
  X(access_properties, zeDeviceGetMemoryAccessProperties) \
  X(cache_properties, zeDeviceGetCacheProperties)         \
  X(pci_properties, zeDevicePciGetPropertiesExt)          \
  X(queue_groups, zeDeviceGetCommandQueueGroupProperties) \
  X(read_clocks, zeDeviceGetGlobalTimestamps)             \
  X(context_create, zeContextCreate)                      \
  X(context_destroy, zeContextDestroy)                    \
  X(allocate_host, zeMemAllocHost)                        \
  X(allocate_device, zeMemAllocDevice)                    \
  X(allocate_shared, zeMemAllocShared)                    \
  X(make_resident, zeContextMakeMemoryResident)           \
  X(free, zeMemFree)                                      \
  X(list_create, zeCommandListCreateImmediate)            \
  X(list_destroy, zeCommandListDestroy)                   \
  X(launch, zeCommandListAppendLaunchKernel)              \
  X(copy, zeCommandListAppendMemoryCopy)                  \
  X(copy_region, zeCommandListAppendMemoryCopyRegion)     \
  X(fill, zeCommandListAppendMemoryFill)                  \
  X(barrier, zeCommandListAppendBarrier)                  \
  X(write_time, zeCommandListAppendWriteGlobalTimestamp)  \
  X(wait_on_events, zeCommandListAppendWaitOnEvents)      \
  X(pool_create, zeEventPoolCreate)                       \
  X(pool_destroy, zeEventPoolDestroy)                     \
  X(event_create, zeEventCreate)                          \
  X(event_destroy, zeEventDestroy)                        \
  X(event_query, zeEventQueryStatus)                      \
  X(event_wait, zeEventHostSynchronize)                   \
  X(module_create, zeModuleCreate)                        \
  X(module_destroy, zeModuleDestroy)                      \
  X(module_binary, zeModuleGetNativeBinary)               \
  X(log_text, zeModuleBuildLogGetString)                  \
  X(log_destroy, zeModuleBuildLogDestroy)                 \
  X(kernel_create, zeKernelCreate)                        \
  X(kernel_destroy, zeKernelDestroy)                      \
  X(kernel_properties, zeKernelGetProperties)             \
  X(set_indirect_access, zeKernelSetIndirectAccess)       \
  X(set_argument, zeKernelSetArgumentValue)               \
  X(set_group_size, zeKernelSetGroupSize)

// Whether the loader's destructors have run, which they may before Sheaf's exit hook does.
bool is_torn_down();

// A function of the loader's, which fails once that has been torn down.
template <class Function>
struct Entry;
template <class... Parameters>
struct Entry<ze_result_t(Parameters...)> {
  ze_result_t operator()(Parameters... arguments) const {
    return is_torn_down() ? ZE_RESULT_ERROR_UNINITIALIZED : address(arguments...);
  }

  ze_result_t (*address)(Parameters...) = nullptr;
};

struct Driver {
#define SHEAF_DECLARE(name, symbol) Entry<decltype(::symbol)> name;
  SHEAF_ZE_ENTRY_POINTS(SHEAF_DECLARE)
#undef SHEAF_DECLARE
};

// Filled in by `load_driver`, before any device exists.
extern Driver driver;

// Throws an `Error` that says what is missing.
void load_driver();

[[noreturn]] void raise(ze_result_t result, const char* action);

// `action` completes "Level Zero could not ...".
inline void check(ze_result_t result, const char* action) {
  if (result != ZE_RESULT_SUCCESS) raise(result, action);
}

template <auto Destroy>
struct Release {
  void operator()(auto* handle) const { (driver.*Destroy)(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Destroy>>;

// Each of the driver's structures starts with a number that says what it is.
template <class Structure>
Structure tagged(ze_structure_type_t type, std::remove_cvref_t<decltype(Structure::pNext)> next = nullptr) {
  Structure structure{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills in the rest.
  structure.stype = type;
  structure.pNext = next;
  return structure;
}

// The answer to a query for a list, each of whose elements starts as `blank`. Empty if the driver has none.
template <class Element, class Query, class... Subject>
std::vector<Element> list(Element blank, Query query, Subject... subject) {
  std::uint32_t count = 0;
  if (query(subject..., &count, nullptr) != ZE_RESULT_SUCCESS || count == 0) return {};
  std::vector<Element> elements(count, blank);
  elements.resize(query(subject..., &count, elements.data()) == ZE_RESULT_SUCCESS ? count : 0);
  return elements;
}

// One device, and what its streams and kernels need.
struct Target {
  ze_context_handle_t context;  // Shared by a driver's devices.
  ze_device_handle_t device;
  std::uint32_t queue_group;  // One that runs kernels.
  const char* build_options;
};

}  // namespace sheaf::detail::level_zero
