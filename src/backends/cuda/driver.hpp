// The part of NVIDIA's driver interface that Sheaf uses, declared here so that no toolkit is needed to build, and
// loaded at run time so that no driver is needed to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/error.hpp"

namespace sheaf::detail::cuda {

using Result = int;
using Address = std::uint64_t;
using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using LinkHandle = struct OpaqueLink*;
using GraphHandle = struct OpaqueGraph*;
using NodeHandle = struct OpaqueNode*;
using ExecutableHandle = struct OpaqueExecutable*;
using GreenHandle = struct OpaqueGreenContext*;
using FunctionHandle = struct OpaqueFunction*;

inline constexpr Result success = 0;
inline constexpr Result invalid_value = 1;
inline constexpr Result out_of_memory = 2;
inline constexpr Result not_ready = 600;

enum class DeviceAttribute {
  max_block_threads = 1,
  max_block_x = 2,  // y and z follow.
  max_grid_x = 5,   // y and z follow.
  clock_khz = 13,
  multiprocessors = 16,
  corrects_errors = 32,
  pci_bus = 33,
  pci_device = 34,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  unit_threads = 39,
  copy_engines = 40,
  pci_domain = 50,
  capability_major = 75,
  capability_minor = 76,
  has_priorities = 78,
  unit_shared_bytes = 81,
  unit_registers = 82,
  managed_memory = 83,
  concurrent_managed_access = 89,
  cooperative_launch = 95,
  max_shared_bytes = 97,
  has_virtual_memory = 102,
  unit_blocks = 106,
};
enum class FunctionAttribute {
  max_block_threads = 0,
  static_shared_bytes = 1,
  local_bytes = 3,
  registers = 4,
  max_dynamic_shared_bytes = 8,
};
enum class PointerAttribute { memory_type = 2, is_managed = 8, device_ordinal = 9 };
enum class MemoryType : unsigned { unknown, host, device };
enum class ContextLimit { stack, print_buffer, heap };
enum class JitOption { error_log = 5, error_log_bytes = 6 };

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_untimed = 2;
inline constexpr unsigned host_portable_and_mapped = 3;
inline constexpr unsigned attach_global = 1;
inline constexpr int peer_atomics = 3;
inline constexpr int input_ptx = 1;
inline constexpr int capture_relaxed = 2;
// As a stream, it stands for another one on each thread.
inline constexpr std::uintptr_t stream_per_thread = 2;

// A copy of rows between unified addresses.
struct RowCopy {
  struct Side {
    std::size_t x = 0;
    std::size_t y = 0;
    int memory_type = 4;  // Unified.
    const void* host = nullptr;
    Address address = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
  };
  Side source;
  Side destination;
  std::size_t row_bytes;
  std::size_t rows;
};

// The same in three dimensions, which is how a graph has any copy.
struct VolumeCopy {
  struct Side {
    std::size_t origin[3]{};
    std::size_t level = 0;
    MemoryType memory_type = MemoryType::device;
    const void* host = nullptr;
    Address address = 0;
    void* unused[2]{};
    std::size_t pitch = 0;
    std::size_t height = 0;
  };
  Side source;
  Side destination;
  std::size_t row_bytes;
  std::size_t rows = 1;
  std::size_t planes = 1;
};

// Where virtual memory is, and who may use it how.
struct MemoryLocation {
  int type = 1;  // A device.
  int device = 0;
};
struct BlockProperties {
  int type = 1;  // Pinned.
  int handle_types = 0;
  MemoryLocation location;
  void* unused[2]{};
};
struct MemoryAccess {
  MemoryLocation location;
  int rights;  // 1 to read, and 2 to write.
};

// A launch as a node of a graph.
struct KernelNode {
  FunctionHandle function = nullptr;
  unsigned grid[3] = {1, 1, 1};
  unsigned block[3] = {1, 1, 1};
  unsigned shared_bytes = 0;
  void** parameters = nullptr;
  void** extra = nullptr;

  bool operator==(const KernelNode&) const = default;
};

// Some of a device's multiprocessors.
struct alignas(8) Resource {
  int type = 0;
  unsigned char opaque[92]{};
  unsigned multiprocessors = 0;
  unsigned char rest[44]{};
};

// Our name, the symbol, and the parameters.
#define SHEAF_CUDA_ENTRY_POINTS(X)                                                                                     \
  X(init, cuInit, unsigned)                                                                                            \
  X(version, cuDriverGetVersion, int*)                                                                                 \
  X(error_name, cuGetErrorName, Result, const char**)                                                                  \
  X(error_text, cuGetErrorString, Result, const char**)                                                                \
  X(device_count, cuDeviceGetCount, int*)                                                                              \
  X(device_get, cuDeviceGet, int*, int)                                                                                \
  X(device_name, cuDeviceGetName, char*, int, int)                                                                     \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                                             \
  X(device_attribute, cuDeviceGetAttribute, int*, DeviceAttribute, int)                                                \
  X(context_retain, cuDevicePrimaryCtxRetain, ContextHandle*, int)                                                     \
  X(context_release, cuDevicePrimaryCtxRelease_v2, int)                                                                \
  X(context_get, cuCtxGetCurrent, ContextHandle*)                                                                      \
  X(context_set, cuCtxSetCurrent, ContextHandle)                                                                       \
  X(context_limit, cuCtxGetLimit, std::size_t*, ContextLimit)                                                          \
  X(context_set_limit, cuCtxSetLimit, ContextLimit, std::size_t)                                                       \
  X(pointer_attributes, cuPointerGetAttributes, unsigned, PointerAttribute*, void**, Address)                          \
  X(allocate_device, cuMemAlloc_v2, Address*, std::size_t)                                                             \
  X(allocate_managed, cuMemAllocManaged, Address*, std::size_t, unsigned)                                              \
  X(allocate_host, cuMemHostAlloc, void**, std::size_t, unsigned)                                                      \
  X(free_device, cuMemFree_v2, Address)                                                                                \
  X(free_host, cuMemFreeHost, void*)                                                                                   \
  X(copy, cuMemcpyAsync, Address, Address, std::size_t, StreamHandle)                                                  \
  X(copy_rows, cuMemcpy2DAsync_v2, const RowCopy*, StreamHandle)                                                       \
  X(set8, cuMemsetD8Async, Address, std::uint8_t, std::size_t, StreamHandle)                                           \
  X(set16, cuMemsetD16Async, Address, std::uint16_t, std::size_t, StreamHandle)                                        \
  X(set32, cuMemsetD32Async, Address, std::uint32_t, std::size_t, StreamHandle)                                        \
  X(prefetch, cuMemPrefetchAsync, Address, std::size_t, int, StreamHandle)                                             \
  X(stream_create, cuStreamCreate, StreamHandle*, unsigned)                                                            \
  X(stream_destroy, cuStreamDestroy_v2, StreamHandle)                                                                  \
  X(stream_context, cuStreamGetCtx, StreamHandle, ContextHandle*)                                                      \
  X(stream_query, cuStreamQuery, StreamHandle)                                                                         \
  X(stream_synchronize, cuStreamSynchronize, StreamHandle)                                                             \
  X(stream_wait, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                               \
  X(event_create, cuEventCreate, EventHandle*, unsigned)                                                               \
  X(event_destroy, cuEventDestroy_v2, EventHandle)                                                                     \
  X(event_record, cuEventRecord, EventHandle, StreamHandle)                                                            \
  X(event_query, cuEventQuery, EventHandle)                                                                            \
  X(event_synchronize, cuEventSynchronize, EventHandle)                                                                \
  X(event_elapsed, cuEventElapsedTime, float*, EventHandle, EventHandle)                                               \
  X(module_load, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, JitOption*, void**)                         \
  X(link_create, cuLinkCreate_v2, unsigned, JitOption*, void**, LinkHandle*)                                           \
  X(link_add, cuLinkAddData_v2, LinkHandle, int, const void*, std::size_t, const char*, unsigned, JitOption*, void**)  \
  X(link_complete, cuLinkComplete, LinkHandle, const void**, std::size_t*)                                             \
  X(link_destroy, cuLinkDestroy, LinkHandle)                                                                           \
  X(module_unload, cuModuleUnload, ModuleHandle)                                                                       \
  X(module_function, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                                  \
  X(module_variable, cuModuleGetGlobal_v2, Address*, std::size_t*, ModuleHandle, const char*)                          \
  X(function_attribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)                                   \
  X(function_set_attribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)                                \
  X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, FunctionHandle, int, std::size_t)                    \
  X(device_uuid, cuDeviceGetUuid_v2, char*, int)                                                                       \
  X(memory_info, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                                          \
  X(pin, cuMemHostRegister_v2, void*, std::size_t, unsigned)                                                           \
  X(pinned_address, cuMemHostGetDevicePointer_v2, Address*, void*, unsigned)                                           \
  X(unpin, cuMemHostUnregister, void*)                                                                                 \
  X(can_access_peer, cuDeviceCanAccessPeer, int*, int, int)                                                            \
  X(peer_attribute, cuDeviceGetP2PAttribute, int*, int, int, int)                                                      \
  X(enable_peer, cuCtxEnablePeerAccess, ContextHandle, unsigned)                                                       \
  X(disable_peer, cuCtxDisablePeerAccess, ContextHandle)                                                               \
  X(granularity, cuMemGetAllocationGranularity, std::size_t*, const BlockProperties*, int)                             \
  X(range_reserve, cuMemAddressReserve, Address*, std::size_t, std::size_t, Address, std::uint64_t)                    \
  X(range_free, cuMemAddressFree, Address, std::size_t)                                                                \
  X(block_create, cuMemCreate, std::uint64_t*, std::size_t, const BlockProperties*, std::uint64_t)                     \
  X(block_release, cuMemRelease, std::uint64_t)                                                                        \
  X(map, cuMemMap, Address, std::size_t, std::size_t, std::uint64_t, std::uint64_t)                                    \
  X(unmap, cuMemUnmap, Address, std::size_t)                                                                           \
  X(set_access, cuMemSetAccess, Address, std::size_t, const MemoryAccess*, std::size_t)                                \
  X(priority_range, cuCtxGetStreamPriorityRange, int*, int*)                                                           \
  X(stream_create_ranked, cuStreamCreateWithPriority, StreamHandle*, unsigned, int)                                    \
  X(capture_mode, cuThreadExchangeStreamCaptureMode, int*)                                                             \
  X(capture_status, cuStreamIsCapturing, StreamHandle, int*)                                                           \
  X(capture_begin, cuStreamBeginCapture_v2, StreamHandle, int)                                                         \
  X(capture_after, cuStreamUpdateCaptureDependencies, StreamHandle, NodeHandle*, std::size_t, unsigned)                \
  X(capture_info, cuStreamGetCaptureInfo_v2, StreamHandle, int*, void*, GraphHandle*, const NodeHandle**,              \
    std::size_t*)                                                                                                      \
  X(capture_end, cuStreamEndCapture, StreamHandle, GraphHandle*)                                                       \
  X(graph_create, cuGraphCreate, GraphHandle*, unsigned)                                                               \
  X(add_kernel_node, cuGraphAddKernelNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t,                   \
    const KernelNode*)                                                                                                 \
  X(add_record_node, cuGraphAddEventRecordNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, EventHandle) \
  X(set_kernel_node, cuGraphExecKernelNodeSetParams, ExecutableHandle, NodeHandle, const KernelNode*)                  \
  X(add_copy_node, cuGraphAddMemcpyNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, const VolumeCopy*,  \
    ContextHandle)                                                                                                     \
  X(set_copy_node, cuGraphExecMemcpyNodeSetParams, ExecutableHandle, NodeHandle, const VolumeCopy*, ContextHandle)     \
  X(enable_node, cuGraphNodeSetEnabled, ExecutableHandle, NodeHandle, unsigned)                                        \
  X(set_record_node, cuGraphExecEventRecordNodeSetEvent, ExecutableHandle, NodeHandle, EventHandle)                    \
  X(graph_destroy, cuGraphDestroy, GraphHandle)                                                                        \
  X(graph_instantiate, cuGraphInstantiateWithFlags, ExecutableHandle*, GraphHandle, unsigned long long)                \
  X(executable_launch, cuGraphLaunch, ExecutableHandle, StreamHandle)                                                  \
  X(executable_destroy, cuGraphExecDestroy, ExecutableHandle)                                                          \
  X(launch_together, cuLaunchCooperativeKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, StreamHandle, void**)                                                                          \
  X(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    StreamHandle, void**, void**)

// Null before CUDA 12.5. The last is the newest: where it is there, so are the rest.
#define SHEAF_CUDA_GREEN_ENTRY_POINTS(X)                                                                      \
  X(device_resource, cuDeviceGetDevResource, int, Resource*, int)                                             \
  X(split, cuDevSmResourceSplitByCount, Resource*, unsigned*, const Resource*, Resource*, unsigned, unsigned) \
  X(describe_resources, cuDevResourceGenerateDesc, void**, Resource*, unsigned)                               \
  X(green_create, cuGreenCtxCreate, GreenHandle*, void*, int, unsigned)                                       \
  X(green_destroy, cuGreenCtxDestroy, GreenHandle)                                                            \
  X(green_stream_create, cuGreenCtxStreamCreate, StreamHandle*, GreenHandle, unsigned, int)

struct Driver {
#define SHEAF_DECLARE(name, symbol, ...) Result (*name)(__VA_ARGS__) = nullptr;
  SHEAF_CUDA_ENTRY_POINTS(SHEAF_DECLARE)
  SHEAF_CUDA_GREEN_ENTRY_POINTS(SHEAF_DECLARE)
#undef SHEAF_DECLARE
};

// Filled in by `load_driver`, before any device exists.
extern Driver driver;

// Opens and initialises the driver, or throws an `Error` that says why it cannot be used.
void load_driver();

// As in "CUDA_ERROR_ILLEGAL_ADDRESS (an illegal memory access was encountered)".
std::string describe(Result result);

// Whether the result is a fault of some earlier kernel, which every later call in the context repeats.
bool is_kernel_fault(Result result);

// Whether the result only says that some stream is being captured, and nothing about the device or its work.
bool is_about_capture(Result result);

[[noreturn]] void raise(Result result, const char* action);

// `action` completes "CUDA could not ...".
inline void check(Result result, const char* action) {
  if (result != success) raise(result, action);
}

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace sheaf::detail::cuda
