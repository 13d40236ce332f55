// Intel's queries about a device. Each has an aspect, and throws `errc::feature_not_supported` where that is missing.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#define SYCL_EXT_INTEL_DEVICE_INFO 6

namespace sycl::detail {
using uuid_type = std::array<unsigned char, 16>;
}

// clang-format off
// The query, its type, and its aspect without "ext_intel_".
#define SHEAF_INTEL_DEVICE_INFO(X) \
  X(device_id, std::uint32_t, device_id) X(uuid, sycl::detail::uuid_type, device_info_uuid) \
  X(pci_address, std::string, pci_address) X(free_memory, std::uint64_t, free_memory) \
  X(memory_clock_rate, std::uint32_t, memory_clock_rate) X(memory_bus_width, std::uint32_t, memory_bus_width) \
  X(max_mem_bandwidth, std::uint64_t, max_mem_bandwidth) X(gpu_eu_count, std::uint32_t, gpu_eu_count) \
  X(gpu_eu_simd_width, std::uint32_t, gpu_eu_simd_width) X(gpu_slices, std::uint32_t, gpu_slices) \
  X(gpu_subslices_per_slice, std::uint32_t, gpu_subslices_per_slice) \
  X(gpu_eu_count_per_subslice, std::uint32_t, gpu_eu_count_per_subslice) \
  X(gpu_hw_threads_per_eu, std::uint32_t, gpu_hw_threads_per_eu)

#define SHEAF_DESCRIPTOR(name, type, aspect) struct name { using return_type = type; };
namespace sycl::ext::intel::info::device { SHEAF_INTEL_DEVICE_INFO(SHEAF_DESCRIPTOR) }
#undef SHEAF_DESCRIPTOR

// Their older names, which migrated CUDA code still has.
#define SHEAF_OLDER_NAME(name, type, aspect) using ext_intel_##aspect = ext::intel::info::device::name;
namespace sycl::info::device { SHEAF_INTEL_DEVICE_INFO(SHEAF_OLDER_NAME) }
#undef SHEAF_OLDER_NAME
// clang-format on
