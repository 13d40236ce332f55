/* Streams, events, and host code that runs in a stream's order. */
#pragma once

#include <hip/api/error.h>

typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;

#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1

#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1
#define hipEventDisableTiming 0x2
#define hipEventInterprocess 0x4
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000

#define hipStreamWaitValueGte 0x0
#define hipStreamWaitValueEq 0x1
#define hipStreamWaitValueAnd 0x2
#define hipStreamWaitValueNor 0x3

typedef void (*hipHostFn_t)(void* data);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void* data);

SHEAF_HIP_API hipStreamCreate(hipStream_t* stream);
SHEAF_HIP_API hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
SHEAF_HIP_API hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority);
/* Returns at once. Work that has been queued still runs. */
SHEAF_HIP_API hipStreamDestroy(hipStream_t stream);
SHEAF_HIP_API hipStreamGetFlags(hipStream_t stream, unsigned* flags);
SHEAF_HIP_API hipStreamGetPriority(hipStream_t stream, int* priority);
SHEAF_HIP_API hipStreamGetDevice(hipStream_t stream, int* device);
/* The stream's device, or -1. */
static inline int hipGetStreamDeviceId(hipStream_t stream) {
  int device = -1;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}
SHEAF_HIP_API hipStreamGetId(hipStream_t stream, unsigned long long* id);
SHEAF_HIP_API hipStreamQuery(hipStream_t stream);
SHEAF_HIP_API hipStreamSynchronize(hipStream_t stream);
SHEAF_HIP_API hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags SHEAF_HIP_DEFAULT(0));

SHEAF_HIP_API hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data);
SHEAF_HIP_API hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags);

SHEAF_HIP_API hipStreamWriteValue32(hipStream_t stream, void* address, uint32_t value, unsigned flags);
SHEAF_HIP_API hipStreamWriteValue64(hipStream_t stream, void* address, uint64_t value, unsigned flags);
/* The host must be able to read the value. */
SHEAF_HIP_API hipStreamWaitValue32(hipStream_t stream, void* address, uint32_t value, unsigned flags,
                                   uint32_t mask SHEAF_HIP_DEFAULT(UINT32_MAX));
SHEAF_HIP_API hipStreamWaitValue64(hipStream_t stream, void* address, uint64_t value, unsigned flags,
                                   uint64_t mask SHEAF_HIP_DEFAULT(UINT64_MAX));

SHEAF_HIP_API hipEventCreate(hipEvent_t* event);
SHEAF_HIP_API hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
SHEAF_HIP_API hipEventDestroy(hipEvent_t event);
SHEAF_HIP_API hipEventRecord(hipEvent_t event, hipStream_t stream SHEAF_HIP_DEFAULT(nullptr));
SHEAF_HIP_API hipEventQuery(hipEvent_t event);
SHEAF_HIP_API hipEventSynchronize(hipEvent_t event);
SHEAF_HIP_API hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);
