// The driver's spellings, in terms of the runtime's.
#include <array>

#include "faces/hip/actions.hpp"
#include "faces/hip/device.hpp"

namespace sheaf::detail::hip {
namespace {

// A context's handle is this plus its device's ordinal.
constexpr std::uint64_t first_context = 0xc0'0000'0000;

// The devices that were current before each push. Nothing destroys it, so it works in late destructors. It is
// small because a library that is loaded late shares little thread-local room with the others.
struct ContextStack {
  std::array<std::uint8_t, 64> below{};
  std::size_t depth = 0;
};
constinit thread_local ContextStack context_stack;

hipCtx_t context_of(const HipDevice& device) { return reinterpret_cast<hipCtx_t>(first_context + device.ordinal); }

int ordinal_of(hipCtx_t context) {
  const std::uint64_t ordinal = number_of(context) - first_context;
  require(ordinal < static_cast<std::uint64_t>(HipDevice::count()), hipErrorInvalidContext);
  return static_cast<int>(ordinal);
}

hipError_t push_device(int ordinal) {
  require(context_stack.depth < context_stack.below.size(), hipErrorOutOfMemory);
  context_stack.below[context_stack.depth] = HipDevice::current().ordinal;
  ++context_stack.depth;
  return hipSetDevice(ordinal);
}

// Makes a call with the context's device current. No context stands for the current device.
template <class Call>
hipError_t in_context(hipCtx_t context, Call call) {
  const int before = HipDevice::current().ordinal;
  std::ignore = hipSetDevice(context != nullptr ? ordinal_of(context) : before);
  const hipError_t result = call();
  std::ignore = hipSetDevice(before);
  return result;
}

void* address_by_type(hipMemoryType type, const void* host, hipDeviceptr_t device) {
  require(type == hipMemoryTypeHost || type == hipMemoryTypeDevice || type == hipMemoryTypeUnified);
  return type == hipMemoryTypeHost ? const_cast<void*>(host) : device;
}

Copy from_driver(const HIP_MEMCPY3D& copy) {
  const bool is_unified = copy.srcMemoryType == hipMemoryTypeUnified || copy.dstMemoryType == hipMemoryTypeUnified;
  const int direction = 2 * (copy.srcMemoryType == hipMemoryTypeDevice) + (copy.dstMemoryType == hipMemoryTypeDevice);
  return {nullptr,
          {copy.srcXInBytes, copy.srcY, copy.srcZ},
          {address_by_type(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch, copy.WidthInBytes,
           copy.srcHeight},
          nullptr,
          {copy.dstXInBytes, copy.dstY, copy.dstZ},
          {address_by_type(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch, copy.WidthInBytes,
           copy.dstHeight},
          {copy.WidthInBytes, copy.Height, copy.Depth},
          is_unified ? hipMemcpyDefault : static_cast<hipMemcpyKind>(direction)};
}

HIP_MEMCPY3D to_driver(const Copy& copy) {
  const auto type = [&](hipMemcpyKind other_with_host) {
    if (copy.kind == hipMemcpyDefault) return hipMemoryTypeUnified;
    return copy.kind == hipMemcpyHostToHost || copy.kind == other_with_host ? hipMemoryTypeHost : hipMemoryTypeDevice;
  };
  const hipMemoryType from = type(hipMemcpyHostToDevice), to = type(hipMemcpyDeviceToHost);
  const auto on_host = [](hipMemoryType side, void* address) { return side == hipMemoryTypeHost ? address : nullptr; };
  const auto on_device = [](hipMemoryType side, void* address) {
    return side != hipMemoryTypeHost ? address : nullptr;
  };
  // clang-format off
  return {copy.srcPos.x, copy.srcPos.y, copy.srcPos.z, 0, from, on_host(from, copy.srcPtr.ptr),
          on_device(from, copy.srcPtr.ptr), nullptr, copy.srcPtr.pitch, copy.srcPtr.ysize,
          copy.dstPos.x, copy.dstPos.y, copy.dstPos.z, 0, to, on_host(to, copy.dstPtr.ptr),
          on_device(to, copy.dstPtr.ptr), nullptr, copy.dstPtr.pitch, copy.dstPtr.ysize,
          copy.extent.width, copy.extent.height, copy.extent.depth};
  // clang-format on
}

template <class Call>
hipError_t with_runtime_copy(const HIP_MEMCPY3D* copy, Call call) {
  return api([&] {
    const Copy translated = from_driver(at(copy));
    return call(&translated);
  });
}

}  // namespace
}  // namespace sheaf::detail::hip

using namespace sheaf::detail::hip;

hipError_t hipCtxCreate(hipCtx_t* context, unsigned /*flags*/, hipDevice_t device) {
  return api([&] {
    at(context) = context_of(HipDevice::numbered(device));
    return push_device(device);
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api([&] {
    const bool is_current = ordinal_of(context) == HipDevice::current().ordinal;
    return is_current && context_stack.depth != 0 ? hipCtxPopCurrent(nullptr) : hipSuccess;
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api([&] { return push_device(ordinal_of(context)); });
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return api([&] {
    require(context_stack.depth != 0, hipErrorInvalidContext);
    if (context != nullptr) *context = context_of(HipDevice::current());
    return hipSetDevice(context_stack.below[--context_stack.depth]);
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api([&] {
    if (context != nullptr) return hipSetDevice(ordinal_of(context));
    return context_stack.depth != 0 ? hipCtxPopCurrent(nullptr) : hipSuccess;
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api([&] { at(context) = context_of(HipDevice::current()); });
}

hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }

hipError_t hipCtxSynchronize() { return hipDeviceSynchronize(); }

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* copy) { return with_runtime_copy(copy, hipMemcpy3D); }

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  return with_runtime_copy(copy, [&](const Copy* translated) { return hipMemcpy3DAsync(translated, stream); });
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                    const HIP_MEMCPY3D* copy, hipCtx_t context) {
  return with_runtime_copy(copy, [&](const Copy* translated) {
    return in_context(context, [&] { return hipGraphAddMemcpyNode(node, graph, after, count, translated); });
  });
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* copy) {
  return api([&] {
    Copy held{};
    const hipError_t result = hipGraphMemcpyNodeGetParams(node, &held);
    if (result == hipSuccess) at(copy) = to_driver(held);
    return result;
  });
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* copy) {
  return with_runtime_copy(copy, [&](const Copy* translated) { return hipGraphMemcpyNodeSetParams(node, translated); });
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                    const HIP_MEMSET_NODE_PARAMS* parameters, hipCtx_t context) {
  return api([&] {
    return in_context(context, [&] { return hipGraphAddMemsetNode(node, graph, after, count, parameters); });
  });
}
