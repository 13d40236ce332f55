// Makes the work of each kind of node from its parameters.
#include <algorithm>
#include <cstring>

#include "faces/hip/launch.hpp"
#include "faces/hip/memory.hpp"
#include "faces/hip/nodes.hpp"
#include "faces/hip/peers.hpp"
#include "faces/hip/pool.hpp"
#include "faces/hip/registry.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

template <class Action>
Ref<NodeWork> work_of(Queue& queue, const Action& action, const hipGraphNodeParams& parameters) {
  Submission submission(queue);
  build(submission, action);
  return make<NodeWork>(submission, parameters);
}

Ref<NodeWork> marker(Queue& queue, const hipGraphNodeParams& parameters) {
  Submission submission(queue);
  return make<NodeWork>(submission, parameters);
}

Ref<NodeWork> checked_copy(Queue& queue, const Copy& copy) {
  require(copy.srcPtr.ptr != nullptr || copy.srcArray != nullptr);
  require(copy.dstPtr.ptr != nullptr || copy.dstArray != nullptr);
  Ref<NodeWork> work = NodeWork::from(queue, copy);
  const backend::Operation& operation = work->command().operation;
  const auto [low, high] = std::minmax({number_of(operation.source), number_of(operation.destination)});
  require(high - low >= operation.bytes);
  return work;
}

Ref<NodeWork> allocation(Queue& queue, const hipGraphNodeParams& parameters) {
  const hipMemAllocNodeParams& wanted = parameters.alloc;
  HipDevice& device = device_for(wanted.poolProps.allocType, wanted.poolProps.location, wanted.poolProps.handleTypes);
  require(wanted.bytesize != 0);
  require(wanted.accessDescCount <= (wanted.accessDescs != nullptr ? static_cast<std::size_t>(HipDevice::count()) : 0));

  Ref<NodeWork> work = marker(queue, parameters);
  work->accesses.assign(wanted.accessDescs, wanted.accessDescs + wanted.accessDescCount);
  for (const hipMemAccessDesc& access : work->accesses) {
    HipDevice& user = device_at(access.location);
    if (&user != &device) keep_peer_access(user, device);
  }
  work->memory = make<GraphMemory>(device, wanted.bytesize);
  work->parameters.alloc.accessDescs = work->accesses.data();
  work->parameters.alloc.dptr = work->memory->address();
  return work;
}

}  // namespace

hipGraphNodeParams parameters_of(hipGraphNodeType type) { return {type, {}, {{}}, 0}; }

Ref<NodeWork> NodeWork::from(Queue& queue, const Launch& launch) {
  Ref<NodeWork> work = work_of(queue, launch, parameters_of(hipGraphNodeTypeKernel));
  const HipKernel& kernel = *find_kernel(launch.kernel);
  for (const hip_parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    work->arguments.push_back(static_cast<char*>(work->command().operation.closure) + parameter.offset);
  }
  work->parameters.kernel = {launch.block,
                             nullptr,
                             const_cast<void*>(launch.kernel),
                             launch.grid,
                             work->arguments.data(),
                             static_cast<unsigned>(launch.shared_bytes)};
  return work;
}

Ref<NodeWork> NodeWork::from(Queue& queue, const Copy& copy) {
  Ref<NodeWork> work = work_of(queue, copy, parameters_of(hipGraphNodeTypeMemcpy));
  const auto is_on_device = [](const void* address) {
    return address != nullptr && locate(address).type == hipMemoryTypeDevice;
  };
  work->parameters.memcpy = {0, {}, copy};
  const Copy in_memory = without_arrays(copy);
  work->reads_device = is_on_device(in_memory.srcPtr.ptr);
  work->writes_device = is_on_device(in_memory.dstPtr.ptr);
  work->arrays = {owner_of<Array>(in_memory.srcPtr.ptr), owner_of<Array>(in_memory.dstPtr.ptr)};
  return work;
}

Ref<NodeWork> NodeWork::from(Queue& queue, const Fill& fill) {
  Ref<NodeWork> work = work_of(queue, fill, parameters_of(hipGraphNodeTypeMemset));
  work->parameters.memset = {fill.to.ptr,   fill.element_size, fill.extent.height * fill.extent.depth,
                             fill.to.pitch, fill.value,        fill.extent.width};
  return work;
}

Ref<NodeWork> NodeWork::from(Queue& queue, const HostCall& call) {
  Ref<NodeWork> work = work_of(queue, call, parameters_of(hipGraphNodeTypeHost));
  work->parameters.host = {call.function, call.data};
  return work;
}

Ref<NodeWork> NodeWork::from(Queue& queue, const Prefetch& prefetch) {
  return work_of(queue, prefetch, parameters_of(hipGraphNodeTypeEmpty));
}

// As with ROCm's libraries it is a kernel's node, but it has no parameters to show.
Ref<NodeWork> NodeWork::from(Queue& queue, const LibraryCommand& command) {
  return work_of(queue, command, parameters_of(hipGraphNodeTypeKernel));
}

Ref<NodeWork> NodeWork::from(Queue& queue, const hipGraphNodeParams& parameters, bool is_cooperative) {
  switch (parameters.type) {
    case hipGraphNodeTypeKernel: {
      const hipKernelNodeParams& kernel = parameters.kernel;
      require(kernel.func != nullptr);
      require(kernel.extra == nullptr, hipErrorNotSupported);
      const std::uint32_t units = is_cooperative ? queue.device().capabilities().compute_units : 0;
      return from(queue, Launch{kernel_behind(kernel.func), kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes,
                                kernel.kernelParams, units});
    }
    case hipGraphNodeTypeMemcpy: return checked_copy(queue, parameters.memcpy.copyParams);
    case hipGraphNodeTypeMemset: {
      const hipMemsetParams& set = parameters.memset;
      require(set.dst != nullptr && set.width != 0 && set.height != 0);
      return from(
          queue,
          Fill{{set.dst, set.pitch, set.width, set.height}, {set.width, set.height, 1}, set.value, set.elementSize});
    }
    case hipGraphNodeTypeHost: return from(queue, HostCall{parameters.host.fn, parameters.host.userData});
    case hipGraphNodeTypeEmpty: return marker(queue, parameters);
    case hipGraphNodeTypeWaitEvent:
    case hipGraphNodeTypeEventRecord: {
      Ref<NodeWork> work = marker(queue, parameters);
      work->event = open<HipEvent>(parameters.eventWait.event, hipErrorInvalidValue);
      return work;
    }
    case hipGraphNodeTypeMemAlloc: return allocation(queue, parameters);
    case hipGraphNodeTypeMemFree: {
      Ref<NodeWork> work = marker(queue, parameters);
      work->memory = GraphMemory::at(parameters.free.dptr);
      require(static_cast<bool>(work->memory));
      return work;
    }
    case hipGraphNodeTypeExtSemaphoreSignal:
    case hipGraphNodeTypeExtSemaphoreWait: hip::refuse(hipErrorNotSupported);
    default: hip::refuse(hipErrorInvalidValue);
  }
}

void NodeWork::before_run(Command& copy) const {
  if (parameters.type == hipGraphNodeTypeWaitEvent) copy.depend_on(event->place().point);
  if (parameters.type == hipGraphNodeTypeEventRecord) event->prepare(copy);
}

void NodeWork::after_run(Point end, Profile* profile, ErrorSink& sink) const noexcept {
  if (parameters.type == hipGraphNodeTypeEventRecord)
    event->move_to({end, profile != nullptr ? *profile : Ref<Profile>(), sink});
  if (parameters.type == hipGraphNodeTypeMemAlloc) memory->allocate();
  if (parameters.type == hipGraphNodeTypeMemFree) memory->free();
}

std::string NodeWork::label(bool with_details) const {
  switch (parameters.type) {
    case hipGraphNodeTypeWaitEvent: return "wait for event";
    case hipGraphNodeTypeEventRecord: return "record event";
    case hipGraphNodeTypeMemAlloc: return "allocate";
    case hipGraphNodeTypeMemFree: return "free";
    case hipGraphNodeTypeMemset: return command().operation.pieces.empty() ? Work::label(with_details) : "fill of rows";
    default: return Work::label(with_details);
  }
}

void NodeWork::describe(Description& description) const {
  Work::describe(description);
  description.holds(event.get());
  description.holds(memory.get());
  for (const Ref<Array>& array : arrays) description.holds(array.get());
}

hipGraphNodeType type_of(const Graph::Content& content) {
  return content.work ? as_hip(*content.work).parameters.type : hipGraphNodeTypeGraph;
}

std::vector<Ref<NodeWork>> memory_nodes(const Graph& graph) {
  std::vector<Ref<NodeWork>> found;
  for (const Ref<Work>& hooked : graph.works_with_hooks()) {
    auto& work = static_cast<NodeWork&>(*hooked);
    if (work.memory) found.emplace_back(work);
  }
  return found;
}

void require_no_memory_nodes(const Graph& graph) { require(memory_nodes(graph).empty(), hipErrorNotSupported); }

Graph::Content replacement(const Graph::Content& old, const hipGraphNodeParams& parameters,
                           std::optional<bool> is_cooperative) {
  require(type_of(old) == parameters.type);
  if (old.child) {
    const Ref<Graph> child = open<Graph>(parameters.graph.graph);
    require_no_memory_nodes(*child);
    return {{}, child->clone(Kind::internal)};
  }
  const NodeWork& was = as_hip(*old.work);
  require(!was.memory, hipErrorNotSupported);
  HipDevice& device = HipDevice::of(was.device());
  Ref<Queue> queue = device.legacy_stream().queue();
  if (was.partition() != nullptr) queue = device.make_queue({was.partition()});
  Ref<NodeWork> work = NodeWork::from(*queue, parameters, is_cooperative.value_or(was.is_cooperative()));
  work->window = was.window;
  work->priority = was.priority;
  work->cooperative_value = was.cooperative_value;
  return {std::move(work), {}};
}

}  // namespace sheaf::detail::hip
