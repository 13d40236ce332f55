#include "core/process/device_filter.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {

DeviceFilter::DeviceFilter(const std::string& sheaf_device, const std::string& oneapi_selector,
                           const std::vector<backend::Backend>& backends) {
  if (!sheaf_device.empty()) {
    parse_sheaf(sheaf_device, backends);
  } else if (!oneapi_selector.empty()) {
    parse_oneapi(oneapi_selector, backends);
  }
}

// "backend" or "backend:number", or several such with commas between.
void DeviceFilter::parse_sheaf(const std::string& value, const std::vector<backend::Backend>& backends) {
  text_ = "SHEAF_DEVICE=" + value;
  starts_with_all_ = false;
  for (const std::string& choice : split(value, ',')) {
    const std::vector<std::string> parts = split(choice, ':');
    const Term term{parts.front(), parse_count(parts.back()), std::nullopt};
    const bool is_known = std::ranges::find(backends, term.backend, &backend::Backend::name) != backends.end();
    if (is_known && parts.size() == (term.index ? 2 : 1)) {
      terms_.push_back(term);
      continue;
    }
    std::string message = "SHEAF_DEVICE names '" + choice + "', which is not a device. The choices are ";
    for (const backend::Backend& backend : backends) message.append(backend.name).append(", ");
    const std::string first = backends.front().name;
    message.append("one of them with a device's number (").append(first).append(":1), or a list (");
    throw Error(Fault::configuration, message.append(first).append(",").append(backends.back().name).append(")"));
  }
}

// "[!]backend:devices" with semicolons between, where devices are *, cpu, gpu or numbers, with commas between.
void DeviceFilter::parse_oneapi(const std::string& value, const std::vector<backend::Backend>& backends) {
  text_ = "ONEAPI_DEVICE_SELECTOR=" + value;
  const auto reject = [&](const std::string& part) {
    const std::string first = backends.front().name;
    throw Error(Fault::configuration, "ONEAPI_DEVICE_SELECTOR has '" + part +
                                          "', which Sheaf does not understand. It takes terms such as *:cpu, " + first +
                                          ":gpu, " + first + ":0 and !" + first + ":*, with semicolons between");
  };
  for (const std::string& clause : split(value, ';')) {
    if (clause.empty()) continue;
    const bool excludes = clause.front() == '!';
    const std::vector<std::string> parts = split(clause.substr(excludes ? 1 : 0), ':');
    if (parts.size() != 2 || parts.front().empty()) reject(clause);
    starts_with_all_ &= excludes;
    for (const std::string& device : split(parts.back(), ',')) {
      if (device == "fpga") continue;
      Term term{parts.front() == "*" ? "" : parts.front(), parse_count(device), std::nullopt, excludes};
      if (device == "cpu" || device == "gpu") term.is_gpu = device == "gpu";
      if (!term.index && !term.is_gpu && device != "*") reject(clause);
      const auto is_named = [&](std::string_view name) {
        return name == parts.front() || name == parts.front() + ":" + device;
      };
      for (const backend::Backend& backend : backends) {
        if (std::ranges::any_of(backend.selector_names, is_named)) term.backend = backend.name;
      }
      terms_.push_back(term);
    }
  }
}

bool DeviceFilter::may_allow(const backend::Backend& backend) const {
  bool is_included = starts_with_all_;
  for (const Term& term : terms_) {
    if (!term.backend.empty() && term.backend != backend.name) continue;
    if (term.excludes && !term.index && !term.is_gpu) return false;
    // A wish for any CPU is met without a driver.
    is_included |= !term.excludes && !(backend.has_driver && term.backend.empty() && term.is_gpu == false);
  }
  return is_included;
}

bool DeviceFilter::allows(const backend::Backend& backend, unsigned index, const backend::Capabilities& device) const {
  const auto has_match = [&](bool excludes) {
    return std::ranges::any_of(terms_, [&](const Term& term) {
      return term.excludes == excludes && (term.backend.empty() || term.backend == backend.name) &&
             term.index.value_or(index) == index && term.is_gpu.value_or(device.is_gpu) == device.is_gpu;
    });
  };
  return may_allow(backend) && (starts_with_all_ || has_match(false)) && !has_match(true);
}

}  // namespace sheaf::detail
