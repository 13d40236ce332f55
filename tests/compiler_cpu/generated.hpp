// What a generated kernel needs, in HIP or on the built-ins, and the list of those that the test is linked with.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include "compiler_cpu/generated_data.hpp"

namespace sheaf::test {

// Each source is compiled in several modes, into a namespace `MODE`.
struct Entry {
  Entry(u32 seed, const char* mode, const detail::kernel_record& record);
  Entry(u32 seed, const char* mode, void (*hip_kernel)(Data));
};

#ifdef __HIP__
#define SHEAF_LOCAL_VARIABLE __shared__
#define SHEAF_IN_LOCKSTEP
SHEAF_TEST_FUNCTION u32 lane_count() { return warpSize; }
SHEAF_TEST_FUNCTION u32 shuffle(u32 mask, u32 value, u32 lane) { return __shfl_sync(mask, value, lane); }
SHEAF_TEST_FUNCTION u32 shuffle(u32 value, u32 lane) { return __shfl(value, lane); }
SHEAF_TEST_FUNCTION u32 ballot(u32 mask, bool vote) { return __ballot_sync(mask, vote); }
SHEAF_TEST_FUNCTION u32 ballot(bool vote) { return __ballot(vote); }
#else
#define SHEAF_LOCAL_VARIABLE SHEAF_GROUP_LOCAL static thread_local
#define SHEAF_IN_LOCKSTEP volatile
SHEAF_TEST_FUNCTION u32 lane_count() { return __sheaf_sub_group_size(); }
SHEAF_TEST_FUNCTION u32 shuffle(u32 mask, u32 value, u32 lane) { return __sheaf_shuffle(mask, value, lane); }
SHEAF_TEST_FUNCTION u32 shuffle(u32 value, u32 lane) { return shuffle(__sheaf_active_lanes(), value, lane); }
SHEAF_TEST_FUNCTION u32 ballot(u32 mask, bool vote) { return __sheaf_ballot(mask, vote); }
SHEAF_TEST_FUNCTION u32 ballot(bool vote) { return ballot(__sheaf_active_lanes(), vote); }
#endif
SHEAF_TEST_FUNCTION void barrier() { __sheaf_group_barrier(); }

}  // namespace sheaf::test

#define SHEAF_TEXT_OF(name) #name
#define SHEAF_EXPANDED_TEXT_OF(name) SHEAF_TEXT_OF(name)
#define MODE_NAME SHEAF_EXPANDED_TEXT_OF(MODE)

#define SHEAF_KERNEL_VARIABLES                                                                                     \
  const u32 x = __sheaf_local_id(0), y = __sheaf_local_id(1), lanes = lane_count();                                \
  const u32 size = __sheaf_local_size(0) * __sheaf_local_size(1) * __sheaf_local_size(2);                          \
  const u32 me = x + __sheaf_local_size(0) * (y + __sheaf_local_size(1) * __sheaf_local_id(2));                    \
  const u32 group = __sheaf_group_id(0) +                                                                          \
                    __sheaf_group_count(0) * (__sheaf_group_id(1) + __sheaf_group_count(1) * __sheaf_group_id(2)); \
  const u32 id = group * size + me;                                                                                \
  u32* tile = static_cast<u32*>(__sheaf_local_memory());                                                           \
  SHEAF_LOCAL_VARIABLE u32 mine[1024] __attribute__((aligned(8)));                                                 \
  SHEAF_LOCAL_VARIABLE SHEAF_IN_LOCKSTEP u32 cells[1024];                                                          \
  SHEAF_LOCAL_VARIABLE u32 sync[sync_words], first, second;                                                        \
  SHEAF_ITEM_VARIABLES
