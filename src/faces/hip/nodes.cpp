// Adding nodes, and reading and changing their parameters.
#include "faces/hip/nodes.hpp"

#include <algorithm>
#include <memory>

#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {

Graph::Nodes nodes_in(const Graph& graph, const hipGraphNode_t* nodes, std::size_t count) {
  require(nodes != nullptr || count == 0);
  Graph::Nodes numbers;
  // One at a time, so that a count that is too high is refused before much is read.
  for (std::size_t index = 0; index < count; ++index) {
    require(index < graph.size() && open<Node>(nodes[index])->graph == graph.handle.value());
    numbers.push_back(number_of(nodes[index]));
  }
  return numbers;
}

NodeInGraph::NodeInGraph(hipGraphNode_t handle)
    : graph(Handle<Graph>::find(open<Node>(handle)->graph)), node(number_of(handle)) {
  require(static_cast<bool>(graph));
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

namespace {

hipGraphNodeParams add_node(SHEAF_HIP_NEW_NODE, const hipGraphNodeParams& parameters) {
  require(node != nullptr);
  const Ref<Graph> owner = open<Graph>(graph);
  const Graph::Nodes earlier = nodes_in(*owner, after, count);
  if (parameters.type == hipGraphNodeTypeGraph) {
    *node = as_node(owner->add(replacement({{}, owner}, parameters), earlier));
    return parameters;
  }
  const Ref<NodeWork> work = NodeWork::from(HipDevice::current().legacy_stream().queue(), parameters);
  if (work->memory) {
    require(owner->kind() != Kind::internal, hipErrorNotSupported);
    const auto frees_it = [&](const Ref<NodeWork>& other) {
      return other->parameters.type == hipGraphNodeTypeMemFree && other->memory.get() == work->memory.get();
    };
    require(parameters.type != hipGraphNodeTypeMemFree || std::ranges::none_of(memory_nodes(*owner), frees_it));
  }
  *node = as_node(owner->add({*work, {}}, earlier));
  return work->parameters;
}

void set_node(hipGraphNode_t node, const hipGraphNodeParams& parameters) {
  const NodeInGraph placed(node);
  placed.graph->replace(placed.node, replacement(placed.content(), parameters));
}

// Sets a member of the parameters' union.
template <class Member, class Value>
hipGraphNodeParams with(hipGraphNodeType type, Member hipGraphNodeParams::* member, const Value& value) {
  hipGraphNodeParams parameters = parameters_of(type);
  std::construct_at(&(parameters.*member), value);
  return parameters;
}

hipGraphNodeParams with_copy(const Copy& copy) {
  return with(hipGraphNodeTypeMemcpy, &hipGraphNodeParams::memcpy, hipMemcpyNodeParams{0, {}, copy});
}

hipGraphNodeParams with_event(hipGraphNodeType type, hipEvent_t event) {
  return with(type, &hipGraphNodeParams::eventWait, hipEventWaitNodeParams{event});
}

hipGraphNodeParams with_child(hipGraph_t child) {
  return with(hipGraphNodeTypeGraph, &hipGraphNodeParams::graph, hipChildGraphNodeParams{child});
}

// A copy of nothing can be added, but no node can be changed into one.
hipGraphNodeParams as_change(const hipGraphNodeParams& parameters) {
  require(parameters.type != hipGraphNodeTypeMemcpy || parameters.memcpy.copyParams.extent.width != 0);
  return parameters;
}

Ref<NodeWork> work_in(hipGraphNode_t node, hipGraphNodeType type) {
  const Graph::Content content = NodeInGraph(node).content();
  require(type_of(content) == type);
  return static_cast<NodeWork&>(*content.work);
}

template <class Change>
void change_attributes(hipGraphNode_t node, std::optional<bool> is_cooperative, Change change) {
  const NodeInGraph placed(node);
  Graph::Content content =
      replacement(placed.content(), work_in(node, hipGraphNodeTypeKernel)->parameters, is_cooperative);
  change(static_cast<NodeWork&>(*content.work));
  placed.graph->replace(placed.node, std::move(content));
}

void require_window(const hipAccessPolicyWindow& window) {
  // No device sets cache helper, so the largest window is empty.
  require(window.num_bytes == 0 && window.hitRatio >= 0 && window.hitRatio <= 1);
  require(window.hitProp >= hipAccessPropertyNormal && window.hitProp <= hipAccessPropertyPersisting);
  require(window.missProp == hipAccessPropertyNormal || window.missProp == hipAccessPropertyStreaming);
}

}  // namespace

// Defines the three functions that take these parameters. `described` makes hipGraphNodeParams of them.
#define SHEAF_NODE_KIND(add, set, set_in_executable, described, ...)                    \
  hipError_t add(SHEAF_HIP_NEW_NODE, __VA_ARGS__) {                                     \
    return api([&] { add_node(node, graph, after, count, described); });                \
  }                                                                                     \
  hipError_t set(hipGraphNode_t node, __VA_ARGS__) {                                    \
    return api([&] { set_node(node, as_change(described)); });                          \
  }                                                                                     \
  hipError_t set_in_executable(SHEAF_HIP_EXEC_NODE, __VA_ARGS__) {                      \
    return api([&] { replace_in_executable(executable, node, as_change(described)); }); \
  }

SHEAF_NODE_KIND(hipGraphAddKernelNode, hipGraphKernelNodeSetParams, hipGraphExecKernelNodeSetParams,
                with(hipGraphNodeTypeKernel, &hipGraphNodeParams::kernel, at(parameters)),
                const hipKernelNodeParams* parameters)
SHEAF_NODE_KIND(hipGraphAddMemcpyNode, hipGraphMemcpyNodeSetParams, hipGraphExecMemcpyNodeSetParams,
                with_copy(at(parameters)), const hipMemcpy3DParms* parameters)
SHEAF_NODE_KIND(hipGraphAddMemcpyNode1D, hipGraphMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParams1D,
                with_copy(linear_copy(to, from, bytes, kind)), void* to, const void* from, size_t bytes,
                hipMemcpyKind kind)
SHEAF_NODE_KIND(hipGraphAddMemcpyNodeToSymbol, hipGraphMemcpyNodeSetParamsToSymbol,
                hipGraphExecMemcpyNodeSetParamsToSymbol, with_copy(copy_to_symbol(symbol, from, bytes, offset, kind)),
                const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind)
SHEAF_NODE_KIND(hipGraphAddMemcpyNodeFromSymbol, hipGraphMemcpyNodeSetParamsFromSymbol,
                hipGraphExecMemcpyNodeSetParamsFromSymbol, with_copy(copy_from_symbol(to, symbol, bytes, offset, kind)),
                void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind)
SHEAF_NODE_KIND(hipGraphAddMemsetNode, hipGraphMemsetNodeSetParams, hipGraphExecMemsetNodeSetParams,
                with(hipGraphNodeTypeMemset, &hipGraphNodeParams::memset, at(parameters)),
                const hipMemsetParams* parameters)
SHEAF_NODE_KIND(hipGraphAddHostNode, hipGraphHostNodeSetParams, hipGraphExecHostNodeSetParams,
                with(hipGraphNodeTypeHost, &hipGraphNodeParams::host, at(parameters)),
                const hipHostNodeParams* parameters)
SHEAF_NODE_KIND(hipGraphAddEventRecordNode, hipGraphEventRecordNodeSetEvent, hipGraphExecEventRecordNodeSetEvent,
                with_event(hipGraphNodeTypeEventRecord, event), hipEvent_t event)
SHEAF_NODE_KIND(hipGraphAddEventWaitNode, hipGraphEventWaitNodeSetEvent, hipGraphExecEventWaitNodeSetEvent,
                with_event(hipGraphNodeTypeWaitEvent, event), hipEvent_t event)
#undef SHEAF_NODE_KIND

hipError_t hipGraphAddNode(SHEAF_HIP_NEW_NODE, hipGraphNodeParams* parameters) {
  return api([&] {
    const hipGraphNodeParams added = add_node(node, graph, after, count, at(parameters));
    if (added.type == hipGraphNodeTypeMemAlloc) parameters->alloc.dptr = added.alloc.dptr;
  });
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* parameters) {
  return api([&] { set_node(node, as_change(at(parameters))); });
}

hipError_t hipGraphExecNodeSetParams(SHEAF_HIP_EXEC_NODE, hipGraphNodeParams* parameters) {
  return api([&] { replace_in_executable(executable, node, as_change(at(parameters))); });
}

hipError_t hipGraphAddEmptyNode(SHEAF_HIP_NEW_NODE) {
  return api([&] { add_node(node, graph, after, count, parameters_of(hipGraphNodeTypeEmpty)); });
}

hipError_t hipGraphAddChildGraphNode(SHEAF_HIP_NEW_NODE, hipGraph_t child) {
  return api([&] { add_node(node, graph, after, count, with_child(child)); });
}

hipError_t hipGraphExecChildGraphNodeSetParams(SHEAF_HIP_EXEC_NODE, hipGraph_t child) {
  return api([&] { replace_in_executable(executable, node, with_child(child)); });
}

hipError_t hipGraphAddMemAllocNode(SHEAF_HIP_NEW_NODE, hipMemAllocNodeParams* parameters) {
  return api([&] {
    const hipGraphNodeParams wanted = with(hipGraphNodeTypeMemAlloc, &hipGraphNodeParams::alloc, at(parameters));
    parameters->dptr = add_node(node, graph, after, count, wanted).alloc.dptr;
  });
}

hipError_t hipGraphAddMemFreeNode(SHEAF_HIP_NEW_NODE, void* address) {
  return api([&] {
    add_node(node, graph, after, count,
             with(hipGraphNodeTypeMemFree, &hipGraphNodeParams::free, hipMemFreeNodeParams{address}));
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return api([&] { at(type) = type_of(NodeInGraph(node).content()); });
}

#define SHEAF_NODE_GETTER(name, Result, type, member)                                           \
  hipError_t name(hipGraphNode_t node, Result* result) {                                        \
    return api([&] { at(result) = work_in(node, hipGraphNodeType##type)->parameters.member; }); \
  }
SHEAF_NODE_GETTER(hipGraphKernelNodeGetParams, hipKernelNodeParams, Kernel, kernel)
SHEAF_NODE_GETTER(hipGraphMemcpyNodeGetParams, hipMemcpy3DParms, Memcpy, memcpy.copyParams)
SHEAF_NODE_GETTER(hipGraphMemsetNodeGetParams, hipMemsetParams, Memset, memset)
SHEAF_NODE_GETTER(hipGraphHostNodeGetParams, hipHostNodeParams, Host, host)
SHEAF_NODE_GETTER(hipGraphEventRecordNodeGetEvent, hipEvent_t, EventRecord, eventRecord.event)
SHEAF_NODE_GETTER(hipGraphEventWaitNodeGetEvent, hipEvent_t, WaitEvent, eventWait.event)
SHEAF_NODE_GETTER(hipGraphMemAllocNodeGetParams, hipMemAllocNodeParams, MemAlloc, alloc)
#undef SHEAF_NODE_GETTER

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* address) {
  return api([&] { at(static_cast<void**>(address)) = work_in(node, hipGraphNodeTypeMemFree)->parameters.free.dptr; });
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* child) {
  return api([&] { at(child) = handle_of(at(NodeInGraph(node).content().child.get())); });
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipKernelNodeAttrID id,
                                          const hipKernelNodeAttrValue* value) {
  return api([&] {
    const hipKernelNodeAttrValue given = at(value);
    if (id == hipKernelNodeAttributeCooperative) {
      return change_attributes(node, given.cooperative != 0,
                               [&](NodeWork& work) { work.cooperative_value = given.cooperative; });
    }
    change_attributes(node, {}, [&](NodeWork& work) {
      if (id == hipKernelNodeAttributeAccessPolicyWindow) return require_window(work.window = given.accessPolicyWindow);
      require(id == hipKernelNodeAttributePriority);
      work.priority = given.priority;
    });
  });
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipKernelNodeAttrID id, hipKernelNodeAttrValue* value) {
  return api([&] {
    const Ref<NodeWork> work = work_in(node, hipGraphNodeTypeKernel);
    switch (id) {
      case hipKernelNodeAttributeAccessPolicyWindow: at(value).accessPolicyWindow = work->window; return;
      case hipKernelNodeAttributeCooperative:
        at(value).cooperative = work->is_cooperative() ? work->cooperative_value : 0;
        return;
      case hipKernelNodeAttributePriority: at(value).priority = work->priority; return;
    }
    refuse(hipErrorInvalidValue);
  });
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  return api([&] {
    const Ref<NodeWork> source = work_in(from, hipGraphNodeTypeKernel);
    change_attributes(to, source->is_cooperative(), [&](NodeWork& work) {
      work.window = source->window;
      work.priority = source->priority;
      work.cooperative_value = source->cooperative_value;
    });
  });
}
