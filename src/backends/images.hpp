// Reads what the plug-in embedded, for back ends that run code of their own.
#pragma once

#include <sheaf/detail/kernel_abi.hpp>

#include <string>

namespace sheaf::detail::backend {

// Null if there is no image, or it lacks the format.
const image_code* find_code(const module_image* image, image_format format);

// Throws `Fault::kernel_not_supported`, with the reason and the cure, unless the kernel has code in this format.
// `target` is its name in --sheaf-targets.
void require_format(const kernel_record& kernel, image_format format, const char* target);

// As in "the kernel Reader".
std::string describe(const kernel_record& kernel);

}  // namespace sheaf::detail::backend
