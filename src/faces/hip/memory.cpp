#include "faces/hip/memory.hpp"

#include "core/schedule/allocations.hpp"
#include "core/schedule/programs.hpp"
#include "faces/hip/registry.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

hipMemoryType type_of(MemoryKind kind) {
  if (kind == MemoryKind::device) return hipMemoryTypeDevice;
  return kind == MemoryKind::host ? hipMemoryTypeHost : hipMemoryTypeManaged;
}

// `allocate` makes the block, unless it is empty.
template <class Allocate>
void give_block(void** address, const HipDevice& device, std::size_t bytes, Allocate allocate) {
  at(address) = nullptr;
  require(!device.core.linger_if_closed(), hipErrorDeinitialized);
  if (bytes == 0) return;
  *address = allocate();
  require(*address != nullptr, hipErrorOutOfMemory);
}

hipError_t allocate_now(void** address, MemoryKind kind, std::size_t bytes, unsigned flags = 0) {
  return api([&] {
    require_safe_call();
    HipDevice& device = HipDevice::current();
    give_block(address, device, bytes,
               [&] { return allocate(device.context, device.core, {kind, bytes, 0, {made_by_hip, flags}}); });
  });
}

// The block is used again only after the work that has been submitted, so this need not wait. If that is all on one
// stream, it can be used again there at once.
void free_block(void* address, Queue* stream = nullptr) {
  if (const Ref<GraphMemory> of_graph = GraphMemory::at(address)) return require(of_graph->free());
  Context& context = HipDevice::current().context;
  if (stream != nullptr && !context.is_busy_except(stream->first_timeline()))
    return deallocate_in_order(*stream, address);
  deallocate(context, address);
}

hipError_t free_now(void* address, bool must_be_pinned) {
  return api([&] {
    HipDevice& current = HipDevice::current();
    if (address == nullptr) return;
    require_safe_call();
    const Location region = locate(address);
    if (region.base == address) {
      require(!must_be_pinned || region.type == hipMemoryTypeHost);
      (region.device != &current.core ? HipDevice::of(*region.device) : current).wait_before_freeing();
    }
    free_block(address);
  });
}

void unregister(const Region& region) {
  HipDevice::of(*region.device).wait_before_freeing();
  require(regions().take(region.base, Region::Origin::registered, nullptr).has_value(),
          hipErrorHostMemoryNotRegistered);
  if (backend::Pinning* pinning = region.device->native().pinning()) pinning->unpin(region.base);
}

// A pool's handle is its device's address.
HipDevice& device_of(hipMemPool_t pool) {
  for (int ordinal = 0; ordinal < HipDevice::count(); ++ordinal) {
    if (static_cast<void*>(pool) == &HipDevice::numbered(ordinal)) return HipDevice::numbered(ordinal);
  }
  refuse(hipErrorInvalidValue);
}

std::atomic<std::uint64_t>& threshold_of(hipMemPool_t pool, hipMemPoolAttr attribute) {
  require(attribute >= hipMemPoolReuseFollowEventDependencies && attribute <= hipMemPoolAttrUsedMemHigh);
  require(attribute == hipMemPoolAttrReleaseThreshold, hipErrorNotSupported);
  return device_of(pool).release_threshold;
}

const HipVariable& variable_at(const void* symbol) {
  const HipVariable* variable = symbol != nullptr ? find_variable(symbol) : nullptr;
  require(variable != nullptr, hipErrorInvalidSymbol);
  return *variable;
}

}  // namespace

Location locate(const void* address, std::size_t bytes) {
  require(address != nullptr);
  Location region;
  if (const std::optional<Region> found = regions().find(address)) {
    region = {type_of(found->kind), static_cast<char*>(found->base), found->size, found->device, found->tag.flags,
              found->shift};
  } else if (const HipVariable* variable = find_variable(address); variable != nullptr && variable->is_managed()) {
    region = {hipMemoryTypeManaged, static_cast<char*>(*variable->host_pointer), variable->size,
              &HipDevice::current().core};
  } else {
    return region;
  }
  require(bytes <= region.size - (number_of(address) - number_of(region.base)));
  return region;
}

std::span<char> symbol_bytes(const void* symbol) {
  const HipVariable& variable = variable_at(symbol);
  if (variable.is_managed()) return {static_cast<char*>(*variable.host_pointer), variable.size};
  HipDevice& device = HipDevice::current();
  Variables& variables = device.context.variables(device.core);
  const module_image* image = variables.has(variable.key) ? nullptr : image_beside(variable);
  void* address = address_of_variable(image, variable.key, variable.size, variables);
  return {static_cast<char*>(address), variable.size};
}

std::size_t product(std::size_t left, std::size_t right, hipError_t refusal) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(left, right, &result), refusal);
  return result;
}

void free_all_memory(HipDevice& device) {
  for (const Region& region : regions().all()) {
    if (region.device != &device.core || region.tag.maker != made_by_hip) continue;
    if (region.origin == Region::Origin::registered) unregister(region);
    if (region.origin == Region::Origin::allocation) deallocate(device.context, region.base);
  }
  device.core.memory().trim();
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipMalloc(void** address, size_t bytes) { return allocate_now(address, MemoryKind::device, bytes); }

hipError_t hipExtMallocWithFlags(void** address, size_t bytes, unsigned flags) {
  if (flags > hipMallocSignalMemory) return conclude(hipErrorInvalidValue);
  return allocate_now(address, flags == hipDeviceMallocDefault ? MemoryKind::device : MemoryKind::shared, bytes, flags);
}

hipError_t hipMallocManaged(void** address, size_t bytes, unsigned flags) {
  if (flags != hipMemAttachGlobal && flags != hipMemAttachHost) return conclude(hipErrorInvalidValue);
  return allocate_now(address, MemoryKind::shared, bytes, flags);
}

hipError_t hipMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  return api([&] {
    constexpr std::size_t unit = backend::base_alignment;
    at(pitch) = product(width / unit + (width % unit != 0 ? 1 : 0), unit, hipErrorOutOfMemory);
    return hipMalloc(address, product(*pitch, height, hipErrorOutOfMemory));
  });
}

hipError_t hipMalloc3D(hipPitchedPtr* pointer, hipExtent extent) {
  return api([&] {
    at(pointer) = {nullptr, 0, extent.width, extent.height};
    const std::size_t rows = product(extent.height, extent.depth, hipErrorOutOfMemory);
    return hipMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
  });
}

hipError_t hipFree(void* address) { return free_now(address, false); }

hipError_t hipHostMalloc(void** address, size_t bytes, unsigned flags) {
  constexpr unsigned both = hipHostMallocCoherent | hipHostMallocNonCoherent;
  constexpr unsigned known =
      hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined | hipHostMallocNumaUser | both;
  if ((flags & ~known) != 0 || (flags & both) == both) return conclude(hipErrorInvalidValue);
  return allocate_now(address, MemoryKind::host, bytes, flags);
}

hipError_t hipHostAlloc(void** address, size_t bytes, unsigned flags) { return hipHostMalloc(address, bytes, flags); }

hipError_t hipMallocHost(void** address, size_t bytes) { return hipHostMalloc(address, bytes, 0); }

hipError_t hipHostFree(void* address) { return free_now(address, true); }

hipError_t hipFreeHost(void* address) { return hipHostFree(address); }

hipError_t hipHostRegister(void* address, size_t bytes, unsigned flags) {
  return api([&] {
    require(bytes != 0 && bytes <= ~number_of(address) && flags < 2 * hipHostRegisterReadOnly);
    const std::optional<Region> known = regions().find(address, bytes);
    require(!known || known->origin != Region::Origin::registered, hipErrorHostMemoryAlreadyRegistered);
    require(!known && locate(address).type == hipMemoryTypeUnregistered);
    Device& device = HipDevice::current().core;
    backend::Pinning* pinning = device.native().pinning();
    void* on_device = device.capabilities().uses_host_memory ? address : nullptr;
    if (pinning != nullptr) on_device = pinning->pin(address, bytes);
    require(on_device != nullptr, hipErrorNotSupported);
    const auto shift = static_cast<std::ptrdiff_t>(number_of(on_device) - number_of(address));
    try {
      regions().add({address,
                     bytes,
                     MemoryKind::host,
                     Region::Origin::registered,
                     &device,
                     nullptr,
                     nullptr,
                     shift,
                     {made_by_hip, flags}});
    } catch (...) {
      if (pinning != nullptr) pinning->unpin(address);
      throw;
    }
  });
}

hipError_t hipHostUnregister(void* address) {
  return api([&] {
    require(address != nullptr);
    const std::optional<Region> known = regions().find(address);
    require(known && known->base == address && known->origin == Region::Origin::registered,
            hipErrorHostMemoryNotRegistered);
    unregister(*known);
  });
}

hipError_t hipHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api([&] {
    hipPointerAttribute_t attributes{};
    require(flags == 0 && hipPointerGetAttributes(&attributes, on_host) == hipSuccess);
    require(attributes.hostPointer != nullptr);
    at(on_device) = attributes.devicePointer;
  });
}

hipError_t hipHostGetFlags(unsigned* flags, void* address) {
  return api([&] {
    hipPointerAttribute_t attributes{};
    require(hipPointerGetAttributes(&attributes, address) == hipSuccess && attributes.type == hipMemoryTypeHost);
    at(flags) = attributes.allocationFlags;
  });
}

hipError_t hipMallocAsync(void** address, size_t bytes, hipStream_t stream) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    if (!named->is_capturing() || bytes == 0) {
      const AllocationRequest request{MemoryKind::device, bytes, 0, {made_by_hip}};
      return give_block(address, named->device(), bytes, [&] { return allocate_in_order(named->queue(), request); });
    }
    at(address) = nullptr;
    hipGraphNodeParams parameters = parameters_of(hipGraphNodeTypeMemAlloc);
    parameters.alloc.poolProps.allocType = hipMemAllocationTypePinned;
    parameters.alloc.poolProps.location = {hipMemLocationTypeDevice, named->device().ordinal};
    parameters.alloc.bytesize = bytes;
    const Ref<NodeWork> work = NodeWork::from(named->queue(), parameters);
    capture(*named, {*work, {}});
    *address = work->memory->address();
  });
}

hipError_t hipFreeAsync(void* address, hipStream_t stream) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    const bool is_capturing = named->is_capturing();
    if (address == nullptr) return;
    if (!is_capturing) return free_block(address, &named->queue());
    hipGraphNodeParams parameters = parameters_of(hipGraphNodeTypeMemFree);
    parameters.free = {address};
    capture(*named, {NodeWork::from(named->queue(), parameters), {}});
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return api([&] { at(pool) = reinterpret_cast<hipMemPool_t>(&HipDevice::numbered(device)); });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) { return hipDeviceGetDefaultMemPool(pool, device); }

hipError_t hipMallocFromPoolAsync(void** address, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return api([&] {
    require(&device_of(pool) == &Stream::named(stream)->device(), hipErrorNotSupported);
    return hipMallocAsync(address, bytes, stream);
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes_to_keep) {
  return api([&] {
    MemoryPool& memory = device_of(pool).core.memory();
    if (memory.cached_bytes() > bytes_to_keep) memory.trim();
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return api([&] {
    std::atomic<std::uint64_t>& threshold = threshold_of(pool, attribute);
    threshold = at(static_cast<std::uint64_t*>(value));
  });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return api([&] { at(static_cast<std::uint64_t*>(value)) = threshold_of(pool, attribute); });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api([&] {
    HipDevice& device = HipDevice::current();
    const std::size_t total = device.core.capabilities().memory_bytes;
    if (total_bytes != nullptr) *total_bytes = total;
    if (free_bytes == nullptr) return;
    const std::optional<std::uint64_t> unused = device.core.native().free_bytes();
    require(unused.has_value(), hipErrorNotSupported);
    *free_bytes = std::min(unused.value_or(0) + device.core.memory().cached_bytes(), total);
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address) {
  return api([&] {
    const Location region = locate(address);
    require(region.type != hipMemoryTypeUnregistered, hipErrorNotFound);
    if (base != nullptr) *base = region.base;
    if (bytes != nullptr) *bytes = region.size;
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  return api([&] {
    const Location region = locate(address);
    at(attributes) = {region.type, hipInvalidDeviceId, nullptr, nullptr, region.type == hipMemoryTypeManaged, 0};
    if (region.type == hipMemoryTypeUnregistered) return;
    auto* place = static_cast<char*>(const_cast<void*>(address));
    attributes->device = HipDevice::of(*region.device).ordinal;
    attributes->devicePointer = place + region.shift;
    attributes->hostPointer = region.type != hipMemoryTypeDevice ? place : nullptr;
    attributes->allocationFlags = region.flags;
  });
}

hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return api([&] { at(address) = symbol_bytes(symbol).data(); });
}

hipError_t hipGetSymbolSize(size_t* bytes, const void* symbol) {
  return api([&] { at(bytes) = variable_at(symbol).size; });
}
