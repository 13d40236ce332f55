/* HIP's error codes, and the macros that all of its functions are declared with. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SHEAF_HIP_EXPORT extern "C" __attribute__((visibility("default")))
#define SHEAF_HIP_DEFAULT(value) = value
/* With no fixed type, a value that is not an enumerator could not even be refused. */
#define SHEAF_HIP_INT : int
#else
#define SHEAF_HIP_EXPORT __attribute__((visibility("default")))
#define SHEAF_HIP_DEFAULT(value)
#define SHEAF_HIP_INT
#endif
#define SHEAF_HIP_API SHEAF_HIP_EXPORT hipError_t

/* The name after `hipError`, the value, and the text. */
#define SHEAF_HIP_ERRORS(X)                                                                               \
  X(InvalidValue, 1, "invalid argument")                                                                  \
  X(OutOfMemory, 2, "out of memory")                                                                      \
  X(NotInitialized, 3, "initialization error")                                                            \
  X(Deinitialized, 4, "driver shutting down")                                                             \
  X(ProfilerDisabled, 5, "the profiler is disabled")                                                      \
  X(ProfilerNotInitialized, 6, "the profiler has not been initialized")                                   \
  X(ProfilerAlreadyStarted, 7, "the profiler has already started")                                        \
  X(ProfilerAlreadyStopped, 8, "the profiler has already stopped")                                        \
  X(InvalidConfiguration, 9, "invalid configuration argument")                                            \
  X(InvalidPitchValue, 12, "invalid pitch argument")                                                      \
  X(InvalidSymbol, 13, "invalid device symbol")                                                           \
  X(InvalidDevicePointer, 17, "invalid device pointer")                                                   \
  X(InvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                                      \
  X(InsufficientDriver, 35, "the driver is too old")                                                      \
  X(MissingConfiguration, 52, "the kernel was called without a launch configuration")                     \
  X(PriorLaunchFailure, 53, "an earlier launch failed")                                                   \
  X(InvalidDeviceFunction, 98, "invalid device function")                                                 \
  X(NoDevice, 100, "no device was found")                                                                 \
  X(InvalidDevice, 101, "invalid device ordinal")                                                         \
  X(InvalidImage, 200, "the driver rejected the kernel's code")                                           \
  X(InvalidContext, 201, "invalid device context")                                                        \
  X(ContextAlreadyCurrent, 202, "the context is already current")                                         \
  X(MapFailed, 205, "mapping failed")                                                                     \
  X(UnmapFailed, 206, "unmapping failed")                                                                 \
  X(ArrayIsMapped, 207, "the array is mapped")                                                            \
  X(AlreadyMapped, 208, "the resource is already mapped")                                                 \
  X(NoBinaryForGpu, 209, "the program has no code for this kernel on this device")                        \
  X(AlreadyAcquired, 210, "the resource has already been acquired")                                       \
  X(NotMapped, 211, "the resource is not mapped")                                                         \
  X(NotMappedAsArray, 212, "the resource is not mapped as an array")                                      \
  X(NotMappedAsPointer, 213, "the resource is not mapped as a pointer")                                   \
  X(ECCNotCorrectable, 214, "uncorrectable memory error")                                                 \
  X(UnsupportedLimit, 215, "the device has no such limit")                                                \
  X(ContextAlreadyInUse, 216, "another thread is using the context")                                      \
  X(PeerAccessUnsupported, 217, "these devices cannot reach each other's memory")                         \
  X(InvalidKernelFile, 218, "invalid kernel file")                                                        \
  X(InvalidGraphicsContext, 219, "invalid graphics context")                                              \
  X(InvalidSource, 300, "invalid kernel source")                                                          \
  X(FileNotFound, 301, "file not found")                                                                  \
  X(SharedObjectSymbolNotFound, 302, "a symbol was not found in a shared object")                         \
  X(SharedObjectInitFailed, 303, "a shared object could not be initialized")                              \
  X(OperatingSystem, 304, "a call to the operating system failed")                                        \
  X(InvalidHandle, 400, "invalid resource handle")                                                        \
  X(IllegalState, 401, "the operation cannot be performed in the present state")                          \
  X(NotFound, 500, "named symbol not found")                                                              \
  X(NotReady, 600, "device not ready")                                                                    \
  X(IllegalAddress, 700, "an illegal memory access was encountered")                                      \
  X(LaunchOutOfResources, 701, "too many resources requested for launch")                                 \
  X(LaunchTimeOut, 702, "the launch timed out")                                                           \
  X(PeerAccessAlreadyEnabled, 704, "peer access is already enabled")                                      \
  X(PeerAccessNotEnabled, 705, "peer access has not been enabled")                                        \
  X(SetOnActiveProcess, 708, "the device is already in use in this process")                              \
  X(ContextIsDestroyed, 709, "context is destroyed")                                                      \
  X(Assert, 710, "an assertion failed in a kernel")                                                       \
  X(HostMemoryAlreadyRegistered, 712, "some of the memory is already registered")                         \
  X(HostMemoryNotRegistered, 713, "the memory is not registered")                                         \
  X(LaunchFailure, 719, "unspecified launch failure")                                                     \
  X(CooperativeLaunchTooLarge, 720, "too many blocks in a cooperative launch")                            \
  X(NotSupported, 801, "operation not supported")                                                         \
  X(StreamCaptureUnsupported, 900, "the operation is not allowed while a stream is capturing")            \
  X(StreamCaptureInvalidated, 901, "an earlier error has invalidated the capture")                        \
  X(StreamCaptureMerge, 902, "the operation would merge two captures")                                    \
  X(StreamCaptureUnmatched, 903, "the capture was not begun in this stream")                              \
  X(StreamCaptureUnjoined, 904, "the capture has forked work that was not joined")                        \
  X(StreamCaptureIsolation, 905, "a captured stream cannot depend on work outside its capture")           \
  X(StreamCaptureImplicit, 906, "the default stream would depend on a blocking stream that is capturing") \
  X(CapturedEvent, 907, "the event was last recorded in a capturing stream")                              \
  X(StreamCaptureWrongThread, 908, "the capture was begun by another thread")                             \
  X(GraphExecUpdateFailure, 910, "the graph differs too much for the executable graph to be updated")     \
  X(InvalidChannelDescriptor, 911, "invalid channel descriptor")                                          \
  X(InvalidTexture, 912, "invalid texture")                                                               \
  X(InvalidResourceType, 914, "invalid resource type")                                                    \
  X(InvalidResourceConfiguration, 915, "the resources cannot be split or combined in this way")           \
  X(StreamDetached, 916, "the stream's execution context has been destroyed")                             \
  X(Unknown, 999, "unknown error")                                                                        \
  X(RuntimeMemory, 1052, "the runtime could not get memory")                                              \
  X(RuntimeOther, 1053, "the runtime failed")

#define SHEAF_HIP_ERROR(name, value, text) hipError##name = value,
typedef enum hipError_t SHEAF_HIP_INT {
  hipSuccess = 0,
  SHEAF_HIP_ERRORS(SHEAF_HIP_ERROR) hipErrorMemoryAllocation = hipErrorOutOfMemory,
  hipErrorInitializationError = hipErrorNotInitialized,
  hipErrorMapBufferObjectFailed = hipErrorMapFailed,
  hipErrorInvalidResourceHandle = hipErrorInvalidHandle,
  hipErrorTbd = 1054,
} hipError_t;
#undef SHEAF_HIP_ERROR

/* The last call of this thread that failed. The first of these also forgets it. */
SHEAF_HIP_API hipGetLastError(void);
SHEAF_HIP_API hipPeekAtLastError(void);
/* What this thread's last call returned. */
SHEAF_HIP_API hipExtGetLastError(void);
SHEAF_HIP_EXPORT const char* hipGetErrorName(hipError_t error);
SHEAF_HIP_EXPORT const char* hipGetErrorString(hipError_t error);
