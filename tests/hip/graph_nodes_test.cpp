// Each kind of node: adding it, reading it back, and changing it in a graph and in an executable graph.
#include "graph_fixture.hpp"

namespace {

class GraphNodes : public EmptyGraphTest {
 protected:
  static constexpr std::size_t one = sizeof(int);

  // A copy of the first cell to another.
  hipMemcpy3DParms copy_to(std::size_t cell) const {
    hipMemcpy3DParms copy{};
    copy.srcPtr = {cells, one, one, 1};
    copy.dstPtr = {cells, one, one, cell_count};
    copy.dstPos = {0, cell, 0};
    copy.extent = {one, 1, 1};
    copy.kind = hipMemcpyDeviceToDevice;
    return copy;
  }

  hipGraphNode_t node = nullptr;
};

TEST_F(GraphNodes, AKernelNodeHoldsCopiesOfItsArguments) {
  node = add_append(graph, 1);
  appending(9);
  auto held = RESULT(hipKernelNodeParams, hipGraphKernelNodeGetParams(node, out));
  EXPECT_EQ(held.func, append_kernel());
  EXPECT_EQ(*static_cast<int**>(held.kernelParams[0]), cells);
  EXPECT_EQ(*static_cast<int*>(held.kernelParams[1]), 1);
  OK(hipGraphKernelNodeSetParams(node, &held));
  instantiate();
  EXPECT_EQ(run(1), Ints{1});

  held = appending(2);
  held.blockDim = 0;
  FAILS(InvalidConfiguration, hipGraphExecKernelNodeSetParams(executable, node, &held));
  FAILS(InvalidValue, hipGraphKernelNodeGetParams(node, nullptr));
}

TEST_F(GraphNodes, AKernelNodeKeepsItsAttributes) {
  const auto priority_of = [](hipGraphNode_t asked) {
    return RESULT(hipKernelNodeAttrValue, hipGraphKernelNodeGetAttribute(asked, hipKernelNodeAttributePriority, out))
        .priority;
  };
  node = add_append(graph, 1);
  hipGraphNode_t second = add_append(graph, 2, node);
  hipKernelNodeAttrValue value{};
  value.priority = -1;
  OK(hipGraphKernelNodeSetAttribute(node, hipKernelNodeAttributePriority, &value));
  const hipKernelNodeParams changed = appending(3);
  OK(hipGraphKernelNodeSetParams(node, &changed));
  EXPECT_EQ(priority_of(second), 0);
  OK(hipGraphKernelNodeCopyAttributes(node, second));
  EXPECT_EQ(priority_of(second), -1);
  instantiate();
  EXPECT_EQ(run(1), Ints{32});

  hipGraphNode_t empty = RESULT(hipGraphNode_t, hipGraphAddEmptyNode(out, graph, nullptr, 0));
  FAILS(InvalidValue, hipGraphKernelNodeCopyAttributes(node, empty));
  FAILS(InvalidValue, hipGraphKernelNodeSetAttribute(node, static_cast<hipKernelNodeAttrID>(0), &value));
  FAILS(InvalidValue, hipGraphKernelNodeGetAttribute(empty, hipKernelNodeAttributePriority, &value));
}

TEST_F(GraphNodes, ACopyOfABox) {
  hipGraphNode_t first = add_append(graph, 1);
  hipMemcpy3DParms copy = copy_to(1);
  OK(hipGraphAddMemcpyNode(&node, graph, &first, 1, &copy));
  copy = copy_to(2);
  OK(hipGraphMemcpyNodeSetParams(node, &copy));
  instantiate();
  EXPECT_EQ(run(4), (Ints{1, 0, 1, 0}));
  copy = copy_to(3);
  OK(hipGraphExecMemcpyNodeSetParams(executable, node, &copy));
  EXPECT_EQ(run(4), (Ints{11, 0, 1, 11}));
  EXPECT_EQ(RESULT(hipMemcpy3DParms, hipGraphMemcpyNodeGetParams(node, out)).dstPos.y, 2U);

  FAILS(InvalidValue, hipGraphMemcpyNodeSetParams(first, &copy));
  FAILS(InvalidValue, hipGraphMemcpyNodeGetParams(first, &copy));
  copy = copy_to(cell_count);
  FAILS(InvalidValue, hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  FAILS(InvalidValue, hipGraphExecMemcpyNodeSetParams(executable, node, &copy));
}

TEST_F(GraphNodes, ACopyOfBytes) {
  hipGraphNode_t first = add_append(graph, 1);
  OK(hipGraphAddMemcpyNode1D(&node, graph, &first, 1, cells + 1, cells, one, hipMemcpyDeviceToDevice));
  OK(hipGraphMemcpyNodeSetParams1D(node, cells + 2, cells, one, hipMemcpyDeviceToDevice));
  instantiate();
  EXPECT_EQ(run(4), (Ints{1, 0, 1, 0}));
  OK(hipGraphExecMemcpyNodeSetParams1D(executable, node, cells + 3, cells, one, hipMemcpyDeviceToDevice));
  EXPECT_EQ(run(4), (Ints{11, 0, 1, 11}));

  int on_host = 0;
  FAILS(InvalidValue, hipGraphExecMemcpyNodeSetParams1D(executable, node, &on_host, cells, one, hipMemcpyDefault));
  FAILS(InvalidValue, hipGraphMemcpyNodeSetParams1D(node, cells + 1, cells, 0, hipMemcpyDefault));
  FAILS(InvalidValue, hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, cells + 1, cells, 2 * one, hipMemcpyDefault));
}

TEST_F(GraphNodes, CopiesToAndFromASymbol) {
  constexpr hipMemcpyKind kind = hipMemcpyDeviceToDevice;
  const void* symbol = four_ints();
  hipGraphNode_t first = add_append(graph, 1);
  hipGraphNode_t back = nullptr;
  OK(hipGraphAddMemcpyNodeToSymbol(&node, graph, &first, 1, symbol, cells, one, 0, kind));
  OK(hipGraphAddMemcpyNodeFromSymbol(&back, graph, &node, 1, cells + 1, symbol, one, 0, kind));
  OK(hipGraphMemcpyNodeSetParamsToSymbol(node, symbol, cells, one, one, kind));
  OK(hipGraphMemcpyNodeSetParamsFromSymbol(back, cells + 2, symbol, one, one, kind));
  instantiate();
  EXPECT_EQ(run(5), (Ints{1, 0, 1, 0, 0}));
  OK(hipGraphExecMemcpyNodeSetParamsToSymbol(executable, node, symbol, cells, one, 2 * one, kind));
  OK(hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, back, cells + 3, symbol, 2 * one, one, kind));
  EXPECT_EQ(run(5), (Ints{11, 0, 1, 1, 11}));

  FAILS(InvalidSymbol, hipGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, cells, cells, one, 0, kind));
  FAILS(InvalidSymbol, hipGraphAddMemcpyNodeFromSymbol(&back, graph, nullptr, 0, cells, nullptr, one, 0, kind));
  FAILS(InvalidValue, hipGraphMemcpyNodeSetParamsToSymbol(node, symbol, cells, one, 4 * one, kind));
  FAILS(InvalidValue, hipGraphMemcpyNodeSetParamsFromSymbol(back, cells, symbol, 5 * one, 0, kind));
  FAILS(InvalidValue, hipGraphExecMemcpyNodeSetParamsToSymbol(executable, first, symbol, cells, one, 0, kind));
  FAILS(InvalidMemcpyDirection,
        hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, back, cells, symbol, one, 0, hipMemcpyHostToDevice));
}

TEST_F(GraphNodes, ASet) {
  hipMemsetParams fill{cells, one, 1, 0, 1, 4};
  OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  fill = {cells, one, 2, 2 * one, 2, 1};
  OK(hipGraphMemsetNodeSetParams(node, &fill));
  instantiate();
  EXPECT_EQ(run(4), (Ints{2, 0, 2, 0}));
  fill = {cells + 3, 2, 1, 0, 3, 2};
  OK(hipGraphExecMemsetNodeSetParams(executable, node, &fill));
  EXPECT_EQ(run(4), (Ints{2, 0, 2, 0x30003}));
  const auto held = RESULT(hipMemsetParams, hipGraphMemsetNodeGetParams(node, out));
  EXPECT_EQ(held.value, 2U);
  EXPECT_EQ(held.height, 2U);
  EXPECT_EQ(held.pitch, 2 * one);

  fill.elementSize = 3;
  FAILS(InvalidValue, hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  FAILS(InvalidValue, hipGraphMemsetNodeSetParams(node, &fill));
  FAILS(InvalidValue, hipGraphExecMemsetNodeSetParams(executable, node, &fill));
  FAILS(InvalidValue, hipGraphMemsetNodeGetParams(add_append(graph, 1), &fill));
}

TEST_F(GraphNodes, AHostCall) {
  Ints calls(3);
  hipHostNodeParams call{[](void* count) { ++*static_cast<int*>(count); }, calls.data()};
  OK(hipGraphAddHostNode(&node, graph, nullptr, 0, &call));
  call.userData = &calls[1];
  OK(hipGraphHostNodeSetParams(node, &call));
  instantiate();
  run(1);
  call.userData = &calls[2];
  OK(hipGraphExecHostNodeSetParams(executable, node, &call));
  run(1);
  run(1);
  EXPECT_EQ(calls, (Ints{0, 1, 2}));
  const auto held = RESULT(hipHostNodeParams, hipGraphHostNodeGetParams(node, out));
  EXPECT_EQ(held.fn, call.fn);
  EXPECT_EQ(held.userData, &calls[1]);

  call.fn = nullptr;
  FAILS(InvalidValue, hipGraphHostNodeSetParams(node, &call));
  FAILS(InvalidValue, hipGraphExecHostNodeSetParams(executable, node, &call));
  FAILS(InvalidValue, hipGraphHostNodeGetParams(node, nullptr));
}

TEST_F(GraphNodes, ARecordOfAnEvent) {
  hipEvent_t second = RESULT(hipEvent_t, hipEventCreate(out));
  OK(hipGraphAddEventRecordNode(&node, graph, nullptr, 0, event));
  OK(hipGraphEventRecordNodeSetEvent(node, second));
  EXPECT_EQ(RESULT(hipEvent_t, hipGraphEventRecordNodeGetEvent(node, out)), second);
  instantiate();
  close_gate(stream);
  OK(hipGraphLaunch(executable, stream));
  FAILS(NotReady, hipEventQuery(second));
  OK(hipEventQuery(event));
  OK(hipGraphExecEventRecordNodeSetEvent(executable, node, event));
  OK(hipGraphLaunch(executable, stream));
  FAILS(NotReady, hipEventQuery(event));
  open_gate();
  OK(hipEventSynchronize(event));
  OK(hipEventDestroy(second));

  FAILS(InvalidValue, hipGraphEventRecordNodeSetEvent(node, second));
  FAILS(InvalidValue, hipGraphExecEventRecordNodeSetEvent(executable, node, nullptr));
  FAILS(InvalidValue, hipGraphEventWaitNodeGetEvent(node, &second));
}

TEST_F(GraphNodes, AWaitForAnEvent) {
  hipEvent_t pending = RESULT(hipEvent_t, hipEventCreate(out));
  OK(hipGraphAddEventWaitNode(&node, graph, nullptr, 0, pending));
  add_append(graph, 1, node);
  OK(hipGraphEventWaitNodeSetEvent(node, event));
  EXPECT_EQ(RESULT(hipEvent_t, hipGraphEventWaitNodeGetEvent(node, out)), event);
  instantiate();
  close_gate(other);
  append(other, cells, 2);
  OK(hipEventRecord(pending, other));
  OK(hipGraphLaunch(executable, stream));
  OK(hipStreamSynchronize(stream));
  OK(hipGraphExecEventWaitNodeSetEvent(executable, node, pending));
  OK(hipGraphLaunch(executable, stream));
  FAILS(NotReady, hipStreamQuery(stream));
  open_gate();
  EXPECT_EQ(read(1), Ints{121});
  OK(hipEventDestroy(pending));

  FAILS(InvalidValue, hipGraphAddEventWaitNode(&node, graph, nullptr, 0, pending));
  FAILS(InvalidValue, hipGraphEventWaitNodeSetEvent(node, nullptr));
  FAILS(InvalidValue, hipGraphExecEventWaitNodeSetEvent(executable, node, pending));
  FAILS(InvalidValue, hipGraphEventRecordNodeGetEvent(node, &pending));
}

TEST_F(GraphNodes, AChildIsReplacedOnlyByOneOfItsShape) {
  hipGraph_t child = RESULT(hipGraph_t, hipGraphCreate(out, 0));
  hipGraphNode_t inner = add_append(child, 1);
  OK(hipGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  instantiate();
  const hipKernelNodeParams changed = appending(2);
  OK(hipGraphKernelNodeSetParams(inner, &changed));
  EXPECT_EQ(run(1), Ints{1});
  OK(hipGraphExecChildGraphNodeSetParams(executable, node, child));
  add_append(child, 3, inner);
  FAILS(InvalidValue, hipGraphExecChildGraphNodeSetParams(executable, node, child));
  OK(hipGraphDestroy(child));
  EXPECT_EQ(run(1), Ints{12});
}

TEST_F(GraphNodes, GenericParametersKeepTheNodesType) {
  hipGraphNodeParams parameters{hipGraphNodeTypeKernel, {}, {{}}, 0};
  parameters.kernel = appending(1);
  OK(hipGraphAddNode(&node, graph, nullptr, 0, &parameters));
  EXPECT_EQ(RESULT(hipGraphNodeType, hipGraphNodeGetType(node, out)), hipGraphNodeTypeKernel);
  parameters.kernel = appending(2);
  OK(hipGraphNodeSetParams(node, &parameters));
  instantiate();
  EXPECT_EQ(run(1), Ints{2});
  parameters.kernel = appending(3);
  OK(hipGraphExecNodeSetParams(executable, node, &parameters));
  EXPECT_EQ(run(1), Ints{23});

  parameters.type = hipGraphNodeTypeEmpty;
  FAILS(InvalidValue, hipGraphNodeSetParams(node, &parameters));
  FAILS(InvalidValue, hipGraphExecNodeSetParams(executable, node, &parameters));
  parameters.type = hipGraphNodeTypeExtSemaphoreWait;
  FAILS(NotSupported, hipGraphAddNode(&node, graph, nullptr, 0, &parameters));
}

}  // namespace
