// Drivers and devices, and what they say about themselves.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "level_zero/driver/controls.hpp"
#include "level_zero/driver/driver.hpp"

namespace test_driver {
namespace {

std::array<_ze_driver_handle_t, 2> drivers;
pid_t first_process = 0;

template <class Value>
Value ask_device(cl_uint info) {
  return opencl::ask<Value>(opencl::driver.device_info, state().device, info);
}

template <class Element>
ze_result_t answer_with(const std::vector<Element>& all, std::uint32_t* count, Element* elements) {
  *count = *count == 0 ? all.size() : std::min<std::size_t>(*count, all.size());
  if (elements != nullptr) std::copy_n(all.begin(), *count, elements);
  return ZE_RESULT_SUCCESS;
}

ze_result_t start(ze_init_flags_t /*flags*/) {
  if (state().context != nullptr) return ZE_RESULT_SUCCESS;
  opencl::load_driver();
  cl_platform_id platform = nullptr;
  if (opencl::driver.platforms(1, &platform, nullptr) != CL_SUCCESS) return ZE_RESULT_ERROR_UNINITIALIZED;
  opencl::driver.devices(platform, CL_DEVICE_TYPE_CPU, 1, &state().device, nullptr);
  state().context = opencl::driver.context_create(nullptr, 1, &state().device, nullptr, nullptr, nullptr);
  first_process = getpid();
  return state().context != nullptr ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

// The loader's own leak checker is only in its later releases.
__attribute__((destructor)) void report_leaks() {
  if (getpid() == first_process) std::fprintf(stderr, "test driver: %d contexts left\n", state().contexts);
}

ze_result_t describe_device(ze_device_handle_t device, ze_device_properties_t* properties) {
  constexpr std::uint32_t ip_version_type = 0x1000f;
  if (std::uint32_t* ip_version = find_extension(properties->pNext, ip_version_type)) {
    *ip_version = 12 << 22 | (is_set("old_gpu") ? 0 : 60) << 14 | 7;
  }
  const bool counts_in_hertz = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  properties->type = is_set("gpu") ? ZE_DEVICE_TYPE_GPU : ZE_DEVICE_TYPE_CPU;
  properties->vendorId = 0x8086;
  properties->maxMemAllocSize = allocation_limit();
  properties->numSlices = properties->numSubslicesPerSlice = 1;
  properties->numEUsPerSubslice = ask_device<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  properties->timerResolution = counts_in_hertz ? ticks_per_second : 1'000'000'000 / ticks_per_second;
  properties->timestampValidBits = properties->kernelTimestampValidBits = tick_bits;
  // The first is the device that OpenCL has.
  properties->uuid = ask_device<ze_device_uuid_t>(CL_DEVICE_UUID_KHR);
  properties->uuid.id[0] += device == &drivers[0].device ? 0 : 1;
  const std::string name =
      "Test device on " + opencl::ask_text(opencl::driver.device_info, state().device, CL_DEVICE_NAME);
  std::snprintf(properties->name, sizeof properties->name, "%s", name.c_str());
  return ZE_RESULT_SUCCESS;
}

ze_result_t describe_launches(ze_device_handle_t /*device*/, ze_device_compute_properties_t* properties) {
  properties->maxTotalGroupSize = properties->maxGroupSizeX = properties->maxGroupSizeY = properties->maxGroupSizeZ =
      1024;
  properties->maxGroupCountX = properties->maxGroupCountY = properties->maxGroupCountZ = UINT32_MAX;
  properties->maxSharedLocalMemory = std::min<cl_ulong>(ask_device<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), 128 << 10);
  properties->numSubGroupSizes = 3;
  std::ranges::copy(std::array{8U, 16U, 32U}, properties->subGroupSizes);
  return ZE_RESULT_SUCCESS;
}

ze_result_t describe_code(ze_device_handle_t /*device*/, ze_device_module_properties_t* properties) {
  properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
  properties->flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  if (!is_set("no_fp64")) properties->flags |= ZE_DEVICE_MODULE_FLAG_FP64;
  properties->nativeKernelSupported.id[0] = is_set("no_fp64") ? 1 : 2;
  properties->maxArgumentsSize = 2048;
  return ZE_RESULT_SUCCESS;
}

// The first can only copy, so that a lane which takes it is found out.
ze_result_t list_queue_groups(ze_device_handle_t /*device*/, std::uint32_t* count,
                              ze_command_queue_group_properties_t* groups) {
  constexpr auto type = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  constexpr std::uint32_t copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  constexpr std::uint32_t computes = copies | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  return answer_with({{type, nullptr, copies, 1, 1}, {type, nullptr, computes, widest_pattern, 1}}, count, groups);
}

}  // namespace

State& state() {
  static State& only = *new State;
  return only;
}

bool is_set(std::string_view setting) {
  const char* settings = std::getenv("SHEAF_TEST_DRIVER");
  const std::string list = "," + std::string(settings != nullptr ? settings : "") + ",";
  return list.find("," + std::string(setting) + ",") != std::string::npos;
}

void fail(const std::string& rule) {
  std::fprintf(stderr, "test driver: %s\n", rule.c_str());
  std::abort();
}

std::uint32_t* find_extension(const void* next, std::uint32_t type) {
  struct Extension {
    std::uint32_t type;
    Extension* next;
    std::uint32_t first_member;
  };
  for (auto* each = static_cast<Extension*>(const_cast<void*>(next)); each != nullptr; each = each->next) {
    if (each->type == type) return &each->first_member;
  }
  return nullptr;
}

// The counter wraps a moment after it is first read.
std::uint64_t read_ticks() {
  using Ticks = std::chrono::duration<std::uint64_t, std::ratio<1, ticks_per_second>>;
  static const auto origin = std::chrono::steady_clock::now();
  const std::uint64_t ticks = std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now() - origin).count();
  return (ticks - 16) & ((std::uint64_t{1} << tick_bits) - 1);
}

std::uint64_t allocation_limit() { return is_set("small_blocks") ? 1 << 20 : (std::uint64_t{4} << 30) - (8 << 10); }

void fill_table(ze_global_dditable_t& table) { table.pfnInit = start; }

void fill_table(ze_driver_dditable_t& table) {
  table.pfnGet = [](std::uint32_t* count, ze_driver_handle_t* handles) {
    std::vector<ze_driver_handle_t> all{&drivers[0]};
    if (is_set("two_drivers")) all.push_back(&drivers[1]);
    return answer_with(all, count, handles);
  };
  table.pfnGetApiVersion = [](ze_driver_handle_t, ze_api_version_t* version) {
    const std::uint32_t own = is_set("old_driver") ? ZE_MAKE_VERSION(1, 3) : ZE_MAKE_VERSION(1, 15);
    std::memcpy(version, &own, sizeof own);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](ze_driver_handle_t, ze_driver_properties_t* properties) {
    properties->driverVersion = 0x01030000 + 42;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetExtensionProperties = [](ze_driver_handle_t, std::uint32_t* count,
                                       ze_driver_extension_properties_t* names) {
    constexpr std::uint32_t first = ZE_MAKE_VERSION(1, 0);
    return answer_with({{"ZE_experimental_event_pool_counter_based", first},
                        {ZE_MODULE_PROGRAM_EXP_NAME, first},
                        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, first}},
                       count, names);
  };
}

void fill_table(ze_device_dditable_t& table) {
  table.pfnGet = [](ze_driver_handle_t driver, std::uint32_t* count, ze_device_handle_t* handles) {
    return answer_with({&driver->device}, count, handles);
  };
  table.pfnGetProperties = describe_device;
  table.pfnGetComputeProperties = describe_launches;
  table.pfnGetModuleProperties = describe_code;
  table.pfnGetCommandQueueGroupProperties = list_queue_groups;
  table.pfnGetMemoryProperties = [](ze_device_handle_t, std::uint32_t* count, ze_device_memory_properties_t* memories) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
    ze_device_memory_properties_t memory{};
    memory.totalSize = std::uint64_t{8} << 30;
    return answer_with({memory}, count, memories);
  };
  table.pfnGetMemoryAccessProperties = [](ze_device_handle_t, ze_device_memory_access_properties_t* access) {
    access->hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    access->deviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    access->sharedSingleDeviceAllocCapabilities = access->deviceAllocCapabilities;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetCacheProperties = [](ze_device_handle_t, std::uint32_t* count, ze_device_cache_properties_t* caches) {
    return answer_with({}, count, caches);
  };
  table.pfnGetGlobalTimestamps = [](ze_device_handle_t, std::uint64_t* host_ns, std::uint64_t* ticks) {
    *host_ns = 0;  // The host's clock may be any.
    *ticks = read_ticks();
    return ZE_RESULT_SUCCESS;
  };
}

}  // namespace test_driver

void test_driver_lose_devices() { test_driver::state().is_lost = true; }
int test_driver_count_builds() { return test_driver::state().builds; }
