#include "tools/symbols.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>

#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace sheaf::detail::tools {
namespace {

constexpr std::size_t addresses_per_run = 4096;

std::string hexadecimal(journal::Number offset) { return format_address(reinterpret_cast<const void*>(offset)); }

std::optional<std::string> output_of(const std::vector<std::string>& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  const File reader(ends[0]), nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  const pid_t child = spawn(command, {.output = File(ends[1]).get(), .errors = nowhere.get()});
  if (child < 0) return std::nullopt;
  std::string output;
  std::array<char, 1 << 16> chunk{};
  for (ssize_t size = 0; (size = read(reader.get(), chunk.data(), chunk.size())) > 0;)
    output.append(chunk.data(), size);
  wait_for_exit(child);
  return output;
}

// For each address: the address, and then a function and a "file:line" for each frame.
std::optional<std::string> run_addr2line(const std::string& path, std::span<const journal::Number> offsets) {
  std::vector<std::string> command{"", "-a", "-f", "-i", "-C", "-e", path};
  for (const journal::Number offset : offsets) command.push_back(hexadecimal(offset));
  for (const char* program : {"llvm-addr2line-22", "llvm-addr2line", "addr2line"}) {
    command.front() = program;
    if (auto output = output_of(command)) return output;
  }
  return std::nullopt;
}

SourceFrame parse_frame(const std::string& function, const std::string& place, SourceFrame frame) {
  if (function != "??") frame.function = function;
  const std::size_t colon = place.rfind(':');
  if (colon == std::string::npos || place.starts_with("??")) return frame;
  frame.line = std::strtoul(&place[colon + 1], nullptr, 10);
  // With no line, the name is only that of the symbol table's last source file, unless it has a folder.
  if (frame.line != 0 || place.find('/') != std::string::npos)
    frame.file = std::filesystem::path(place.substr(0, colon)).lexically_normal();
  if (frame.line != 0) frame.offset = 0;
  return frame;
}

bool mentions(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != std::string::npos; });
}

// Of Sheaf's headers or the standard library's. Without a file, the name has to tell; a template's has its result
// first.
bool is_library(const SourceFrame& frame) {
  if (!frame.file.empty())
    return mentions(frame.file, {"/include/sycl/", "/include/hip/", "/include/sheaf/", "/include/c++/"});
  std::string_view name = frame.function;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < name.size() && (depth != 0 || name[at] != '('); ++at) {
    depth += name[at] == '<' ? 1 : name[at] == '>' ? -1 : 0;
    if (depth == 0 && name[at] == ' ') start = at + 1;
  }
  name.remove_prefix(start);
  return name.starts_with("sycl::") || name.starts_with("sheaf::") || name.starts_with("std::");
}

bool is_start_up(const SourceFrame& frame) {
  return frame.function == "_start" || mentions(frame.binary, {"/libc.so", "/ld-linux", "/libstdc++.so"});
}

}  // namespace

std::string SourceFrame::location() const {
  return line != 0 ? file + ":" + std::to_string(line) : binary + "+" + hexadecimal(offset);
}

void Symbols::expect(const journal::Addresses& stack) {
  for (const auto& [path, offset] : stack) {
    Binary& binary = binaries_[path];
    if (binary.known.try_emplace(offset).second) binary.wanted.push_back(offset);
  }
}

SourceStack Symbols::resolve(const journal::Addresses& stack) {
  expect(stack);
  SourceStack frames;
  for (const auto& [path, offset] : stack) {
    const SourceFrame bare{"", "", 0, path, offset};
    Binary& binary = binaries_[path];
    if (!is_start_up(bare)) look_up(path, binary);
    const SourceStack& found = binary.known[offset];
    if (found.empty()) frames.push_back(bare);
    frames.insert(frames.end(), found.begin(), found.end());
  }
  while (!frames.empty() && is_start_up(frames.back())) frames.pop_back();
  SourceStack users = frames;
  std::erase_if(users, is_library);
  return users.empty() ? frames : users;
}

void Symbols::look_up(const std::string& path, Binary& binary) {
  for (std::span<const journal::Number> left = binary.wanted; !left.empty();) {
    const auto batch = left.first(std::min(left.size(), addresses_per_run));
    left = left.subspan(batch.size());
    const std::optional<std::string> output = run_addr2line(path, batch);
    if (!output && !std::exchange(has_warned_, true)) warn("install binutils (addr2line) to see functions and lines");
    const std::vector<std::string> lines = split(output.value_or(""), '\n');
    journal::Number offset = 0;
    for (std::size_t index = 0; index + 1 < lines.size(); ++index) {
      if (lines[index].starts_with("0x")) {
        offset = std::strtoull(lines[index].c_str(), nullptr, 16);
      } else {
        binary.known[offset].push_back(parse_frame(lines[index], lines[index + 1], {"", "", 0, path, offset}));
        ++index;
      }
    }
  }
  binary.wanted.clear();
}

}  // namespace sheaf::detail::tools
