// Graphs as wholes: their shape, and the user objects that they keep.
#include <fstream>

#include "core/graph/dot.hpp"
#include "faces/hip/capture.hpp"
#include "faces/hip/nodes.hpp"

namespace sheaf::detail::hip {
namespace {

// All of the user's own counts together hold one reference. The handle lasts as long as the object.
class UserObject final : public Object {
 public:
  static constexpr handles::Type handle_type = user_object_handle;

  UserObject(void* data, hipHostFn_t destroy, unsigned count)
      : Object(Kind::hipUserObject_t), data_(data), destroy_(destroy), count_(count) {}

  ~UserObject() override {
    handle.close();
    if (checker) checker->handle_destroyed("hipUserObject_t", handle.value());
    destroy_(data_);
  }

  // The caller has a reference of its own.
  void add(unsigned count) {
    if (count_.fetch_add(count) == 0) retain();
  }

  // ROCm ignores a call that gives up more references than there are, and programs for it make such calls.
  void remove(unsigned count) {
    std::uint64_t held = count_;
    do {
      if (count > held) {
        return warn("a call gives up " + std::to_string(count) + " references to a user object, but the program has " +
                    std::to_string(held) + "; it keeps those");
      }
    } while (!count_.compare_exchange_weak(held, held - count));
    if (held == count) release();
  }

  Handle<UserObject> handle{*this};

 private:
  void* const data_;
  const hipHostFn_t destroy_;
  std::atomic<std::uint64_t> count_;
};

void require_count(unsigned count) { require(count != 0 && count <= INT32_MAX); }

// Fills the rest of the user's list with nulls.
void hand_over(const Graph::Nodes& nodes, hipGraphNode_t* list, std::size_t* count) {
  const std::size_t room = list != nullptr ? at(count) : 0;
  for (std::size_t index = 0; index < room; ++index) list[index] = as_node(index < nodes.size() ? nodes[index] : 0);
  at(count) = list != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

std::vector<Graph::Edge> edges_in(const Graph& graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                  std::size_t count) {
  require(count == 0 || (from != nullptr && to != nullptr));
  std::vector<Graph::Edge> edges;
  while (edges.size() < count) {
    edges.emplace_back(nodes_in(graph, from++, 1).front(), nodes_in(graph, to++, 1).front());
  }
  return edges;
}

}  // namespace

SHEAF_HIP_HANDLE(UserObject, hipUserObject_t, hipErrorInvalidValue);

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return api([&] {
    require(graph != nullptr && flags == 0);
    *graph = give(make<Graph>(Kind::hipGraph_t));
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api([&] {
    const Ref<Graph> doomed = open<Graph>(graph);
    require(doomed->kind() == Kind::hipGraph_t);  // A child graph is its node's.
    require(!is_being_captured(*doomed), hipErrorIllegalState);
    take_back(*doomed);
  });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t graph) {
  return api([&] {
    const Ref<Graph> original = open<Graph>(graph);
    require(clone != nullptr);
    require_no_memory_nodes(*original);
    *clone = give(original->clone(Kind::hipGraph_t));
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* node, hipGraphNode_t original, hipGraph_t clone) {
  return api([&] {
    const std::uint64_t found = open<Graph>(clone)->clone_of(NodeInGraph(original).node);
    require(found != 0);
    at(node) = as_node(found);
  });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
  return api([&] {
    const NodeInGraph placed(node);
    require_no_memory_nodes(*placed.graph);
    placed.graph->remove(placed.node);
  });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                   size_t count) {
  return api([&] {
    const Ref<Graph> edited = open<Graph>(graph);
    edited->connect(edges_in(*edited, from, to, count));
  });
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                      size_t count) {
  return api([&] {
    const Ref<Graph> edited = open<Graph>(graph);
    if (count != 0) require_no_memory_nodes(*edited);
    edited->disconnect(edges_in(*edited, from, to, count));
  });
}

hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char* path, unsigned flags) {
  return api([&] {
    const Ref<Graph> shown = open<Graph>(graph);
    require(path != nullptr);
    std::ofstream file(path);
    print_dot(file, *shown, flags != 0);
    require(file.flush().good(), hipErrorOperatingSystem);
  });
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api([&] { hand_over(open<Graph>(graph)->nodes(), nodes, count); });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api([&] { hand_over(open<Graph>(graph)->roots(), nodes, count); });
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count) {
  return api([&] {
    require((from == nullptr) == (to == nullptr));
    Graph::Nodes sources;
    Graph::Nodes targets;
    for (const auto& [source, target] : open<Graph>(graph)->edges()) {
      sources.push_back(source);
      targets.push_back(target);
    }
    std::size_t room = at(count);
    hand_over(sources, from, &room);
    hand_over(targets, to, count);
  });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return api([&] { hand_over(NodeInGraph(node).graph->predecessors(number_of(node)), nodes, count); });
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return api([&] { hand_over(NodeInGraph(node).graph->successors(number_of(node)), nodes, count); });
}

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned count,
                               unsigned flags) {
  return api([&] {
    require(object != nullptr && destroy != nullptr && flags == hipUserObjectNoDestructorSync);
    require_count(count);
    *object = give(make<UserObject>(data, destroy, count));
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
  return api([&] {
    require_count(count);
    open<UserObject>(object)->add(count);
  });
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
  return api([&] {
    require_count(count);
    open<UserObject>(object)->remove(count);
  });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count, unsigned flags) {
  return api([&] {
    require_count(count);
    require(flags == 0 || flags == hipGraphUserObjectMove);
    const Ref<Graph> keeper = open<Graph>(graph);
    const Ref<UserObject> kept = open<UserObject>(object);
    keeper->keep(*kept, count);
    if (flags == hipGraphUserObjectMove) kept->remove(count);
  });
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count) {
  return api([&] {
    require_count(count);
    open<Graph>(graph)->drop(*open<UserObject>(object), count);
  });
}
