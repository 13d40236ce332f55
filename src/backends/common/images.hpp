// Reads what the plug-in embedded, for back ends that run code of their own.
#pragma once

#include <sheaf/detail/kernel_abi.hpp>

#include <string>
#include <vector>

namespace sheaf::detail::backend {

// The image, and then all whose functions it calls, directly or not.
std::vector<const module_image*> linked_images(const module_image& image);

// The code that holds the kernel, or with a null `entry` the functions that the image exports. Null if there is none.
const image_code* find_code(const module_image* image, image_format format, const char* entry = nullptr);

// The code of the other images that `image` needs. Throws `Fault::kernel_not_supported` if one lacks the format.
std::vector<const image_code*> imported_codes(const module_image& image, image_format format, const char* target);

// Throws `Fault::kernel_not_supported`, with the reason and the cure, unless the kernel has code in this format.
// `target` is its name in --sheaf-targets.
void require_format(const kernel_record& kernel, image_format format, const char* target);

// As in "the kernel Reader".
std::string describe(const kernel_record& kernel);

}  // namespace sheaf::detail::backend
