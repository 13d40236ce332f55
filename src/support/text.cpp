#include "support/text.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "support/error.hpp"

namespace sheaf::detail {

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  std::string plain;
  for (const unsigned char letter : std::string_view(value != nullptr ? value : "")) {
    if (std::isspace(letter) == 0) plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

bool switch_is_on(const char* variable) {
  const std::string value = setting(variable);
  if (value == "1" || value == "true" || value == "on" || value == "yes") return true;
  if (!value.empty() && value != "0" && value != "false" && value != "off" && value != "no") {
    warn(std::string(variable) + " is '" + value + "', which is neither 1 nor 0; taking it as 0");
  }
  return false;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::optional<unsigned> parse_count(std::string_view text) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return count;
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
  auto amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1024; ++prefix) amount /= 1024;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.1f %ciB", amount, *prefix);
  return text.data();
}

std::string format_address(const void* address) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%p", address);
  return text.data();
}

}  // namespace sheaf::detail
