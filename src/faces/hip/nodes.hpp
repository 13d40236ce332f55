// HIP's view of a graph's nodes: the core's work, with the parameters that it was made from.
#pragma once

#include <atomic>

#include "core/graph/graph.hpp"
#include "faces/hip/actions.hpp"
#include "faces/hip/array.hpp"
#include "faces/hip/event.hpp"
#include "faces/hip/graph_memory.hpp"

namespace sheaf::detail::hip {

SHEAF_HIP_HANDLE(Graph, hipGraph_t, hipErrorInvalidValue);
SHEAF_HIP_HANDLE(Node, hipGraphNode_t, hipErrorInvalidValue);

inline hipGraphNode_t as_node(std::uint64_t number) { return reinterpret_cast<hipGraphNode_t>(number); }

// Refuses a list with a node that is not in the graph.
Graph::Nodes nodes_in(const Graph& graph, const hipGraphNode_t* nodes, std::size_t count);

// A user's node, and the graph that it is in.
struct NodeInGraph {
  explicit NodeInGraph(hipGraphNode_t handle);
  Graph::Content content() const { return graph->content(node); }

  Ref<Graph> graph;
  std::uint64_t node;
};

class NodeWork final : public Work {
 public:
  // Each refuses bad parameters. The work will run on the queue's device and partition.
  static Ref<NodeWork> from(Queue& queue, const hipGraphNodeParams& parameters, bool is_cooperative = false);
  static Ref<NodeWork> from(Queue& queue, const Launch& launch);
  static Ref<NodeWork> from(Queue& queue, const Copy& copy);
  static Ref<NodeWork> from(Queue& queue, const Fill& fill);
  static Ref<NodeWork> from(Queue& queue, const HostCall& call);
  static Ref<NodeWork> from(Queue& queue, const Prefetch& prefetch);
  static Ref<NodeWork> from(Queue& queue, const LibraryCommand& command);

  NodeWork(Submission& submission, const hipGraphNodeParams& given) : Work(submission), parameters(given) {}

  bool is_cooperative() const { return command().operation.is_cooperative; }
  bool has_hooks() const override { return event || memory; }
  void before_run(Command& copy) const override;
  void after_run(Point end, Profile* profile, ErrorSink& sink) const noexcept override;
  std::string label(bool with_details) const override;
  void describe(Description& description) const override;

  // These are set before the work is put in a graph.
  hipGraphNodeParams parameters;  // Its lists are the next two.
  std::vector<void*> arguments;
  std::vector<hipMemAccessDesc> accesses;
  Owned<HipEvent, rank> event;
  Owned<GraphMemory, rank> memory;
  std::array<Owned<Array, rank>, 2> arrays;  // Those that a copy reads and writes.
  hipAccessPolicyWindow window{};
  int priority = 0;
  int cooperative_value = 1;  // What the attribute reads as if the launch is cooperative.
  bool reads_device = false;  // Of a copy.
  bool writes_device = false;

  // Memory that a node allocates has one address, so one executable graph at a time may have the node.
  mutable std::atomic<bool> is_instantiated{false};
};

inline const NodeWork& as_hip(const Work& work) { return static_cast<const NodeWork&>(work); }
hipGraphNodeType type_of(const Graph::Content& content);

// The work of a graph's allocation and free nodes.
std::vector<Ref<NodeWork>> memory_nodes(const Graph& graph);
// Refuses a graph that has any, which HIP lets nobody copy or cut.
void require_no_memory_nodes(const Graph& graph);

// Zeroed but for the type.
hipGraphNodeParams parameters_of(hipGraphNodeType type);

// The contents of a node that takes the place of `old`, which is of the same type, where that ran. It is
// cooperative if that was, unless it is told.
Graph::Content replacement(const Graph::Content& old, const hipGraphNodeParams& parameters,
                           std::optional<bool> is_cooperative = {});

// In executable.cpp.
void replace_in_executable(hipGraphExec_t executable, hipGraphNode_t node, const hipGraphNodeParams& parameters);

}  // namespace sheaf::detail::hip
