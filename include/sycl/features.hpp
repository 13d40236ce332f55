// The macros that tell a program what this implementation has.
#pragma once

#include <sheaf/detail/builtins.hpp>
#include <sycl/detail/kernel_attributes.hpp>

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#define SYCL_IMPLEMENTATION_SHEAF 1
// The date of the oneAPI release whose forms of the extensions Sheaf has. Programs compare it to pick among the forms.
#ifndef __SYCL_COMPILER_VERSION
#define __SYCL_COMPILER_VERSION 20250101
#endif
// That release's library. Without a version, SYCLomatic's headers take forms from before SYCL 2020.
#if defined(__SHEAF_AS_ONEAPI__) && !defined(__LIBSYCL_MAJOR_VERSION)
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0
#endif
#define SYCL_FEATURE_SET_FULL 1
#define SYCL_DEVICE_COPYABLE 1

#ifndef SYCL_EXTERNAL
#define SYCL_EXTERNAL SHEAF_EXTERNAL
#endif

#define SYCL_KHR_DEFAULT_CONTEXT 1
#define SYCL_KHR_QUEUE_EMPTY_QUERY 1

// Other extensions define their macros in their own headers.
#define SYCL_EXT_CODEPLAY_ENQUEUE_NATIVE_COMMAND 1
#define SYCL_EXT_INTEL_QUEUE_IMMEDIATE_COMMAND_LIST 1
#define SYCL_EXT_ONEAPI_ASSERT 1
#define SYCL_EXT_ONEAPI_BFLOAT16 1
#define SYCL_EXT_ONEAPI_BFLOAT16_MATH_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_DEFAULT_CONTEXT 1
#define SYCL_EXT_ONEAPI_DISCARD_QUEUE_EVENTS 1
#define SYCL_EXT_ONEAPI_DOT_ACCUMULATE 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND 1
#define SYCL_EXT_ONEAPI_MAX_WORK_GROUP_QUERY 1
#define SYCL_EXT_ONEAPI_MEMCPY2D 1
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_EXT_ONEAPI_PEER_ACCESS 1
#define SYCL_EXT_ONEAPI_QUEUE_EMPTY 1
#define SYCL_EXT_ONEAPI_QUEUE_PRIORITY 1
#define SYCL_EXT_ONEAPI_USM_DEVICE_READ_ONLY 1

// The plug-in gives a file a device pass if it names the pass's macros, so no header of Sheaf's may name them to it.
#ifdef __SHEAF_PLUGIN__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma sheaf_sycl
#pragma clang diagnostic pop
#elif defined(__clang__) && __clang_major__ >= 14
#pragma push_macro("__SYCL_DEVICE_ONLY__")
#undef __SYCL_DEVICE_ONLY__
#define __SYCL_DEVICE_ONLY__
#pragma clang deprecated(__SYCL_DEVICE_ONLY__, "there is no device pass without Sheaf's plug-in, so use sheaf++")
// Only a final macro stays deprecated once it is undefined.
#pragma clang final(__SYCL_DEVICE_ONLY__)
#pragma clang diagnostic warning "-Wdeprecated-pragma"
#pragma pop_macro("__SYCL_DEVICE_ONLY__")
#endif
