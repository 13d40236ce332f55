/* Execution contexts: streams whose kernels are confined to some of a device's multiprocessors. */
#pragma once

#include <hip/api/stream.h>

typedef struct ihipExecutionCtx_t* hipExecutionCtx_t;
/* It needs no destroying, and may be used any number of times. */
typedef struct ihipDevResourceDesc_t* hipDevResourceDesc_t;

typedef enum hipDevResourceType SHEAF_HIP_INT {
  hipDevResourceTypeInvalid = 0,
  hipDevResourceTypeSm = 1,
  hipDevResourceTypeWorkqueueConfig = 1000,
  hipDevResourceTypeWorkqueue = 10000,
} hipDevResourceType;

typedef struct hipDevSmResource {
  unsigned smCount;
  unsigned minSmPartitionSize;
  unsigned smCoscheduledAlignment;
  unsigned flags;
} hipDevSmResource;

typedef struct hipDevResource {
  hipDevResourceType type;
  uint64_t reserved[2]; /* Which multiprocessors it has, and which split made it. */
  hipDevSmResource sm;
  struct hipDevResource* nextResource;
} hipDevResource;

typedef struct hipDevSmResourceGroupParams {
  unsigned smCount; /* If 0, the runtime chooses and writes its choice here. */
  unsigned coscheduledSmCount;
  unsigned preferredCoscheduledSmCount;
  unsigned flags;
} hipDevSmResourceGroupParams;

SHEAF_HIP_API hipDeviceGetDevResource(int device, hipDevResource* resource, hipDevResourceType type);
SHEAF_HIP_API hipExecutionCtxGetDevResource(hipExecutionCtx_t context, hipDevResource* resource,
                                            hipDevResourceType type);
SHEAF_HIP_API hipStreamGetDevResource(hipStream_t stream, hipDevResource* resource, hipDevResourceType type);
SHEAF_HIP_API hipDevSmResourceSplitByCount(hipDevResource* parts, unsigned* count, const hipDevResource* whole,
                                           hipDevResource* remainder, unsigned flags, unsigned least_size);
SHEAF_HIP_API hipDevSmResourceSplit(hipDevResource* parts, unsigned count, const hipDevResource* whole,
                                    hipDevResource* remainder, unsigned flags, hipDevSmResourceGroupParams* sizes);
SHEAF_HIP_API hipDevResourceGenerateDesc(hipDevResourceDesc_t* description, hipDevResource* resources, unsigned count);

SHEAF_HIP_API hipGreenCtxCreate(hipExecutionCtx_t* context, hipDevResourceDesc_t description, int device,
                                unsigned flags);
SHEAF_HIP_API hipDeviceGetExecutionCtx(hipExecutionCtx_t* context, int device);
/* Detaches its streams. Work that has been queued still runs. */
SHEAF_HIP_API hipExecutionCtxDestroy(hipExecutionCtx_t context);
SHEAF_HIP_API hipExecutionCtxStreamCreate(hipStream_t* stream, hipExecutionCtx_t context, unsigned flags, int priority);
SHEAF_HIP_API hipExecutionCtxGetDevice(int* device, hipExecutionCtx_t context);
SHEAF_HIP_API hipExecutionCtxGetId(hipExecutionCtx_t context, unsigned long long* id);
SHEAF_HIP_API hipExecutionCtxRecordEvent(hipExecutionCtx_t context, hipEvent_t event);
SHEAF_HIP_API hipExecutionCtxWaitEvent(hipExecutionCtx_t context, hipEvent_t event);
SHEAF_HIP_API hipExecutionCtxSynchronize(hipExecutionCtx_t context);

/* A bit for each multiprocessor. The mask grows to whole parts of the size that the device can be split into. */
SHEAF_HIP_API hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask);
SHEAF_HIP_API hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask);
