// What a kernel's attributes ask of a device.
#pragma once

#include <optional>
#include <string>

#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/device.hpp>
#include <sycl/range.hpp>

#include "backends/api/capabilities.hpp"
#include "backends/api/module.hpp"

namespace sycl::detail {

// Why `target` cannot run the kernel, if its attributes rule that out.
std::optional<std::string> unmet_requirement(const sheaf::detail::kernel_record& kernel, const device& target);

// All zero if there is none. Dimensions that the attribute leaves out are 1, and come last.
range<3> required_group_size(const sheaf::detail::kernel_record& kernel);

std::uint64_t sub_group_size_of(const sheaf::detail::kernel_record& kernel);
std::vector<std::size_t> sub_group_sizes_of(const sheaf::detail::backend::Capabilities& facts);
// Those that the device tells a program of: all, or the one that SHEAF_SUB_GROUP_SIZE names.
std::vector<std::size_t> listed_sub_group_sizes(const sheaf::detail::backend::Capabilities& facts);

// How many work-groups of a kernel the device runs at the same time.
std::size_t groups_at_once(const sheaf::detail::backend::Function& function,
                           const sheaf::detail::backend::Capabilities& facts, std::size_t group_size,
                           std::size_t local_bytes);

}  // namespace sycl::detail
