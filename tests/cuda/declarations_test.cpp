// Our declarations of NVIDIA's driver agree with its own header, which Debian's main archive does not have.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>

#include "backends/cuda/driver.hpp"

#if __has_include(<cuda.h>)
// With this, the header declares each version of a function under its symbol's name.
#define __CUDA_API_VERSION_INTERNAL  // NOLINT(bugprone-reserved-identifier)
#include <cuda.h>
#endif

namespace sheaf::detail::cuda {
namespace {

#if CUDA_VERSION >= 12050
template <class Ours, class Theirs>
bool same(Ours ours, Theirs theirs) {
  return static_cast<long>(ours) == static_cast<long>(theirs);
}

// The sizes of a function's result and parameters.
template <class Returned, class... Parameters>
constexpr auto sizes_of(Returned (* /*function*/)(Parameters...)) {
  return std::array{sizeof(Returned), sizeof(Parameters)...};  // NOLINT(bugprone-sizeof-expression)
}

TEST(CudaDeclarations, FunctionsTakeWhatWePass) {
#define SHEAF_COMPARE(name, symbol, ...) \
  EXPECT_EQ(sizes_of(Driver().name), sizes_of(static_cast<decltype(&::symbol)>(nullptr))) << #symbol;
  SHEAF_CUDA_ENTRY_POINTS(SHEAF_COMPARE)
  SHEAF_CUDA_GREEN_ENTRY_POINTS(SHEAF_COMPARE)
}

TEST(CudaDeclarations, StructuresHaveTheSameLayout) {
  using Side = RowCopy::Side;
  EXPECT_EQ(sizeof(RowCopy), sizeof(CUDA_MEMCPY2D));
  EXPECT_EQ(offsetof(Side, memory_type), offsetof(CUDA_MEMCPY2D, srcMemoryType));
  EXPECT_EQ(offsetof(Side, address), offsetof(CUDA_MEMCPY2D, srcDevice));
  EXPECT_EQ(offsetof(Side, pitch), offsetof(CUDA_MEMCPY2D, srcPitch));
  EXPECT_EQ(offsetof(RowCopy, destination), offsetof(CUDA_MEMCPY2D, dstXInBytes));
  EXPECT_EQ(offsetof(RowCopy, row_bytes), offsetof(CUDA_MEMCPY2D, WidthInBytes));
  EXPECT_EQ(sizeof(VolumeCopy), sizeof(CUDA_MEMCPY3D));
  EXPECT_EQ(offsetof(VolumeCopy::Side, memory_type), offsetof(CUDA_MEMCPY3D, srcMemoryType));
  EXPECT_EQ(offsetof(VolumeCopy::Side, address), offsetof(CUDA_MEMCPY3D, srcDevice));
  EXPECT_EQ(offsetof(VolumeCopy, destination), offsetof(CUDA_MEMCPY3D, dstXInBytes));
  EXPECT_EQ(offsetof(VolumeCopy, planes), offsetof(CUDA_MEMCPY3D, Depth));
  EXPECT_EQ(sizeof(BlockProperties), sizeof(CUmemAllocationProp));
  EXPECT_EQ(offsetof(BlockProperties, location), offsetof(CUmemAllocationProp, location));
  EXPECT_EQ(sizeof(MemoryAccess), sizeof(CUmemAccessDesc));
  EXPECT_EQ(sizeof(KernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
  EXPECT_EQ(offsetof(KernelNode, block), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, blockDimX));
  EXPECT_EQ(offsetof(KernelNode, shared_bytes), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, sharedMemBytes));
  EXPECT_EQ(offsetof(KernelNode, parameters), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, kernelParams));
  EXPECT_EQ(sizeof(Resource), sizeof(CUdevResource));
  EXPECT_EQ(offsetof(Resource, multiprocessors), offsetof(CUdevResource, sm.smCount));
}

TEST(CudaDeclarations, ConstantsHaveTheSameValues) {
  EXPECT_TRUE(same(DeviceAttribute::max_block_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  EXPECT_TRUE(same(DeviceAttribute::has_virtual_memory, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED));
  EXPECT_TRUE(same(DeviceAttribute::cooperative_launch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH));
  EXPECT_TRUE(same(peer_atomics, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED));
  EXPECT_TRUE(same(DeviceAttribute::max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  EXPECT_TRUE(same(DeviceAttribute::max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  EXPECT_TRUE(same(DeviceAttribute::clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
  EXPECT_TRUE(same(DeviceAttribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  EXPECT_TRUE(same(DeviceAttribute::corrects_errors, CU_DEVICE_ATTRIBUTE_ECC_ENABLED));
  EXPECT_TRUE(same(DeviceAttribute::pci_bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
  EXPECT_TRUE(same(DeviceAttribute::pci_device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  EXPECT_TRUE(same(DeviceAttribute::memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE));
  EXPECT_TRUE(same(DeviceAttribute::memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH));
  EXPECT_TRUE(same(DeviceAttribute::l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
  EXPECT_TRUE(same(DeviceAttribute::unit_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
  EXPECT_TRUE(same(DeviceAttribute::copy_engines, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT));
  EXPECT_TRUE(same(DeviceAttribute::pci_domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID));
  EXPECT_TRUE(same(DeviceAttribute::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  EXPECT_TRUE(same(DeviceAttribute::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  EXPECT_TRUE(same(DeviceAttribute::has_priorities, CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED));
  EXPECT_TRUE(same(DeviceAttribute::unit_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR));
  EXPECT_TRUE(same(DeviceAttribute::unit_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR));
  EXPECT_TRUE(same(DeviceAttribute::managed_memory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY));
  EXPECT_TRUE(same(DeviceAttribute::concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS));
  EXPECT_TRUE(same(DeviceAttribute::max_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  EXPECT_TRUE(same(DeviceAttribute::unit_blocks, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
  EXPECT_TRUE(same(FunctionAttribute::max_block_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  EXPECT_TRUE(same(FunctionAttribute::static_shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  EXPECT_TRUE(same(FunctionAttribute::local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  EXPECT_TRUE(same(FunctionAttribute::registers, CU_FUNC_ATTRIBUTE_NUM_REGS));
  EXPECT_TRUE(same(FunctionAttribute::max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  EXPECT_TRUE(same(PointerAttribute::memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE));
  EXPECT_TRUE(same(PointerAttribute::is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED));
  EXPECT_TRUE(same(PointerAttribute::device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL));
  EXPECT_TRUE(same(MemoryType::host, CU_MEMORYTYPE_HOST));
  EXPECT_TRUE(same(MemoryType::device, CU_MEMORYTYPE_DEVICE));
  EXPECT_TRUE(same(ContextLimit::stack, CU_LIMIT_STACK_SIZE));
  EXPECT_TRUE(same(ContextLimit::print_buffer, CU_LIMIT_PRINTF_FIFO_SIZE));
  EXPECT_TRUE(same(ContextLimit::heap, CU_LIMIT_MALLOC_HEAP_SIZE));
  EXPECT_TRUE(same(JitOption::error_log, CU_JIT_ERROR_LOG_BUFFER));
  EXPECT_TRUE(same(JitOption::error_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));
  EXPECT_TRUE(same(success, CUDA_SUCCESS));
  EXPECT_TRUE(same(invalid_value, CUDA_ERROR_INVALID_VALUE));
  EXPECT_TRUE(same(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_TRUE(same(not_ready, CUDA_ERROR_NOT_READY));
  EXPECT_TRUE(same(stream_non_blocking, CU_STREAM_NON_BLOCKING));
  EXPECT_TRUE(same(event_untimed, CU_EVENT_DISABLE_TIMING));
  EXPECT_TRUE(same(host_portable_and_mapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  EXPECT_TRUE(same(attach_global, CU_MEM_ATTACH_GLOBAL));
  EXPECT_TRUE(same(input_ptx, CU_JIT_INPUT_PTX));
  EXPECT_TRUE(same(capture_relaxed, CU_STREAM_CAPTURE_MODE_RELAXED));
  EXPECT_TRUE(same(RowCopy::Side().memory_type, CU_MEMORYTYPE_UNIFIED));
  EXPECT_TRUE(same(stream_per_thread, reinterpret_cast<std::uintptr_t>(CU_STREAM_PER_THREAD)));
}
#else
TEST(CudaDeclarations, AgreeWithTheToolkit) { GTEST_SKIP() << "no CUDA toolkit from 12.5 on was found"; }
#endif

}  // namespace
}  // namespace sheaf::detail::cuda
