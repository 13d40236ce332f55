#include "compiler/driver/hip_inputs.hpp"

#include <algorithm>
#include <filesystem>

namespace sheaf::driver {
namespace {

bool is_linkers_file(std::string_view path) {
  return path.ends_with(".o") || path.ends_with(".a") || path.ends_with(".so") || path.find(".so.") != path.npos;
}

bool is_cpp_file(const std::filesystem::path& path) {
  return matches(path.extension().string(), {".cpp", ".cxx", ".cc", ".C"});
}

// One precompiled header cannot serve both passes, so its source is read instead, and none is written.
void read_headers_as_text(Words& words) {
  for (auto word = words.begin(); word != words.end();) {
    const bool is_passed_on = *word == "-Xclang";
    const auto option = is_passed_on ? word + 1 : word;
    if (*option == "-emit-pch") {
      word = words.erase(word, option + 1);
    } else if (*option == "-include-pch" && words.end() - option > (is_passed_on ? 2 : 1)) {
      std::string& path = option[is_passed_on ? 2 : 1];
      const std::filesystem::path source = std::filesystem::path(path).replace_extension();
      if (!std::filesystem::is_regular_file(source)) {
        throw Error("HIP cannot use the precompiled header '" + path + "', and its source is not at '" +
                    source.string() + "'");
      }
      path = source;
      *option = "-include";
      const auto end = option + (is_passed_on ? 3 : 2);
      const bool is_named_twice = std::ranges::count(words, path) > 1;  // As by CMake.
      word = is_named_twice ? words.erase(word, end) : end;
    } else {
      word = option + 1;
    }
  }
}

bool is_hip(const Input& input) {
  if (!input.language.empty()) return is_hip_language(input.language) && !is_linkers_file(input.path);
  return input.path.ends_with(".hip") || input.path.ends_with(".cu") || input.path.ends_with(".hipi");
}

}  // namespace

bool is_hip_language(std::string_view language) { return matches(language, {"hip", "hip-cpp-output", "cu", "cuda"}); }

bool is_preprocessed(const Input& input) {
  return input.language.empty() ? input.path.ends_with(".hipi") : input.language == "hip-cpp-output";
}

bool has_hip_files(const CommandLine& line) { return std::ranges::any_of(line.inputs, is_hip); }

void choose_hip_files(CommandLine& line, bool takes_cpp_files) {
  const bool says_hip =
      std::ranges::count(line.for_clang, "hip") != 0 || std::ranges::count(line.for_clang, "-xhip") != 0;
  for (auto input = line.inputs.rbegin(); input != line.inputs.rend(); ++input) {
    const std::string stated = input->language;
    const bool is_cuda = stated.empty() ? input->path.ends_with(".cu") : stated.starts_with("cu");
    const bool is_taken = (takes_cpp_files && stated.empty() && is_cpp_file(input->path)) ||
                          ((takes_cpp_files || says_hip) && stated == "c++-header");
    if (!is_taken && !is_cuda && !is_preprocessed(*input) && (is_hip(*input) || !is_hip_language(stated))) continue;
    if (is_taken) input->language = "hip";
    const auto place = line.for_clang.begin() + static_cast<std::ptrdiff_t>(input->position);
    *place = is_hip(*input) ? "-xhip" : "-xnone";
    const auto after = line.for_clang.insert(place + 1, input->path) + 1;
    const bool is_last = input == line.inputs.rbegin();
    if (!is_last) line.for_clang.insert(after, "-x" + (stated.empty() ? "none" : stated));
  }
  if (has_hip_files(line)) read_headers_as_text(line.for_clang);
}

}  // namespace sheaf::driver
