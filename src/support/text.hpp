// Small pieces of text handling for settings and messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

// The variable's value in lower case and without white space. Empty if it is unset.
std::string setting(const char* variable);

// Whether the variable is 1, true, on or yes. It warns about a value that is none of these or their opposites.
bool switch_is_on(const char* variable);

std::vector<std::string> split(std::string_view text, char separator);

// The number, if the text is nothing but decimal digits.
std::optional<unsigned> parse_count(std::string_view text);

// As in "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);

std::string format_address(const void* address);

}  // namespace sheaf::detail
