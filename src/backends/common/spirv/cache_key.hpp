// What a built kernel is kept under in the program cache.
#pragma once

#include <string>

#include "backends/common/spirv/driver.hpp"

namespace sheaf::detail::spirv {

inline std::string cache_key(const Driver& driver, const KernelSource& source) {
  const backend::Capabilities& info = driver.info;
  std::string key;
  for (const std::string& part :
       {info.vendor, info.name, info.architecture, info.driver_version, driver.compiler_identity,
        std::to_string(source.folding.x), std::to_string(source.folding.y)}) {
    key.append(part).push_back('\0');
  }
  for (const image_code* code : source.codes) key.append(static_cast<const char*>(code->data), code->size);
  return key;
}

}  // namespace sheaf::detail::spirv
