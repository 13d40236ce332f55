// The part of OpenCL that Sheaf uses. It is loaded at run time, so that no loader is needed to run.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "support/error.hpp"

namespace sheaf::detail::opencl {

// Our name, and the symbol.
#define SHEAF_CL_ENTRY_POINTS(X)                            \
  X(platforms, clGetPlatformIDs)                            \
  X(platform_info, clGetPlatformInfo)                       \
  X(extension, clGetExtensionFunctionAddressForPlatform)    \
  X(devices, clGetDeviceIDs)                                \
  X(device_info, clGetDeviceInfo)                           \
  X(context_create, clCreateContext)                        \
  X(context_retain, clRetainContext)                        \
  X(context_release, clReleaseContext)                      \
  X(queue_create, clCreateCommandQueueWithProperties)       \
  X(queue_release, clReleaseCommandQueue)                   \
  X(flush, clFlush)                                         \
  X(finish, clFinish)                                       \
  X(marker, clEnqueueMarkerWithWaitList)                    \
  X(launch, clEnqueueNDRangeKernel)                         \
  X(event_wait, clWaitForEvents)                            \
  X(event_info, clGetEventInfo)                             \
  X(event_time, clGetEventProfilingInfo)                    \
  X(event_release, clReleaseEvent)                          \
  X(program_from_spirv, clCreateProgramWithIL)              \
  X(program_from_binary, clCreateProgramWithBinary)         \
  X(program_specialize, clSetProgramSpecializationConstant) \
  X(program_build, clBuildProgram)                          \
  X(program_compile, clCompileProgram)                      \
  X(program_link, clLinkProgram)                            \
  X(program_info, clGetProgramInfo)                         \
  X(program_build_info, clGetProgramBuildInfo)              \
  X(program_release, clReleaseProgram)                      \
  X(kernel_create, clCreateKernel)                          \
  X(kernel_info, clGetKernelWorkGroupInfo)                  \
  X(kernel_set_info, clSetKernelExecInfo)                   \
  X(kernel_set_argument, clSetKernelArg)                    \
  X(kernel_release, clReleaseKernel)

// Those of cl_intel_unified_shared_memory, which each platform has its own of.
#define SHEAF_CL_MEMORY_ENTRY_POINTS(X)     \
  X(allocate_host, clHostMemAllocINTEL)     \
  X(allocate_device, clDeviceMemAllocINTEL) \
  X(allocate_shared, clSharedMemAllocINTEL) \
  X(free, clMemFreeINTEL)                   \
  X(copy, clEnqueueMemcpyINTEL)             \
  X(fill, clEnqueueMemFillINTEL)

#define SHEAF_DECLARE(name, symbol) decltype(&::symbol) name = nullptr;
struct Driver {
  SHEAF_CL_ENTRY_POINTS(SHEAF_DECLARE)
};
struct MemoryDriver {
  SHEAF_CL_MEMORY_ENTRY_POINTS(SHEAF_DECLARE)
};
#undef SHEAF_DECLARE

// One device, and what its streams and kernels need.
struct Target {
  cl_device_id device;
  cl_context context;  // Shared by a platform's devices.
  MemoryDriver memory;
  const char* build_options;
};

// Filled in by `load_driver`, before any device exists.
extern Driver driver;

template <auto Entry>
struct Release {
  void operator()(auto* handle) const { (driver.*Entry)(handle); }
};

// One reference to an object of the driver's.
template <class Handle, auto Entry>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Entry>>;

// These throw an `Error` that says what is missing.
void load_driver();
MemoryDriver load_memory_driver(cl_platform_id platform);

[[noreturn]] void raise(cl_int result, const char* action);

// `action` completes "OpenCL could not ...".
inline void check(cl_int result, const char* action) {
  if (result != CL_SUCCESS) raise(result, action);
}

// The answer to a query, or zero if the driver has none. `subject` is the handles and the `cl_uint`.
template <class Value, class Query, class... Subject>
Value ask(Query query, Subject... subject) noexcept {
  Value value{};
  return query(subject..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Query, class... Subject>
std::string ask_text(Query query, Subject... subject) {
  std::size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (query(subject..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

}  // namespace sheaf::detail::opencl
