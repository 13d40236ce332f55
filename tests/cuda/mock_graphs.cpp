// The mock driver's captures and graphs.
#include <cstring>

#include "cuda/mock_state.hpp"

using namespace mock;

namespace {

// A node's handle is its place in its graph, from 1.
Result add_node(NodeHandle* node, GraphHandle graph, Step step) {
  std::vector<Step>& steps = Call::object(graph).steps;
  steps.push_back(std::move(step));
  return answer(node, reinterpret_cast<NodeHandle>(steps.size()));
}

Step copy_step(const VolumeCopy& copy) {
  return {[copy] { std::memcpy(pointer(copy.destination.address), pointer(copy.source.address), copy.row_bytes); }};
}

}  // namespace

extern "C" {

Result cuThreadExchangeStreamCaptureMode(int* mode) { return answer(mode, std::exchange(capture_mode, *mode)); }
Result cuStreamIsCapturing(StreamHandle stream, int* status) {
  const Call call;
  return answer(status, call.stream(stream)->capture ? 1 : 0);
}
Result cuStreamBeginCapture_v2(StreamHandle stream, int mode) {
  Call().stream(stream)->capture = Capture{mode};
  return success;
}
// A graph runs its nodes in the order in which they were captured.
Result cuStreamUpdateCaptureDependencies(StreamHandle, NodeHandle*, std::size_t, unsigned) { return success; }
Result cuStreamGetCaptureInfo_v2(StreamHandle, int*, void*, GraphHandle*, const NodeHandle**, std::size_t* count) {
  return answer(count, std::size_t{0});
}
Result cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) {
  const Call call;
  const std::optional<Capture> capture = std::exchange(call.stream(stream)->capture, std::nullopt);
  if (!capture || capture->is_spoilt) return capture_invalidated;
  return call.create(graph, {.device = current, .bytes = 1, .steps = capture->steps});
}
Result cuGraphInstantiateWithFlags(ExecutableHandle* executable, GraphHandle graph, unsigned long long) {
  const Call call;
  Object made = call.object(graph);
  made.source = graph;
  return call.create(executable, made);
}
Result cuGraphLaunch(ExecutableHandle executable, StreamHandle stream) {
  const Call call;
  ++controls.graphs_launched;
  for (const Step& step : call.object(executable).steps) {
    if (step.is_enabled) call.push(stream, step);
  }
  return call.result();
}
Result cuGraphDestroy(GraphHandle graph) { return Call().destroy(graph); }
Result cuGraphExecDestroy(ExecutableHandle executable) { return Call().destroy(executable); }

Result cuGraphCreate(GraphHandle* graph, unsigned) { return Call().create(graph); }
Result cuGraphAddKernelNode(NodeHandle* node, GraphHandle graph, const NodeHandle*, std::size_t,
                            const KernelNode* kernel) {
  const Call call;
  return add_node(node, graph, launch_step(kernel->function, kernel->block[0]));
}
Result cuGraphExecKernelNodeSetParams(ExecutableHandle executable, NodeHandle node, const KernelNode* kernel) {
  const Call call;
  Object& changed = call.object(executable);
  call.object(changed.source);  // Nodes go with their graph.
  changed.steps.at(address_of(node) - 1) = launch_step(kernel->function, kernel->block[0]);
  return call.result();
}
Result cuGraphAddMemcpyNode(NodeHandle* node, GraphHandle graph, const NodeHandle*, std::size_t, const VolumeCopy* copy,
                            ContextHandle) {
  const Call call;
  return add_node(node, graph, copy_step(*copy));
}
Result cuGraphExecMemcpyNodeSetParams(ExecutableHandle executable, NodeHandle node, const VolumeCopy* copy,
                                      ContextHandle) {
  const Call call;
  call.object(executable).steps.at(address_of(node) - 1) = copy_step(*copy);
  return call.result();
}
Result cuGraphNodeSetEnabled(ExecutableHandle executable, NodeHandle node, unsigned is_enabled) {
  const Call call;
  call.object(executable).steps.at(address_of(node) - 1).is_enabled = is_enabled != 0;
  return call.result();
}

}  // extern "C"
