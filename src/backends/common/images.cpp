#include "backends/common/images.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>

#include "support/error.hpp"

namespace sheaf::detail::backend {
namespace {

std::string demangle(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name && symbol[0] == '_' ? name.get() : symbol;
}

}  // namespace

std::vector<const module_image*> linked_images(const module_image& image) {
  std::vector<const module_image*> images{&image};
  for (std::size_t next = 0; next < images.size(); ++next) {
    for (const image_import& wanted : std::span(images[next]->imports, images[next]->import_count)) {
      if (wanted.image != nullptr && std::ranges::count(images, wanted.image) == 0) images.push_back(wanted.image);
    }
  }
  return images;
}

const image_code* find_code(const module_image* image, image_format format, const char* entry) {
  if (image == nullptr) return nullptr;
  for (const image_code& code : std::span(image->codes, image->code_count)) {
    if (code.format == format && (code.entry == nullptr || (entry != nullptr && std::strcmp(code.entry, entry) == 0)))
      return &code;
  }
  return nullptr;
}

std::vector<const image_code*> imported_codes(const module_image& image, image_format format, const char* target) {
  std::vector<const image_code*> codes;
  for (const module_image* caller : linked_images(image)) {
    for (const image_import& wanted : std::span(caller->imports, caller->import_count)) {
      const image_code* code = find_code(wanted.image, format);
      if (code == nullptr) {
        throw Error(Fault::kernel_not_supported,
                    "kernels call '" + demangle(wanted.symbol) + "', which has no code for " + target +
                        " devices. Declare it SYCL_EXTERNAL where it is defined, and build that file with sheaf++");
      }
      if (std::ranges::count(codes, code) == 0) codes.push_back(code);
    }
  }
  return codes;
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
