// What Sheaf uses of Level Zero that is newer than the headers in Debian 12, which are of API 1.4.
//
// It is all flags and structures for old functions, so an old loader passes it on to a new driver.
#pragma once

#include <level_zero/ze_api.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sheaf::detail::level_zero {

// The version that has all of it.
inline constexpr std::uint32_t least_api_version = ZE_MAKE_VERSION(1, 9);

inline constexpr ze_command_queue_flags_t in_order_flag = 2;

// An event of such a pool needs no reset, and stands for its latest signal.
inline constexpr const char* counter_based_extension = "ZE_experimental_event_pool_counter_based";
struct CounterBasedPool {
  std::uint32_t type = 0x20014;
  const void* next = nullptr;
  std::uint32_t flags = 1;  // For immediate lists.
};

struct IpVersion {
  std::uint32_t type = 0x1000f;
  const void* next = nullptr;
  std::uint32_t version = 0;
};

#ifdef ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME
static_assert(in_order_flag == ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
static_assert(std::string_view(counter_based_extension) == ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME);
static_assert(CounterBasedPool().type == ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
static_assert(CounterBasedPool().flags == ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE);
static_assert(offsetof(CounterBasedPool, flags) == offsetof(ze_event_pool_counter_based_exp_desc_t, flags));
static_assert(sizeof(CounterBasedPool) == sizeof(ze_event_pool_counter_based_exp_desc_t));
static_assert(IpVersion().type == ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
static_assert(offsetof(IpVersion, version) == offsetof(ze_device_ip_version_ext_t, ipVersion));
static_assert(sizeof(IpVersion) == sizeof(ze_device_ip_version_ext_t));
#endif

}  // namespace sheaf::detail::level_zero
