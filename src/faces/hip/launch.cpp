// Launching kernels, and what they need of a device.
#include "faces/hip/launch.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/schedule/programs.hpp"
#include "faces/hip/registry.hpp"
#include "faces/hip/resources.hpp"
#include "faces/hip/stream.hpp"
#include "support/error.hpp"

namespace sheaf::detail::hip {
namespace {

const HipKernel& kernel_at(const void* stub) {
  const HipKernel* kernel = find_kernel(stub);
  require(kernel != nullptr, hipErrorInvalidDeviceFunction);
  return *kernel;
}

// A kernel on a device.
struct Loaded {
  explicit Loaded(const void* stub, HipDevice& owner = HipDevice::current())
      : device(owner),
        kernel(kernel_at(stub)),
        function(function_for(*kernel.record, device.context.variables(device.core))) {}

  int max_block_size() const { return static_cast<int>(std::min(kernel.max_block_size, function.max_group_size)); }

  int resident_blocks(int block_size, std::size_t shared_bytes) const {
    return block_size <= max_block_size() ? function.groups_per_unit(block_size, shared_bytes) : 0;
  }

  HipDevice& device;
  const HipKernel& kernel;
  const backend::Function& function;
};

void require_room_for_grid(const Launch& launch, HipDevice& device) {
  const backend::Capabilities& info = device.core.capabilities();
  if (!info.has_cooperative_launch) throw Error(Fault::unsupported, info.name + " has no cooperative launches");
  const auto block_size = static_cast<int>(launch.block.x * launch.block.y * launch.block.z);
  const std::uint64_t room = std::uint64_t{launch.cooperating_units} *
                             Loaded(launch.kernel, device).resident_blocks(block_size, launch.shared_bytes);
  const std::uint64_t plane = std::uint64_t{launch.grid.x} * launch.grid.y;
  require(plane <= room && plane * launch.grid.z <= room, hipErrorCooperativeLaunchTooLarge);
}

Launch launch_of(const hipLaunchParams& launch) {
  return {launch.func, launch.gridDim, launch.blockDim, launch.sharedMem, launch.args};
}

void require_cache_preference(hipFuncCache_t preference) {
  require(preference >= hipFuncCachePreferNone && preference <= hipFuncCachePreferEqual);
}

}  // namespace

void build(Submission& submission, const Launch& launch) {
  const HipKernel& kernel = kernel_at(launch.kernel);
  const auto [grid, block] = std::pair(launch.grid, launch.block);
  require(std::min({grid.x, grid.y, grid.z, block.x, block.y, block.z}) != 0, hipErrorInvalidConfiguration);
  require(std::uint64_t{block.x} * block.y * block.z <= kernel.max_block_size, hipErrorInvalidConfiguration);
  require(launch.arguments != nullptr || kernel.parameter_count == 0);
  if (launch.cooperating_units != 0) require_room_for_grid(launch, HipDevice::of(submission.queue().device()));

  kernel_record& record = *kernel.record;
  auto* closure = static_cast<char*>(submission.allocate_closure(record.closure_size, record.closure_alignment));
  void** argument = launch.arguments;
  for (const hip_parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    require(*argument != nullptr);
    std::memcpy(closure + parameter.offset, *argument++, parameter.size);
  }
  submission.reserve_local(launch.shared_bytes, 1);
  submission.set_launch(record, {.groups = {grid.x, grid.y, grid.z}, .local = {block.x, block.y, block.z}});
  backend::Operation& operation = submission.command().operation;
  operation.is_cooperative = launch.cooperating_units != 0 && operation.kind == backend::Operation::Kind::launch;
}

void launch_between(const Launch& launch, hipStream_t stream, hipEvent_t start, hipEvent_t stop) {
  for (hipEvent_t event : {start, stop}) {
    if (event != nullptr) open<HipEvent>(event);
  }
  if (start != nullptr) pass_on(hipEventRecord(start, stream));
  Stream::named(stream)->submit(launch);
  if (stop != nullptr) pass_on(hipEventRecord(stop, stream));
}

void launch_cooperative(Launch launch, hipStream_t stream) {
  const Ref<Stream> named = Stream::named(stream);
  const UnitSet* part = named->options().units;
  launch.cooperating_units =
      part != nullptr ? compute_units_in(*part) : named->device().core.capabilities().compute_units;
  named->submit(launch);
}

void require_device_list(const void* launches, std::int64_t count, unsigned flags) {
  require(launches != nullptr && count > 0 && count <= HipDevice::count());
  require((flags & ~(hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync)) == 0);
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                           hipStream_t stream) {
  return api([&] { Stream::named(stream)->submit(Launch{kernel, grid, block, shared_bytes, arguments}); });
}

hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int flags) {
  return api([&] {
    require((flags & ~hipExtAnyOrderLaunch) == 0);
    launch_between({kernel, grid, block, shared_bytes, arguments}, stream, start, stop);
  });
}

hipError_t hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared_bytes, hipStream_t stream) {
  return api([&] { launch_cooperative({kernel, grid, block, shared_bytes, arguments}, stream); });
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* launches, int count, unsigned flags) {
  return api([&] {
    require_device_list(launches, count, flags);
    if (count != 1) throw Error(Fault::unsupported, "a cooperative launch is on one device");
    launch_cooperative(launch_of(*launches), launches->stream);
  });
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* launches, int count, unsigned flags) {
  return api([&] {
    require_device_list(launches, count, flags);
    const std::span all(launches, count);
    const auto wait_for_all = [&] {
      for (const hipLaunchParams& launch : all) Stream::named(launch.stream)->synchronize();
    };
    if (count > 1 && (flags & hipCooperativeLaunchMultiDeviceNoPreSync) == 0) wait_for_all();
    for (const hipLaunchParams& launch : all) Stream::named(launch.stream)->submit(launch_of(launch));
    if (count > 1 && (flags & hipCooperativeLaunchMultiDeviceNoPostSync) == 0) wait_for_all();
  });
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel) {
  return api([&] {
    at(attributes) = {};
    const Loaded loaded(kernel);
    const backend::Resources details = loaded.function.resources();
    const backend::Capabilities& device = loaded.device.core.capabilities();
    attributes->binaryVersion = static_cast<int>(device.generation_major * 10 + device.generation_minor);
    attributes->localSizeBytes = details.private_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(loaded.function.max_local_bytes);
    attributes->maxThreadsPerBlock = loaded.max_block_size();
    attributes->numRegs = details.registers;
    attributes->preferredShmemCarveout = -1;
    attributes->sharedSizeBytes = loaded.kernel.static_shared_bytes;
  });
}

hipError_t hipFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value) {
  return api([&] {
    const Loaded loaded(kernel);
    if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) return require(value >= -1 && value <= 100);
    require(attribute == hipFuncAttributeMaxDynamicSharedMemorySize);
    require(static_cast<std::uint64_t>(value) <= loaded.function.max_local_bytes);
  });
}

hipError_t hipFuncSetCacheConfig(const void* kernel, hipFuncCache_t preference) {
  return api([&] {
    kernel_at(kernel);
    require_cache_preference(preference);
  });
}

hipError_t hipFuncSetSharedMemConfig(const void* kernel, hipSharedMemConfig preference) {
  return find_kernel(kernel) == nullptr ? conclude(hipErrorInvalidDeviceFunction)
                                        : hipDeviceSetSharedMemConfig(preference);
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference) {
  return api([&] {
    require_cache_preference(preference);
    HipDevice::current().cache_preference = preference;
  });
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* preference) {
  return api([&] { at(preference) = HipDevice::current().cache_preference; });
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* banks) {
  return api([&] { at(banks) = hipSharedMemBankSizeFourByte; });
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig preference) {
  return api(
      [&] { require(preference >= hipSharedMemBankSizeDefault && preference <= hipSharedMemBankSizeEightByte); });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block_size,
                                                        size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size, shared_bytes, 0);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int block_size,
                                                                 size_t shared_bytes, unsigned flags) {
  return api([&] {
    require(block_size > 0 && flags <= hipOccupancyDisableCachingOverride);
    at(blocks) = Loaded(kernel).resident_blocks(block_size, shared_bytes);
  });
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, const void* kernel, size_t shared_bytes,
                                             int block_size_limit) {
  return api([&] {
    constexpr int warp = 32;
    require(block_size_limit >= 0);
    const Loaded loaded(kernel);
    int best_blocks = 0;
    int best_size = 0;
    const int largest = std::min(loaded.max_block_size(), block_size_limit != 0 ? block_size_limit : INT32_MAX);
    for (int size = largest; size > 0; size = (size - 1) / warp * warp) {
      const int blocks = loaded.resident_blocks(size, shared_bytes);
      if (blocks * size > best_blocks * best_size) std::tie(best_blocks, best_size) = std::pair(blocks, size);
    }
    at(grid_size) = best_blocks * static_cast<int>(loaded.device.core.capabilities().compute_units);
    at(block_size) = best_size;
  });
}
