/* Compiles HIP while the program runs, with the sheaf++ that is installed beside the runtime. */
#pragma once

#include <stddef.h>

#include <hip/api/error.h>

#define SHEAF_HIPRTC_RESULTS(X)                            \
  X(HIPRTC_SUCCESS, 0)                                     \
  X(HIPRTC_ERROR_OUT_OF_MEMORY, 1)                         \
  X(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE, 2)              \
  X(HIPRTC_ERROR_INVALID_INPUT, 3)                         \
  X(HIPRTC_ERROR_INVALID_PROGRAM, 4)                       \
  X(HIPRTC_ERROR_INVALID_OPTION, 5)                        \
  X(HIPRTC_ERROR_COMPILATION, 6)                           \
  X(HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7)             \
  X(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, 8) \
  X(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, 9)   \
  X(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, 10)            \
  X(HIPRTC_ERROR_INTERNAL_ERROR, 11)                       \
  X(HIPRTC_ERROR_LINKING, 100)

typedef enum hiprtcResult SHEAF_HIP_INT {
#define SHEAF_HIPRTC_RESULT(name, number) name = (number),
  SHEAF_HIPRTC_RESULTS(SHEAF_HIPRTC_RESULT)
#undef SHEAF_HIPRTC_RESULT
} hiprtcResult;

typedef struct _hiprtcProgram* hiprtcProgram;

SHEAF_HIP_EXPORT const char* hiprtcGetErrorString(hiprtcResult result);
SHEAF_HIP_EXPORT hiprtcResult hiprtcVersion(int* major, int* minor);

/* A header's name is a relative path with no `..` in it. */
SHEAF_HIP_EXPORT hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                                  int header_count, const char* const* headers,
                                                  const char* const* header_names);
SHEAF_HIP_EXPORT hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program);

/* The expression names a kernel, or is the address of a variable. */
SHEAF_HIP_EXPORT hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression);
/* The options are sheaf++'s. */
SHEAF_HIP_EXPORT hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char* const* options);
/* The name lasts until the program is compiled again or destroyed. */
SHEAF_HIP_EXPORT hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression, const char** name);

/* The log's size counts its null byte, but is zero if there is nothing to say. */
SHEAF_HIP_EXPORT hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes);
SHEAF_HIP_EXPORT hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log);
SHEAF_HIP_EXPORT hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes);
SHEAF_HIP_EXPORT hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code);
