// Executable graphs: instantiating, changing and launching them.
#include "core/graph/executable.hpp"

#include <algorithm>

#include "faces/hip/nodes.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

// Holds a graph's allocation and free nodes for one executable graph.
class Claim {
 public:
  explicit Claim(const Graph& graph) : nodes_(memory_nodes(graph)) {
    for (auto node = nodes_.begin(); node != nodes_.end(); ++node) {
      if (!(*node)->is_instantiated.exchange(true)) continue;
      std::for_each(nodes_.begin(), node, let_go);
      refuse(hipErrorNotSupported);
    }
  }
  Claim(const Claim&) = delete;
  ~Claim() { std::ranges::for_each(nodes_, let_go); }

  const std::vector<Ref<NodeWork>>& nodes() const { return nodes_; }

 private:
  static void let_go(const Ref<NodeWork>& node) { node->is_instantiated = false; }

  const std::vector<Ref<NodeWork>> nodes_;
};

class HipExecutable final : public Executable {
 public:
  static constexpr handles::Type handle_type = executable_handle;

  HipExecutable(const Graph& source, unsigned long long given)
      : Executable(source, Kind::hipGraphExec_t), flags(given), claim_(source) {}

  void describe(Description& description) const override {
    Executable::describe(description);
    for (const Ref<NodeWork>& node : claim_.nodes()) description.holds(node.get());
  }

  // Its own node for one of the graph that it was made from.
  std::uint64_t own(hipGraphNode_t node) const {
    const std::uint64_t found = graph().clone_of(NodeInGraph(node).node);
    require(found != 0);
    return found;
  }

  std::uint64_t switchable(hipGraphNode_t node) const {
    const hipGraphNodeType type = type_of(graph().content(own(node)));
    require(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy || type == hipGraphNodeTypeMemset);
    return own(node);
  }

  void require_memory_freed() const {
    if ((flags & hipGraphInstantiateFlagAutoFreeOnLaunch) != 0) return;
    for (const Ref<NodeWork>& node : claim_.nodes()) {
      require(node->parameters.type != hipGraphNodeTypeMemAlloc || !node->memory->is_allocated());
    }
  }

  const unsigned long long flags;
  Handle<HipExecutable> handle{*this};

 private:
  const Claim claim_;
};

bool is_compatible(const Work& old, const Work& fresh) {
  const NodeWork& was = as_hip(old);
  const NodeWork& is = as_hip(fresh);
  return was.parameters.type == is.parameters.type && was.memory.get() == is.memory.get() &&
         was.reads_device == is.reads_device && was.writes_device == is.writes_device;
}

hipGraphExecUpdateResult result_of(const Executable::Mismatch& mismatch) {
  if (!mismatch.old.work && !mismatch.old.child) return hipGraphExecUpdateErrorTopologyChanged;
  if (type_of(mismatch.old) != type_of(mismatch.fresh)) return hipGraphExecUpdateErrorNodeTypeChanged;
  return type_of(mismatch.old) == hipGraphNodeTypeMemcpy ? hipGraphExecUpdateErrorParametersChanged
                                                         : hipGraphExecUpdateErrorNotSupported;
}

}  // namespace

SHEAF_HIP_HANDLE(HipExecutable, hipGraphExec_t, hipErrorInvalidValue);

void replace_in_executable(hipGraphExec_t executable, hipGraphNode_t node, const hipGraphNodeParams& parameters) {
  const Ref<HipExecutable> changed = open<HipExecutable>(executable);
  const Graph::Content old = changed->graph().content(changed->own(node));
  Graph::Content fresh = replacement(old, parameters);
  require(old.child ? !Executable::compare(*old.child, *fresh.child, is_compatible)
                    : is_compatible(*old.work, *fresh.work));
  changed->replace(changed->own(node), std::move(fresh));
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* bad_node, char* log,
                               size_t log_size) {
  if (bad_node != nullptr) *bad_node = nullptr;
  if (log != nullptr && log_size != 0) *log = '\0';
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
  return api([&] {
    constexpr unsigned long long known = hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagDeviceLaunch |
                                         hipGraphInstantiateFlagUseNodePriority;
    require(executable != nullptr && (flags & ~known) == 0);
    require((flags & hipGraphInstantiateFlagDeviceLaunch) == 0, hipErrorNotSupported);
    *executable = give(make<HipExecutable>(*open<Graph>(graph), flags));
  });
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* executable, hipGraph_t graph,
                                         hipGraphInstantiateParams* parameters) {
  return api([&] {
    // Only this call takes the flag for uploading, which instantiating does anyway.
    const unsigned long long flags =
        at(parameters).flags & ~static_cast<unsigned long long>(hipGraphInstantiateFlagUpload);
    const hipError_t code = hipGraphInstantiateWithFlags(executable, graph, flags);
    parameters->errNode_out = nullptr;
    parameters->result_out = code == hipSuccess ? hipGraphInstantiateSuccess : hipGraphInstantiateError;
    return code;
  });
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long* flags) {
  return api([&] { at(flags) = open<HipExecutable>(executable)->flags; });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return api([&] { take_back(*open<HipExecutable>(executable)); });
}

hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  return api([&] {
    const Ref<HipExecutable> uploaded = open<HipExecutable>(executable);
    Stream::named(stream)->require_running();
    uploaded->plan();
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return api([&] {
    const Ref<HipExecutable> launched = open<HipExecutable>(executable);
    const Ref<Stream> named = Stream::named(stream);
    if (named->is_capturing()) {
      require_no_memory_nodes(launched->graph());
      return capture(*named, {{}, launched->graph().clone(Kind::internal)});
    }
    launched->require_memory_freed();
    launched->keep_pace();
    Submission submission(named->queue());
    submission.set_sequence(*launched);
    named->run(submission);
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* bad_node,
                              hipGraphExecUpdateResult* result) {
  return api([&] {
    at(result) = hipGraphExecUpdateError;
    at(bad_node) = nullptr;
    const Ref<HipExecutable> updated = open<HipExecutable>(executable);
    const Ref<Graph> source = open<Graph>(graph);
    if (const auto mismatch = Executable::compare(updated->graph(), *source, is_compatible)) {
      *bad_node = as_node(mismatch->node);
      *result = result_of(*mismatch);
      return hipErrorGraphExecUpdateFailure;
    }
    updated->update(*source);
    *result = hipGraphExecUpdateSuccess;
    return hipSuccess;
  });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned is_enabled) {
  return api([&] {
    const Ref<HipExecutable> changed = open<HipExecutable>(executable);
    changed->enable(changed->switchable(node), is_enabled != 0);
  });
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned* is_enabled) {
  return api([&] {
    const Ref<HipExecutable> asked = open<HipExecutable>(executable);
    at(is_enabled) = asked->graph().is_enabled(asked->switchable(node)) ? 1 : 0;
  });
}
