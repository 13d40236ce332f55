// The answers to `get_info` on devices, platforms and contexts.
#include <algorithm>
#include <bit>

#include <sheaf/detail/builtins.hpp>
#include <sheaf/detail/sampling.hpp>
#include <sycl/kernel.hpp>

#include "faces/sycl/bridge.hpp"
#include "faces/sycl/requirements.hpp"
#include "support/version.hpp"

namespace sycl {
namespace {

namespace core = sheaf::detail;
using core::backend::Capabilities;
using detail::contains;

std::vector<aspect> aspects_of(const device& target) {
#define SHEAF_ASPECT(name) aspect::name,
  std::vector<aspect> aspects{SHEAF_ASPECTS(SHEAF_ASPECT)};
#undef SHEAF_ASPECT
  std::erase_if(aspects, [&](aspect feature) { return !target.has(feature); });
  return aspects;
}

std::vector<std::string> extensions_of(const Capabilities& facts) {
  std::vector<std::string> names;
  if (facts.has_fp16) names.emplace_back("cl_khr_fp16");
  if (facts.has_fp64) names.emplace_back("cl_khr_fp64");
  if (facts.has_atomic64) names.emplace_back("cl_khr_int64_base_atomics");
  return names;
}

std::vector<info::fp_config> fp_configs(bool has_type) {
  if (!has_type) return {};
  using enum info::fp_config;
  return {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
}

std::vector<memory_order> memory_orders() {
  using enum memory_order;
  return {relaxed, acquire, release, acq_rel, seq_cst};
}

std::vector<memory_scope> memory_scopes() {
  return {memory_scope::work_item, memory_scope::sub_group, memory_scope::work_group, memory_scope::device,
          memory_scope::system};
}

// A type that the device lacks has no size.
std::uint32_t vector_width(const Capabilities& facts, std::uint32_t element_size) {
  if (element_size == 0) return 0;
  return facts.is_gpu ? 1 : std::max(facts.vector_bytes / element_size, 1U);
}

// Of images, which are the largest.
std::uint32_t accessors_in_closure(const Capabilities& facts) {
  constexpr std::size_t accessor_bytes = 128;
  return std::min<std::size_t>(facts.max_closure_bytes, UINT32_MAX) / accessor_bytes;
}

// `self` is what is asked, and `facts` describes its first device.
#define SHEAF_ANSWER(Space, name, ...)                                                         \
  info::Space::name::return_type answer(info::Space::name, [[maybe_unused]] const Space& self, \
                                        [[maybe_unused]] const Capabilities& facts) {          \
    return __VA_ARGS__;                                                                        \
  }
#define SHEAF_CAPABILITY_ANSWERS(Space)                                  \
  SHEAF_ANSWER(Space, atomic_memory_order_capabilities, memory_orders()) \
  SHEAF_ANSWER(Space, atomic_fence_order_capabilities, memory_orders())  \
  SHEAF_ANSWER(Space, atomic_memory_scope_capabilities, memory_scopes()) \
  SHEAF_ANSWER(Space, atomic_fence_scope_capabilities, memory_scopes())
#define SHEAF_WIDTH_ANSWERS(type, size)                                          \
  SHEAF_ANSWER(device, preferred_vector_width_##type, vector_width(facts, size)) \
  SHEAF_ANSWER(device, native_vector_width_##type, vector_width(facts, size))

SHEAF_ANSWER(platform, profile, "FULL_PROFILE")
SHEAF_ANSWER(platform, version, std::string("Sheaf ") + core::version())
SHEAF_ANSWER(platform, name, detail::unwrap(self).backend().platform_name)
SHEAF_ANSWER(platform, vendor, "Sheaf")
SHEAF_ANSWER(platform, extensions, {})

SHEAF_ANSWER(context, platform, self.get_platform())
SHEAF_ANSWER(context, devices, self.get_devices())
SHEAF_CAPABILITY_ANSWERS(context)

SHEAF_ANSWER(device, device_type, self.is_gpu() ? info::device_type::gpu : info::device_type::cpu)
SHEAF_ANSWER(device, vendor_id, facts.vendor_id)
SHEAF_ANSWER(device, max_compute_units, facts.compute_units)
SHEAF_ANSWER(device, max_work_item_dimensions, 3)
SHEAF_ANSWER(device, max_work_group_size, facts.max_group_size)
SHEAF_ANSWER(device, max_num_sub_groups, facts.max_group_size / core::min_sub_group_size)
SHEAF_ANSWER(device, sub_group_independent_forward_progress, facts.is_gpu)
SHEAF_ANSWER(device, sub_group_sizes, detail::listed_sub_group_sizes(facts))
SHEAF_WIDTH_ANSWERS(char, 1)
SHEAF_WIDTH_ANSWERS(short, 2)
SHEAF_WIDTH_ANSWERS(int, 4)
SHEAF_WIDTH_ANSWERS(long, 8)
SHEAF_WIDTH_ANSWERS(long_long, 8)
SHEAF_WIDTH_ANSWERS(half, facts.has_fp16 ? 2 : 0)
SHEAF_WIDTH_ANSWERS(float, 4)
SHEAF_WIDTH_ANSWERS(double, facts.has_fp64 ? 8 : 0)
SHEAF_ANSWER(device, max_clock_frequency, facts.clock_khz / 1000)
SHEAF_ANSWER(device, address_bits, 8 * sizeof(void*))
SHEAF_ANSWER(device, max_mem_alloc_size, facts.max_allocation_bytes)
SHEAF_ANSWER(device, image_support, true)
SHEAF_ANSWER(device, max_read_image_args, accessors_in_closure(facts))
SHEAF_ANSWER(device, max_write_image_args, accessors_in_closure(facts))
SHEAF_ANSWER(device, max_samplers, accessors_in_closure(facts))
SHEAF_ANSWER(device, image2d_max_height, core::max_image_extent)
SHEAF_ANSWER(device, image2d_max_width, core::max_image_extent)
SHEAF_ANSWER(device, image3d_max_height, core::max_image_extent)
SHEAF_ANSWER(device, image3d_max_width, core::max_image_extent)
SHEAF_ANSWER(device, image3d_max_depth, core::max_image_extent)
SHEAF_ANSWER(device, image_max_array_size, core::max_image_extent)
SHEAF_ANSWER(device, image_max_buffer_size, core::max_image_length)
SHEAF_ANSWER(device, max_parameter_size, std::min<std::size_t>(facts.max_closure_bytes, UINT32_MAX))
SHEAF_ANSWER(device, mem_base_addr_align, 8 * 128)
SHEAF_ANSWER(device, half_fp_config, fp_configs(facts.has_fp16))
SHEAF_ANSWER(device, single_fp_config, fp_configs(true))
SHEAF_ANSWER(device, double_fp_config, fp_configs(facts.has_fp64))
SHEAF_ANSWER(device, global_mem_cache_type, info::global_mem_cache_type::read_write)
SHEAF_ANSWER(device, global_mem_cache_line_size, facts.cache_line_bytes)
SHEAF_ANSWER(device, global_mem_cache_size, facts.cache_bytes)
SHEAF_ANSWER(device, global_mem_size, facts.memory_bytes)
SHEAF_ANSWER(device, max_constant_buffer_size, facts.memory_bytes)
SHEAF_ANSWER(device, max_constant_args, std::min<std::size_t>(facts.max_closure_bytes, UINT32_MAX) / 48)
SHEAF_ANSWER(device, local_mem_type, facts.is_gpu ? info::local_mem_type::local : info::local_mem_type::global)
SHEAF_ANSWER(device, local_mem_size, facts.local_memory_bytes)
SHEAF_ANSWER(device, error_correction_support, facts.corrects_errors)
SHEAF_ANSWER(device, host_unified_memory, facts.uses_host_memory)
SHEAF_CAPABILITY_ANSWERS(device)
SHEAF_ANSWER(device, profiling_timer_resolution, facts.timer_resolution_ns)
SHEAF_ANSWER(device, is_endian_little, std::endian::native == std::endian::little)
SHEAF_ANSWER(device, is_available, !detail::unwrap(self).is_closed())
SHEAF_ANSWER(device, is_compiler_available, true)
SHEAF_ANSWER(device, is_linker_available, true)
SHEAF_ANSWER(device, execution_capabilities, {info::execution_capability::exec_kernel})
SHEAF_ANSWER(device, queue_profiling, true)
SHEAF_ANSWER(device, built_in_kernels, {})
SHEAF_ANSWER(device, built_in_kernel_ids, {})
SHEAF_ANSWER(device, platform, self.get_platform())
SHEAF_ANSWER(device, name, facts.name)
SHEAF_ANSWER(device, vendor, facts.vendor)
SHEAF_ANSWER(device, driver_version, facts.driver_version)
SHEAF_ANSWER(device, profile, "FULL_PROFILE")
SHEAF_ANSWER(device, version, facts.architecture)
SHEAF_ANSWER(device, backend_version, facts.driver_version)
SHEAF_ANSWER(device, aspects, aspects_of(self))
SHEAF_ANSWER(device, extensions, extensions_of(facts))
SHEAF_ANSWER(device, printf_buffer_size, 1 << 20)
SHEAF_ANSWER(device, preferred_interop_user_sync, true)
SHEAF_ANSWER(device, parent_device, (detail::fail(errc::invalid, "the device is not a sub-device"), self))
SHEAF_ANSWER(device, reference_count, 0)
SHEAF_ANSWER(device, partition_max_sub_devices, 0)
SHEAF_ANSWER(device, partition_properties, {})
SHEAF_ANSWER(device, partition_affinity_domains, {})
SHEAF_ANSWER(device, partition_type_property, info::partition_property::no_partition)
SHEAF_ANSWER(device, partition_type_affinity_domain, info::partition_affinity_domain::not_applicable)

template <int Dimensions>
range<Dimensions> answer(info::device::max_work_item_sizes<Dimensions>, const device& /*self*/,
                         const Capabilities& facts) {
  range<Dimensions> sizes;
  for (int axis = 0; axis < Dimensions; ++axis) sizes[Dimensions - 1 - axis] = facts.max_local[axis];
  return sizes;
}

}  // namespace

template <class Param>
detail::crossing_t<typename Param::return_type> device::query() const {
  return detail::crossing_t<typename Param::return_type>(answer(Param{}, *this, impl_->capabilities()));
}

template <class Param>
detail::crossing_t<typename Param::return_type> platform::query() const {
  return detail::crossing_t<typename Param::return_type>(
      answer(Param{}, *this, impl_->devices().front()->capabilities()));
}

template <class Param>
detail::crossing_t<typename Param::return_type> context::query() const {
  return detail::crossing_t<typename Param::return_type>(
      answer(Param{}, *this, detail::unwrap(*this).devices().front()->capabilities()));
}

#define SHEAF_FOR_DEVICE(name, type) SHEAF_INSTANTIATE_INFO(device, query, device, name, )
#define SHEAF_FOR_PLATFORM(name, type) SHEAF_INSTANTIATE_INFO(platform, query, platform, name, )
#define SHEAF_FOR_CONTEXT(name, type) SHEAF_INSTANTIATE_INFO(context, query, context, name, )
SHEAF_DEVICE_INFO(SHEAF_FOR_DEVICE)
SHEAF_FOR_DEVICE(max_work_item_sizes<1>, )
SHEAF_FOR_DEVICE(max_work_item_sizes<2>, )
SHEAF_FOR_DEVICE(max_work_item_sizes<3>, )
SHEAF_PLATFORM_INFO(SHEAF_FOR_PLATFORM)
SHEAF_CONTEXT_INFO(SHEAF_FOR_CONTEXT)

bool device::lists_extension(const char* extension) const {
  return contains(get_info<info::device::extensions>(), std::string(extension));
}

bool platform::has(aspect feature) const {
  return std::ranges::all_of(get_devices(), [&](const device& member) { return member.has(feature); });
}

bool platform::lists_extension(const char* extension) const {
  return std::ranges::all_of(get_devices(), [&](const device& member) { return member.has_extension(extension); });
}

}  // namespace sycl
