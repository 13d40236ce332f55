// What a kernel's attributes ask of a device.
#pragma once

#include <optional>
#include <string>

#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/device.hpp>
#include <sycl/range.hpp>

#include "backends/api/capabilities.hpp"

namespace sycl::detail {

// Why `target` cannot run the kernel, if its attributes rule that out.
std::optional<std::string> unmet_requirement(const sheaf::detail::kernel_record& kernel, const device& target);

// All zero if there is none. Dimensions that the attribute leaves out are 1, and come last.
range<3> required_group_size(const sheaf::detail::kernel_record& kernel);

std::uint64_t sub_group_size_of(const sheaf::detail::kernel_record& kernel);
std::vector<std::size_t> sub_group_sizes_of(const sheaf::detail::backend::Capabilities& facts);

}  // namespace sycl::detail
