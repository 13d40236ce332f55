// Text that the copies of an object share, held without a std::string (see <sheaf/detail/boundary.hpp>).
#pragma once

#include <memory>
#include <string>

namespace sycl::detail {

inline std::shared_ptr<const char> shared_copy_of(const char* text) {
  const auto owner = std::make_shared<const std::string>(text);
  return {owner, owner->c_str()};
}

}  // namespace sycl::detail
