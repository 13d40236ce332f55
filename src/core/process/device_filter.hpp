// Which devices a program sees: SHEAF_DEVICE, or where that is unset ONEAPI_DEVICE_SELECTOR.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/api/backend.hpp"

namespace sheaf::detail {

class DeviceFilter {
 public:
  // The values are in lower case and without spaces. Throws `Fault::configuration`, with the choices, for a bad one.
  DeviceFilter(const std::string& sheaf_device, const std::string& oneapi_selector,
               const std::vector<backend::Backend>& backends);

  // False if it is clear without starting the back end that none of its devices is allowed.
  bool may_allow(const backend::Backend& backend) const;
  bool allows(const backend::Backend& backend, unsigned index, const backend::Capabilities& device) const;

  // The variable and its value. Empty if there is no filter.
  const std::string& text() const { return text_; }

 private:
  struct Term {
    std::string backend;  // Empty for any.
    std::optional<unsigned> index;
    std::optional<bool> is_gpu;
    bool excludes = false;
  };

  void parse_sheaf(const std::string& value, const std::vector<backend::Backend>& backends);
  void parse_oneapi(const std::string& value, const std::vector<backend::Backend>& backends);

  std::string text_;
  std::vector<Term> terms_;
  bool starts_with_all_ = true;  // No term includes anything, so all that is not excluded is allowed.
};

}  // namespace sheaf::detail
