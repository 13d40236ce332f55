#include "backends/images.hpp"

#include "support/error.hpp"

namespace sheaf::detail::backend {

const image_code* find_code(const module_image* image, image_format format) {
  for (std::uint32_t index = 0; image != nullptr && index < image->code_count; ++index) {
    if (image->codes[index].format == format) return &image->codes[index];
  }
  return nullptr;
}

void require_format(const kernel_record& kernel, image_format format, const char* target) {
  if ((kernel.formats >> static_cast<unsigned>(format) & 1) != 0) return;
  const std::string reason = kernel.unsupported != nullptr
                                 ? kernel.unsupported
                                 : std::string("it was not compiled for it. Build with sheaf++, with '") + target +
                                       "' among any --sheaf-targets, or run with SHEAF_DEVICE=cpu";
  throw Error(Fault::kernel_not_supported, describe(kernel) + " cannot run on a " + target + " device: " + reason);
}

std::string describe(const kernel_record& kernel) { return std::string("the kernel ") + kernel.name; }

}  // namespace sheaf::detail::backend
