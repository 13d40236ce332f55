#include "tools/suppressions.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <fstream>

#include "support/text.hpp"

namespace sheaf::detail::tools {
namespace {

constexpr std::array types{"leak",           "double-free",     "invalid-free",
                           "use-after-free", "foreign-pointer", "overrun",
                           "stale-handle",   "free-in-flight",  "*"};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

// As any editor may have saved it, with lines that end in '\n'.
std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char letter = 0; file.get(letter);) text += letter;
  if (!file.eof()) throw Failure("cannot read the suppressions in " + path + ": " + std::strerror(errno));
  if (text.find('\0') != std::string::npos) throw Failure(path + " is UTF-16, or is not text; save it as UTF-8");
  replace_all(text, "\xEF\xBB\xBF", "");  // A byte order mark.
  replace_all(text, "\xC2\xA0", " ");     // A space that does not break.
  replace_all(text, "\t", " ");
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  return text;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

bool has_in_order(const std::string& text, const std::vector<std::string>& parts) {
  std::size_t at = 0;
  for (const std::string& part : parts) {
    at = text.find(part, at);
    if (at == std::string::npos) return false;
    at += part.size();
  }
  // A pattern that ends in a line's number means that line, and not those that begin with its digits.
  const std::string& last = parts.back();
  const bool ends_in_line = last.find(':') != std::string::npos && parse_count(last.substr(last.rfind(':') + 1));
  return !ends_in_line || at == text.size();
}

}  // namespace

void Suppressions::load(const std::string& path) {
  unsigned number = 0;
  for (const std::string& whole : split(read_text(path), '\n')) {
    ++number;
    const std::string line = trimmed(whole.substr(0, (" " + whole).find(" #")));
    if (line.empty()) continue;
    const auto reject = [&](const std::string& problem) {
      throw Failure((path + ":" + std::to_string(number) + ": '" + printable(line) + "' ").append(problem));
    };
    const std::size_t colon = line.find(':');
    const std::string pattern = colon != std::string::npos ? trimmed(line.substr(colon + 1)) : "";
    if (pattern.empty()) reject("is not TYPE:PATTERN, as leak:make_cache is. A comment starts with #");
    std::string type = trimmed(line.substr(0, colon));
    for (char& letter : type) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (std::ranges::find(types, type) == types.end()) {
      std::string choices;
      for (const char* known : types) choices.append(choices.empty() ? "" : ", ").append(known);
      reject("does not start with a type of finding. The types are " + choices);
    }
    rules_.push_back({type, split(pattern, '*')});
  }
}

bool Suppressions::cover(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    if (rule.type != finding.type && rule.type != "*") return false;
    const auto matches = [&](const SourceFrame& frame) {
      return has_in_order(frame.function, rule.parts) || has_in_order(frame.location(), rule.parts) ||
             has_in_order(frame.binary, rule.parts);
    };
    return has_in_order("", rule.parts) || std::ranges::any_of(finding.sites, [&](const Site& site) {
             return std::ranges::any_of(site.stack, matches);
           });
  });
}

}  // namespace sheaf::detail::tools
