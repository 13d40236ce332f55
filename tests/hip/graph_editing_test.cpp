// Graphs as wholes: their shapes, instantiating them, and the user objects and memory that they own.
#include <algorithm>
#include <cstdint>

#include "graph_fixture.hpp"

namespace {

using GraphEditing = EmptyGraphTest;

Nodes sorted(Nodes nodes) {
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

// Asks for the length of a list of nodes, and then for the list.
#define LISTED(query, subject)                                             \
  [&] {                                                                    \
    std::size_t count = RESULT(std::size_t, query(subject, nullptr, out)); \
    Nodes nodes(count);                                                    \
    EXPECT_EQ(query(subject, nodes.data(), &count), hipSuccess);           \
    return sorted(nodes);                                                  \
  }()

TEST_F(GraphEditing, ListsFollowEdits) {
  const Nodes tops{add_append(graph, 1), add_append(graph, 2)};
  hipGraphNode_t join = RESULT(hipGraphNode_t, hipGraphAddEmptyNode(out, graph, tops.data(), 2));
  EXPECT_EQ(RESULT(hipGraphNodeType, hipGraphNodeGetType(join, out)), hipGraphNodeTypeEmpty);
  EXPECT_EQ(LISTED(hipGraphGetNodes, graph), sorted({tops[0], tops[1], join}));
  EXPECT_EQ(LISTED(hipGraphGetRootNodes, graph), sorted(tops));
  EXPECT_EQ(LISTED(hipGraphNodeGetDependencies, join), sorted(tops));
  EXPECT_EQ(LISTED(hipGraphNodeGetDependentNodes, tops[0]), Nodes{join});

  OK(hipGraphDestroyNode(tops[0]));
  EXPECT_EQ(LISTED(hipGraphNodeGetDependencies, join), Nodes{tops[1]});
  Nodes roomy(3, join);
  std::size_t count = roomy.size();
  OK(hipGraphGetNodes(graph, roomy.data(), &count));
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(roomy.back(), nullptr);

  hipGraphNodeType type{};
  FAILS(InvalidValue, hipGraphNodeGetType(tops[0], &type));
  FAILS(InvalidValue, hipGraphNodeGetDependencies(tops[0], nullptr, &count));
  FAILS(InvalidValue, hipGraphNodeGetDependentNodes(join, nullptr, nullptr));
  FAILS(InvalidValue, hipGraphGetNodes(nullptr, nullptr, &count));
  FAILS(InvalidValue, hipGraphAddEmptyNode(&join, graph, tops.data(), 1));
}

TEST_F(GraphEditing, ACloneHasItsOwnNodes) {
  hipGraphNode_t original = add_append(graph, 2, add_append(graph, 1));
  hipGraph_t clone = RESULT(hipGraph_t, hipGraphClone(out, graph));
  hipGraphNode_t twin = RESULT(hipGraphNode_t, hipGraphNodeFindInClone(out, original, clone));
  const hipKernelNodeParams changed = appending(3);
  OK(hipGraphKernelNodeSetParams(twin, &changed));
  FAILS(InvalidValue, hipGraphNodeFindInClone(&twin, add_append(graph, 4, original), clone));
  OK(hipGraphInstantiate(&executable, clone));
  OK(hipGraphDestroy(clone));
  EXPECT_EQ(run(1), Ints{13});
}

TEST_F(GraphEditing, AnExecutableGraphKeepsItsFlags) {
  add_append(graph, 1);
  hipGraphInstantiateParams parameters{nullptr, hipGraphInstantiateFlagDeviceLaunch, {}, stream};
  FAILS(NotSupported, hipGraphInstantiateWithParams(&executable, graph, &parameters));
  EXPECT_EQ(parameters.result_out, hipGraphInstantiateError);
  FAILS(InvalidValue, hipGraphInstantiateWithFlags(&executable, graph, hipGraphInstantiateFlagUpload));

  parameters.flags = hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagUseNodePriority;
  OK(hipGraphInstantiateWithParams(&executable, graph, &parameters));
  EXPECT_EQ(parameters.result_out, hipGraphInstantiateSuccess);
  EXPECT_EQ(RESULT(unsigned long long, hipGraphExecGetFlags(executable, out)), hipGraphInstantiateFlagUseNodePriority);
  FAILS(InvalidValue, hipGraphExecGetFlags(executable, nullptr));

  OK(hipGraphUpload(executable, stream));
  FAILS(InvalidValue, hipGraphUpload(nullptr, stream));
  EXPECT_EQ(read(1), Ints{0});
  EXPECT_EQ(run(1), Ints{1});
}

TEST_F(GraphEditing, ADisabledNodeIsSkippedAndStillOrders) {
  hipGraphNode_t middle = add_append(graph, 2, add_append(graph, 1));
  hipGraphNode_t last = add_append(graph, 3, middle);
  hipGraphNode_t empty = RESULT(hipGraphNode_t, hipGraphAddEmptyNode(out, graph, &last, 1));
  instantiate();
  OK(hipGraphNodeSetEnabled(executable, middle, 0));
  EXPECT_EQ(RESULT(unsigned, hipGraphNodeGetEnabled(executable, middle, out)), 0U);
  EXPECT_EQ(RESULT(unsigned, hipGraphNodeGetEnabled(executable, last, out)), 1U);
  EXPECT_EQ(run(1), Ints{13});
  OK(hipGraphNodeSetEnabled(executable, middle, 1));
  EXPECT_EQ(run(1), Ints{13123});

  unsigned is_enabled = 0;
  FAILS(InvalidValue, hipGraphNodeGetEnabled(executable, empty, &is_enabled));
  FAILS(InvalidValue, hipGraphNodeSetEnabled(executable, add_append(graph, 4), 0));
}

TEST_F(GraphEditing, AUserObjectGoesWithItsLastReference) {
  int destroyed = 0;
  const hipHostFn_t destroy = [](void* count) { ++*static_cast<int*>(count); };
  hipUserObject_t object = nullptr;
  FAILS(InvalidValue, hipUserObjectCreate(&object, &destroyed, destroy, 0, hipUserObjectNoDestructorSync));
  OK(hipUserObjectCreate(&object, &destroyed, destroy, 1, hipUserObjectNoDestructorSync));
  OK(hipUserObjectRetain(object, 2));
  OK(hipGraphRetainUserObject(graph, object, 2, hipGraphUserObjectMove));
  testing::internal::CaptureStderr();
  OK(hipUserObjectRelease(object, 2));
  EXPECT_NE(testing::internal::GetCapturedStderr().find("but the program has 1"), std::string::npos);
  OK(hipUserObjectRelease(object, 1));
  OK(hipGraphReleaseUserObject(graph, object, 1));
  FAILS(InvalidValue, hipGraphReleaseUserObject(graph, object, 0));
  EXPECT_EQ(destroyed, 0);
  OK(hipGraphReleaseUserObject(graph, object, 1));
  EXPECT_EQ(destroyed, 1);
  FAILS(InvalidValue, hipUserObjectRetain(object, 1));
}

TEST_F(GraphEditing, AllocationNodesAreCountedUntilTheirGraphsGo) {
  const auto bytes_of = [](hipGraphMemAttributeType attribute) {
    return RESULT(std::uint64_t, hipDeviceGetGraphMemAttribute(0, attribute, out));
  };
  constexpr std::size_t bytes = 1 << 16;
  std::uint64_t zero = 0;
  OK(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &zero));
  hipMemAllocNodeParams wanted{};
  wanted.poolProps.allocType = hipMemAllocationTypePinned;
  wanted.poolProps.location = {hipMemLocationTypeDevice, 0};
  hipGraphNode_t node = nullptr;
  FAILS(InvalidValue, hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
  wanted.bytesize = bytes;
  OK(hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
  const auto held = RESULT(hipMemAllocNodeParams, hipGraphMemAllocNodeGetParams(node, out));
  EXPECT_EQ(held.dptr, wanted.dptr);
  EXPECT_EQ(held.bytesize, bytes);

  const hipMemsetParams fill{wanted.dptr, sizeof(int), 1, 0, 7, 1};
  node = RESULT(hipGraphNode_t, hipGraphAddMemsetNode(out, graph, &node, 1, &fill));
  node = RESULT(hipGraphNode_t, hipGraphAddMemcpyNode1D(out, graph, &node, 1, cells, fill.dst, 4, hipMemcpyDefault));
  node = RESULT(hipGraphNode_t, hipGraphAddMemFreeNode(out, graph, &node, 1, wanted.dptr));
  EXPECT_EQ(RESULT(void*, hipGraphMemFreeNodeGetParams(node, out)), wanted.dptr);
  FAILS(InvalidValue, hipGraphMemAllocNodeGetParams(node, &wanted));
  FAILS(InvalidValue, hipGraphAddMemFreeNode(&node, graph, nullptr, 0, wanted.dptr));
  FAILS(InvalidValue, hipGraphAddMemFreeNode(&node, graph, nullptr, 0, cells));
  instantiate();
  EXPECT_EQ(run(1), Ints{7});
  EXPECT_EQ(run(1), Ints{7});
  EXPECT_EQ(bytes_of(hipGraphMemAttrUsedMemCurrent), bytes);

  OK(hipGraphExecDestroy(std::exchange(executable, nullptr)));
  OK(hipGraphDestroy(std::exchange(graph, nullptr)));
  sheaf::live_objects(sheaf::when::settled);
  OK(hipDeviceGraphMemTrim(0));
  EXPECT_EQ(bytes_of(hipGraphMemAttrReservedMemCurrent), 0U);
  EXPECT_EQ(bytes_of(hipGraphMemAttrUsedMemHigh), bytes);
  OK(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &zero));
  EXPECT_EQ(bytes_of(hipGraphMemAttrUsedMemHigh), 0U);
  FAILS(InvalidValue, hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemCurrent, &zero));
  FAILS(InvalidDevice, hipDeviceGetGraphMemAttribute(no_device, hipGraphMemAttrUsedMemHigh, &zero));
  FAILS(InvalidDevice, hipDeviceGraphMemTrim(no_device));
}

}  // namespace
