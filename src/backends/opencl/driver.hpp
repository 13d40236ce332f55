// The part of OpenCL that Sheaf uses, declared here so that no headers are needed to build, and loaded at run time so
// that no loader is needed to run. A constant has its name in the specification, without `CL_`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/error.hpp"

namespace sheaf::detail::opencl {

using Result = std::int32_t;
using PlatformHandle = struct OpaquePlatform*;
using DeviceHandle = struct OpaqueDevice*;
using ContextHandle = struct OpaqueContext*;
using QueueHandle = struct OpaqueQueue*;
using EventHandle = struct OpaqueEvent*;
using ProgramHandle = struct OpaqueProgram*;
using KernelHandle = struct OpaqueKernel*;
using Bits = std::uint64_t;

inline constexpr Result success = 0;  // Also the status of an event that has completed.
inline constexpr Result mem_object_allocation_failure = -4;
inline constexpr Result out_of_resources = -5;
inline constexpr Result out_of_host_memory = -6;
inline constexpr Result invalid_buffer_size = -61;

inline constexpr Bits device_type_gpu = 4;
inline constexpr Bits device_type_all = 0xFFFFFFFF;
inline constexpr Bits queue_properties = 0x1093;
inline constexpr Bits queue_profiling_enable = 2;

// What can be asked of, or told to, an object.
enum class Info : unsigned {
  platform_version = 0x0901,
  platform_name = 0x0902,
  device_type = 0x1000,
  device_vendor_id = 0x1001,
  device_max_compute_units = 0x1002,
  device_max_work_group_size = 0x1004,
  device_max_work_item_sizes = 0x1005,
  device_preferred_vector_width_float = 0x100A,
  device_max_clock_frequency = 0x100C,
  device_max_parameter_size = 0x1017,
  device_global_mem_cacheline_size = 0x101D,
  device_global_mem_cache_size = 0x101E,
  device_global_mem_size = 0x101F,
  device_local_mem_size = 0x1023,
  device_name = 0x102B,
  device_vendor = 0x102C,
  driver_version = 0x102D,
  device_version = 0x102F,
  device_extensions = 0x1030,
  device_il_version = 0x105B,
  device_single_device_shared_mem_capabilities_intel = 0x4192,
  program_binary_sizes = 0x1165,
  program_binaries = 0x1166,
  program_build_log = 0x1183,
  kernel_work_group_size = 0x11B0,
  kernel_local_mem_size = 0x11B2,
  kernel_exec_info_indirect_host_access_intel = 0x4200,
  kernel_exec_info_indirect_device_access_intel = 0x4201,
  kernel_exec_info_indirect_shared_access_intel = 0x4202,
  event_command_execution_status = 0x11D3,
  profiling_command_queued = 0x1280,
  profiling_command_start = 0x1282,
  profiling_command_end = 0x1283,
};

// The parameters that end every query, and those that end every command.
#define SHEAF_CL_QUERY Info, std::size_t, void*, std::size_t*
#define SHEAF_CL_EVENTS unsigned, const EventHandle*, EventHandle*

// Our name, the symbol, the result and the parameters.
// clang-format off
#define SHEAF_CL_ENTRY_POINTS(X)                                                                                       \
  X(platforms, clGetPlatformIDs, Result, unsigned, PlatformHandle*, unsigned*)                                         \
  X(platform_info, clGetPlatformInfo, Result, PlatformHandle, SHEAF_CL_QUERY)                                          \
  X(extension, clGetExtensionFunctionAddressForPlatform, void*, PlatformHandle, const char*)                           \
  X(devices, clGetDeviceIDs, Result, PlatformHandle, Bits, unsigned, DeviceHandle*, unsigned*)                         \
  X(device_info, clGetDeviceInfo, Result, DeviceHandle, SHEAF_CL_QUERY)                                                \
  X(context_create, clCreateContext, ContextHandle, const void*, unsigned, const DeviceHandle*, void*, void*, Result*) \
  X(context_retain, clRetainContext, Result, ContextHandle)                                                            \
  X(context_release, clReleaseContext, Result, ContextHandle)                                                          \
  X(queue_create, clCreateCommandQueueWithProperties, QueueHandle, ContextHandle, DeviceHandle, const Bits*, Result*)  \
  X(queue_release, clReleaseCommandQueue, Result, QueueHandle)                                                         \
  X(flush, clFlush, Result, QueueHandle)                                                                               \
  X(finish, clFinish, Result, QueueHandle)                                                                             \
  X(marker, clEnqueueMarkerWithWaitList, Result, QueueHandle, SHEAF_CL_EVENTS)                                         \
  X(launch, clEnqueueNDRangeKernel, Result, QueueHandle, KernelHandle, unsigned, const std::size_t*,                   \
    const std::size_t*, const std::size_t*, SHEAF_CL_EVENTS)                                                           \
  X(event_wait, clWaitForEvents, Result, unsigned, const EventHandle*)                                                 \
  X(event_info, clGetEventInfo, Result, EventHandle, SHEAF_CL_QUERY)                                                   \
  X(event_time, clGetEventProfilingInfo, Result, EventHandle, SHEAF_CL_QUERY)                                          \
  X(event_retain, clRetainEvent, Result, EventHandle)                                                                  \
  X(event_release, clReleaseEvent, Result, EventHandle)                                                                \
  X(program_from_spirv, clCreateProgramWithIL, ProgramHandle, ContextHandle, const void*, std::size_t, Result*)        \
  X(program_from_binary, clCreateProgramWithBinary, ProgramHandle, ContextHandle, unsigned, const DeviceHandle*,       \
    const std::size_t*, const char**, Result*, Result*)                                                                \
  X(program_specialize, clSetProgramSpecializationConstant, Result, ProgramHandle, unsigned, std::size_t, const void*) \
  X(program_build, clBuildProgram, Result, ProgramHandle, unsigned, const DeviceHandle*, const char*, void*, void*)    \
  X(program_compile, clCompileProgram, Result, ProgramHandle, unsigned, const DeviceHandle*, const char*, unsigned,    \
    const ProgramHandle*, const char**, void*, void*)                                                                  \
  X(program_link, clLinkProgram, ProgramHandle, ContextHandle, unsigned, const DeviceHandle*, const char*, unsigned,   \
    const ProgramHandle*, void*, void*, Result*)                                                                       \
  X(program_info, clGetProgramInfo, Result, ProgramHandle, SHEAF_CL_QUERY)                                             \
  X(program_build_info, clGetProgramBuildInfo, Result, ProgramHandle, DeviceHandle, SHEAF_CL_QUERY)                    \
  X(program_release, clReleaseProgram, Result, ProgramHandle)                                                          \
  X(kernel_create, clCreateKernel, KernelHandle, ProgramHandle, const char*, Result*)                                  \
  X(kernel_info, clGetKernelWorkGroupInfo, Result, KernelHandle, DeviceHandle, SHEAF_CL_QUERY)                         \
  X(kernel_set_info, clSetKernelExecInfo, Result, KernelHandle, Info, std::size_t, const void*)                        \
  X(kernel_set_argument, clSetKernelArg, Result, KernelHandle, unsigned, std::size_t, const void*)                     \
  X(kernel_release, clReleaseKernel, Result, KernelHandle)

// Those of cl_intel_unified_shared_memory, which each platform has its own of.
#define SHEAF_CL_MEMORY_ENTRY_POINTS(X)                                                                                \
  X(allocate_host, clHostMemAllocINTEL, void*, ContextHandle, const Bits*, std::size_t, unsigned, Result*)             \
  X(allocate_device, clDeviceMemAllocINTEL, void*, ContextHandle, DeviceHandle, const Bits*, std::size_t, unsigned,    \
    Result*)                                                                                                           \
  X(allocate_shared, clSharedMemAllocINTEL, void*, ContextHandle, DeviceHandle, const Bits*, std::size_t, unsigned,    \
    Result*)                                                                                                           \
  X(free, clMemFreeINTEL, Result, ContextHandle, void*)                                                                \
  X(copy, clEnqueueMemcpyINTEL, Result, QueueHandle, unsigned, void*, const void*, std::size_t, SHEAF_CL_EVENTS)       \
  X(fill, clEnqueueMemFillINTEL, Result, QueueHandle, void*, const void*, std::size_t, std::size_t, SHEAF_CL_EVENTS)
// clang-format on

#define SHEAF_DECLARE(name, symbol, Returned, ...) Returned (*name)(__VA_ARGS__) = nullptr;
struct Driver {
  SHEAF_CL_ENTRY_POINTS(SHEAF_DECLARE)
};
struct MemoryDriver {
  SHEAF_CL_MEMORY_ENTRY_POINTS(SHEAF_DECLARE)
};
#undef SHEAF_DECLARE

// Filled in by `load_driver`, before any device exists.
extern Driver driver;

// These throw an `Error` that says what is missing.
void load_driver();
MemoryDriver load_memory_driver(PlatformHandle platform);

[[noreturn]] void raise(Result result, const char* action);

// `action` completes "OpenCL could not ...".
inline void check(Result result, const char* action) {
  if (result != success) raise(result, action);
}

// The answer to a query, or zero if the driver has none. `subject` is the handles and the `Info`.
template <class Value, class Query, class... Subject>
Value ask(Query query, Subject... subject) noexcept {
  Value value{};
  return query(subject..., sizeof(Value), &value, nullptr) == success ? value : Value{};
}

template <class Query, class... Subject>
std::string ask_text(Query query, Subject... subject) {
  std::size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != success) return {};
  std::string text(size, '\0');
  if (query(subject..., size, text.data(), nullptr) != success) return {};
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

}  // namespace sheaf::detail::opencl
