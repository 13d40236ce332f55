// The descriptors of `get_info`, from one table for each class. The library has the answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

namespace sycl {

class context;
class device;
class kernel_id;
class platform;

namespace info {

enum class device_type : unsigned { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property { no_partition, partition_equally, partition_by_counts, partition_by_affinity_domain };
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type { none, local, global };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float,
};
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete };

// clang-format off
#define SHEAF_PLATFORM_INFO(X) \
  X(profile, std::string) X(version, std::string) X(name, std::string) X(vendor, std::string) \
  X(extensions, std::vector<std::string>)

#define SHEAF_CAPABILITY_INFO(X) \
  X(atomic_memory_order_capabilities, std::vector<sycl::memory_order>) \
  X(atomic_fence_order_capabilities, std::vector<sycl::memory_order>) \
  X(atomic_memory_scope_capabilities, std::vector<sycl::memory_scope>) \
  X(atomic_fence_scope_capabilities, std::vector<sycl::memory_scope>)

#define SHEAF_CONTEXT_INFO(X) X(platform, sycl::platform) X(devices, std::vector<sycl::device>) SHEAF_CAPABILITY_INFO(X)

#define SHEAF_VECTOR_WIDTH_INFO(X, kind) \
  X(kind##_char, std::uint32_t) X(kind##_short, std::uint32_t) X(kind##_int, std::uint32_t) \
  X(kind##_long, std::uint32_t) X(kind##_long_long, std::uint32_t) X(kind##_float, std::uint32_t) \
  X(kind##_double, std::uint32_t) X(kind##_half, std::uint32_t)

#define SHEAF_IMAGE_INFO(X) \
  X(image_support, bool) X(max_read_image_args, std::uint32_t) X(max_write_image_args, std::uint32_t) \
  X(image2d_max_height, std::size_t) X(image2d_max_width, std::size_t) X(image3d_max_height, std::size_t) \
  X(image3d_max_width, std::size_t) X(image3d_max_depth, std::size_t) X(image_max_buffer_size, std::size_t) \
  X(image_max_array_size, std::size_t) X(max_samplers, std::uint32_t)

#define SHEAF_DEVICE_INFO(X) \
  X(device_type, info::device_type) X(vendor_id, std::uint32_t) X(max_compute_units, std::uint32_t) \
  X(max_work_item_dimensions, std::uint32_t) X(max_work_group_size, std::size_t) \
  X(max_num_sub_groups, std::uint32_t) X(sub_group_independent_forward_progress, bool) \
  X(sub_group_sizes, std::vector<std::size_t>) \
  SHEAF_VECTOR_WIDTH_INFO(X, preferred_vector_width) SHEAF_VECTOR_WIDTH_INFO(X, native_vector_width) \
  X(max_clock_frequency, std::uint32_t) X(address_bits, std::uint32_t) X(max_mem_alloc_size, std::uint64_t) \
  SHEAF_IMAGE_INFO(X) X(max_parameter_size, std::size_t) X(mem_base_addr_align, std::uint32_t) \
  X(half_fp_config, std::vector<info::fp_config>) X(single_fp_config, std::vector<info::fp_config>) \
  X(double_fp_config, std::vector<info::fp_config>) X(global_mem_cache_type, info::global_mem_cache_type) \
  X(global_mem_cache_line_size, std::uint32_t) X(global_mem_cache_size, std::uint64_t) \
  X(global_mem_size, std::uint64_t) X(max_constant_buffer_size, std::uint64_t) X(max_constant_args, std::uint32_t) \
  X(local_mem_type, info::local_mem_type) X(local_mem_size, std::uint64_t) X(error_correction_support, bool) \
  X(host_unified_memory, bool) SHEAF_CAPABILITY_INFO(X) X(profiling_timer_resolution, std::size_t) \
  X(is_endian_little, bool) X(is_available, bool) X(is_compiler_available, bool) X(is_linker_available, bool) \
  X(execution_capabilities, std::vector<info::execution_capability>) X(queue_profiling, bool) \
  X(built_in_kernels, std::vector<std::string>) X(built_in_kernel_ids, std::vector<sycl::kernel_id>) \
  X(platform, sycl::platform) X(name, std::string) X(vendor, std::string) X(driver_version, std::string) \
  X(profile, std::string) X(version, std::string) X(backend_version, std::string) \
  X(aspects, std::vector<sycl::aspect>) X(extensions, std::vector<std::string>) X(printf_buffer_size, std::size_t) \
  X(preferred_interop_user_sync, bool) X(parent_device, sycl::device) X(partition_max_sub_devices, std::uint32_t) \
  X(partition_properties, std::vector<info::partition_property>) \
  X(partition_affinity_domains, std::vector<info::partition_affinity_domain>) \
  X(partition_type_property, info::partition_property) \
  X(partition_type_affinity_domain, info::partition_affinity_domain) X(reference_count, std::uint32_t)

#define SHEAF_QUEUE_INFO(X) X(context, sycl::context) X(device, sycl::device)
#define SHEAF_EVENT_INFO(X) X(command_execution_status, info::event_command_status)
#define SHEAF_EVENT_PROFILING_INFO(X) \
  X(command_submit, std::uint64_t) X(command_start, std::uint64_t) X(command_end, std::uint64_t)

#define SHEAF_KERNEL_INFO(X) X(num_args, std::uint32_t) X(attributes, std::string)
#define SHEAF_KERNEL_DEVICE_INFO(X) \
  X(global_work_size, sycl::range<3>) X(work_group_size, std::size_t) X(compile_work_group_size, sycl::range<3>) \
  X(preferred_work_group_size_multiple, std::size_t) X(private_mem_size, std::size_t) \
  X(max_num_sub_groups, std::uint32_t) X(compile_num_sub_groups, std::uint32_t) \
  X(max_sub_group_size, std::uint32_t) X(compile_sub_group_size, std::uint32_t)

#define SHEAF_DESCRIPTOR(name, type) struct name { using return_type = type; };
namespace platform { SHEAF_PLATFORM_INFO(SHEAF_DESCRIPTOR) }
namespace context { SHEAF_CONTEXT_INFO(SHEAF_DESCRIPTOR) }
namespace device { SHEAF_DEVICE_INFO(SHEAF_DESCRIPTOR) }
namespace queue { SHEAF_QUEUE_INFO(SHEAF_DESCRIPTOR) }
namespace event { SHEAF_EVENT_INFO(SHEAF_DESCRIPTOR) }
namespace event_profiling { SHEAF_EVENT_PROFILING_INFO(SHEAF_DESCRIPTOR) }
namespace kernel { SHEAF_KERNEL_INFO(SHEAF_DESCRIPTOR) }
namespace kernel_device_specific { SHEAF_KERNEL_DEVICE_INFO(SHEAF_DESCRIPTOR) }
#undef SHEAF_DESCRIPTOR
// clang-format on

namespace device {
template <int Dimensions = 3>
struct max_work_item_sizes {
  using return_type = sycl::range<Dimensions>;
};
}  // namespace device

}  // namespace info

namespace ext::oneapi::info::device {
using num_compute_units = sycl::info::device::max_compute_units;
}

namespace ext::oneapi::experimental::info::device {
template <int Dimensions>
struct max_work_groups {
  using return_type = id<Dimensions>;
};
struct max_global_work_groups {
  using return_type = std::size_t;
};
}  // namespace ext::oneapi::experimental::info::device

}  // namespace sycl
