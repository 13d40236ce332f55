/* Graphs: capturing them from streams, editing them, and running them. */
#pragma once

#include <hip/api/graph_nodes.h>

typedef struct hipUserObject* hipUserObject_t;

typedef enum hipStreamCaptureMode SHEAF_HIP_INT {
  hipStreamCaptureModeGlobal,
  hipStreamCaptureModeThreadLocal,
  hipStreamCaptureModeRelaxed,
} hipStreamCaptureMode;

typedef enum hipStreamCaptureStatus SHEAF_HIP_INT {
  hipStreamCaptureStatusNone,
  hipStreamCaptureStatusActive,
  hipStreamCaptureStatusInvalidated,
} hipStreamCaptureStatus;

typedef enum hipStreamUpdateCaptureDependenciesFlags SHEAF_HIP_INT {
  hipStreamAddCaptureDependencies,
  hipStreamSetCaptureDependencies,
} hipStreamUpdateCaptureDependenciesFlags;

typedef enum hipGraphExecUpdateResult SHEAF_HIP_INT {
  hipGraphExecUpdateSuccess,
  hipGraphExecUpdateError,
  hipGraphExecUpdateErrorTopologyChanged,
  hipGraphExecUpdateErrorNodeTypeChanged,
  hipGraphExecUpdateErrorFunctionChanged,
  hipGraphExecUpdateErrorParametersChanged,
  hipGraphExecUpdateErrorNotSupported,
  hipGraphExecUpdateErrorUnsupportedFunctionChange,
} hipGraphExecUpdateResult;

typedef enum hipGraphInstantiateFlags SHEAF_HIP_INT {
  hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
  hipGraphInstantiateFlagUpload = 2,
  hipGraphInstantiateFlagDeviceLaunch = 4,
  hipGraphInstantiateFlagUseNodePriority = 8,
} hipGraphInstantiateFlags;

typedef enum hipGraphInstantiateResult SHEAF_HIP_INT {
  hipGraphInstantiateSuccess,
  hipGraphInstantiateError,
  hipGraphInstantiateInvalidStructure,
  hipGraphInstantiateNodeOperationNotSupported,
  hipGraphInstantiateMultipleDevicesNotSupported,
} hipGraphInstantiateResult;

/* Any of these adds the nodes' parameters to the picture. */
typedef enum hipGraphDebugDotFlags SHEAF_HIP_INT {
  hipGraphDebugDotFlagsVerbose = 1 << 0,
  hipGraphDebugDotFlagsKernelNodeParams = 1 << 2,
  hipGraphDebugDotFlagsMemcpyNodeParams = 1 << 3,
  hipGraphDebugDotFlagsMemsetNodeParams = 1 << 4,
  hipGraphDebugDotFlagsHostNodeParams = 1 << 5,
  hipGraphDebugDotFlagsEventNodeParams = 1 << 6,
  hipGraphDebugDotFlagsExtSemasSignalNodeParams = 1 << 7,
  hipGraphDebugDotFlagsExtSemasWaitNodeParams = 1 << 8,
  hipGraphDebugDotFlagsKernelNodeAttributes = 1 << 9,
  hipGraphDebugDotFlagsHandles = 1 << 10,
} hipGraphDebugDotFlags;

typedef enum hipGraphMemAttributeType SHEAF_HIP_INT {
  hipGraphMemAttrUsedMemCurrent,
  hipGraphMemAttrUsedMemHigh,
  hipGraphMemAttrReservedMemCurrent,
  hipGraphMemAttrReservedMemHigh,
} hipGraphMemAttributeType;

typedef enum hipUserObjectFlags SHEAF_HIP_INT {
  hipUserObjectNoDestructorSync = 1,
} hipUserObjectFlags;
typedef enum hipUserObjectRetainFlags SHEAF_HIP_INT {
  hipGraphUserObjectMove = 1,
} hipUserObjectRetainFlags;

typedef struct hipGraphInstantiateParams {
  hipGraphNode_t errNode_out;
  unsigned long long flags;
  hipGraphInstantiateResult result_out;
  hipStream_t uploadStream;
} hipGraphInstantiateParams;

typedef struct hipGraphEdgeData hipGraphEdgeData; /* Edges carry no data, so a pointer to this is always null. */

SHEAF_HIP_API hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
SHEAF_HIP_API hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t* after,
                                           const hipGraphEdgeData* edges, size_t count, hipStreamCaptureMode mode);
SHEAF_HIP_API hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
SHEAF_HIP_API hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status);
SHEAF_HIP_API hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                      unsigned long long* id SHEAF_HIP_DEFAULT(nullptr));
/* The list of nodes lasts until the stream's next call. */
SHEAF_HIP_API hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                         unsigned long long* id SHEAF_HIP_DEFAULT(nullptr),
                                         hipGraph_t* graph SHEAF_HIP_DEFAULT(nullptr),
                                         const hipGraphNode_t** after SHEAF_HIP_DEFAULT(nullptr),
                                         size_t* count SHEAF_HIP_DEFAULT(nullptr));
SHEAF_HIP_API hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* after, size_t count,
                                                 unsigned flags SHEAF_HIP_DEFAULT(0));
SHEAF_HIP_API hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode);

SHEAF_HIP_API hipGraphCreate(hipGraph_t* graph, unsigned flags);
SHEAF_HIP_API hipGraphDestroy(hipGraph_t graph);
SHEAF_HIP_API hipGraphClone(hipGraph_t* clone, hipGraph_t graph);
SHEAF_HIP_API hipGraphNodeFindInClone(hipGraphNode_t* node, hipGraphNode_t original, hipGraph_t clone);
SHEAF_HIP_API hipGraphDestroyNode(hipGraphNode_t node);
SHEAF_HIP_API hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                      size_t count);
SHEAF_HIP_API hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                         size_t count);
SHEAF_HIP_API hipGraphDebugDotPrint(hipGraph_t graph, const char* path, unsigned flags);

/* With a null list, these only count. */
SHEAF_HIP_API hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count);
SHEAF_HIP_API hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count);
SHEAF_HIP_API hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count);
SHEAF_HIP_API hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);
SHEAF_HIP_API hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);

SHEAF_HIP_API hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                                  hipGraphNode_t* bad_node SHEAF_HIP_DEFAULT(nullptr),
                                  char* log SHEAF_HIP_DEFAULT(nullptr), size_t log_size SHEAF_HIP_DEFAULT(0));
SHEAF_HIP_API hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags);
SHEAF_HIP_API hipGraphInstantiateWithParams(hipGraphExec_t* executable, hipGraph_t graph,
                                            hipGraphInstantiateParams* parameters);
SHEAF_HIP_API hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long* flags);
/* Returns at once. Launches that have been queued still run. */
SHEAF_HIP_API hipGraphExecDestroy(hipGraphExec_t executable);
SHEAF_HIP_API hipGraphUpload(hipGraphExec_t executable, hipStream_t stream);
SHEAF_HIP_API hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
SHEAF_HIP_API hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* bad_node,
                                 hipGraphExecUpdateResult* result);
SHEAF_HIP_API hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned is_enabled);
SHEAF_HIP_API hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned* is_enabled);

SHEAF_HIP_API hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned count,
                                  unsigned flags);
SHEAF_HIP_API hipUserObjectRetain(hipUserObject_t object, unsigned count SHEAF_HIP_DEFAULT(1));
SHEAF_HIP_API hipUserObjectRelease(hipUserObject_t object, unsigned count SHEAF_HIP_DEFAULT(1));
SHEAF_HIP_API hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count SHEAF_HIP_DEFAULT(1),
                                       unsigned flags SHEAF_HIP_DEFAULT(0));
SHEAF_HIP_API hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count SHEAF_HIP_DEFAULT(1));

/* The values are of type uint64_t. */
SHEAF_HIP_API hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value);
SHEAF_HIP_API hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value);
SHEAF_HIP_API hipDeviceGraphMemTrim(int device);
