// What the library exports: the tables of functions that the loader asks for.
#include "level_zero/driver/tables.hpp"

// A loader of API 1.4 wants every table, even those that stay empty.
#define SHEAF_TABLE(Name, name)                                                             \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t, ze_##name##_dditable_t* table) { \
    test_driver::fill_table(*table);                                                        \
    return ZE_RESULT_SUCCESS;                                                               \
  }
#define SHEAF_EMPTY_TABLE(name)                                                      \
  extern "C" ZE_DLLEXPORT ze_result_t empty_##name() __asm__(#name "ProcAddrTable"); \
  ze_result_t empty_##name() { return ZE_RESULT_SUCCESS; }

SHEAF_ZE_TABLES(SHEAF_TABLE)

// clang-format off
#define SHEAF_UNUSED_TABLES(X) \
  X(zeGetCommandQueue) X(zeGetImage) X(zeGetFence) X(zeGetSampler) X(zeGetPhysicalMem) X(zeGetVirtualMem) \
  X(zesGetDriver) X(zesGetDevice) X(zesGetScheduler) X(zesGetPerformanceFactor) X(zesGetPower) X(zesGetFrequency) \
  X(zesGetEngine) X(zesGetStandby) X(zesGetFirmware) X(zesGetMemory) X(zesGetFabricPort) X(zesGetTemperature) \
  X(zesGetPsu) X(zesGetFan) X(zesGetLed) X(zesGetRas) X(zesGetDiagnostics) X(zetGetDevice) X(zetGetContext) \
  X(zetGetCommandList) X(zetGetModule) X(zetGetKernel) X(zetGetMetricGroup) X(zetGetMetric) X(zetGetMetricStreamer) \
  X(zetGetMetricQueryPool) X(zetGetMetricQuery) X(zetGetTracerExp) X(zetGetDebug)
// clang-format on
SHEAF_UNUSED_TABLES(SHEAF_EMPTY_TABLE)
