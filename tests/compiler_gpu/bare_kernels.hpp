// Kernels without SYCL's headers, which keeps the tests' many compilations short.
#pragma once

#include <cstdio>

#include <sheaf/detail/builtins.hpp>

using namespace sheaf::detail;

template <class Kernel>
struct Bare {
  static void item(const void* closure) { (*static_cast<const Kernel*>(closure))(); }
  static constexpr kernel_record describe() {
    kernel_record described{};
    described.version = abi_version;
    described.closure_size = sizeof(Kernel);
    described.closure_alignment = alignof(Kernel);
    described.name = "bare";
    described.item = item;
    return described;
  }
  SHEAF_KERNEL_RECORD static inline kernel_record record = describe();
};

// Prints what the plug-in made of the kernel, and writes the image's code to files.
template <class Kernel>
void show(const Kernel&) {
  const kernel_record& record = Bare<Kernel>::record;
  std::printf("formats=%u asserts=%u\n", record.formats, record.flags & kernel_record::may_assert);
  if (record.unsupported != nullptr) std::puts(record.unsupported);
  for (unsigned i = 0; record.image != nullptr && i < record.image->code_count; ++i) {
    const image_code& code = record.image->codes[i];
    const bool is_ptx = code.format == image_format::ptx;
    char name[64];
    if (!is_ptx) {
      std::snprintf(name, sizeof name, "kernel%u.spv", i);
    } else if (code.entry != nullptr || code.least_driver != 11080) {
      std::snprintf(name, sizeof name, "%s-%s-%u.ptx", code.entry != nullptr ? code.entry : "kernels",
                    code.architecture, code.least_driver);
    } else {
      std::snprintf(name, sizeof name, "kernels.ptx");
    }
    std::FILE* file = std::fopen(name, "w");
    std::fwrite(code.data, 1, code.size - (is_ptx ? 1 : 0), file);
    std::fclose(file);
  }
}
