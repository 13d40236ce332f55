#include "compiler/driver/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iterator>
#include <string_view>
#include <utility>

#include "abi/targets.hpp"

namespace sheaf::driver {
namespace {

// clang-format off
// Clang's options whose value is the next word.
const Patterns takes_value = {
    "-o", "-x", "-I", "-D", "-U", "-L", "-l", "-B", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ", "-MJ", "-include",
    "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix", "-iwithprefix*",
    "-ivfsoverlay", "-cxx-isystem", "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xanalyzer", "-Xarch_*",
    "-mllvm", "-target", "-rpath", "-resource-dir", "-serialize-diagnostics", "--serialize-diagnostics", "--sysroot",
    "--param", "--config"};
const Patterns stops_early = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile", "--analyze", "-r"};
// What tells another compiler to compile SYCL, and for which devices. Clang is told neither.
const Patterns ignored = {
    "-fsycl*", "-fno-sycl*", "--gcc-toolchain=", "--offload-arch=*", "--cuda-gpu-arch=*", "--offload-compress",
    "-fcuda-prec-*", "-fcuda-short-ptr", "-fgpu-inline-threshold=*", "-ftarget-*", "-fpreview-breaking-changes",
    "--acpp-*", "-Wno-sycl-*", "-Wno-incorrect-sub-group-size", "-Rno-debug-disables-optimization",
    "-Wno-unknown-cuda-version", "-fopenmp-targets=spir64*",
    // Intel's tuning and reports.
    "-ipo", "-no-ipo", "-qopt-*", "-fp-speculation=*", "-fno-system-debug",
    // The same for HIP.
    "--hip-link", "--hip-path=*", "--rocm-*", "--amdgpu-target=*", "--gpu-architecture=*", "--offload-new-driver", "-munsafe-fp-atomics",
    "-mno-unsafe-fp-atomics", "-mcumode", "-mno-wavefrontsize64", "-mcode-object-version=*", "-parallel-jobs=*",
    "-lamdhip64", "-lhiprtc"};
const Patterns ignored_with_value = {"-Xsycl-target-*", "-Xs", "-Xcuda-ptxas"};
// clang-format on

constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"-lsycl", "-lsheaf"},
    {"-qopenmp-simd", "-fopenmp-simd"},
    {"-fp-model=source", "-ffp-model=precise"},
    {"-qopenmp", "-fopenmp"},
    {"-fiopenmp", "-fopenmp"},
    {"-xHost", "-march=native"},
    {"-fp-model=precise", "-ffp-model=precise"},
    {"-fp-model=strict", "-ffp-model=strict"},
    {"-fp-model=fast", "-ffp-model=fast"},
    {"-fp-model=fast=1", "-ffp-model=fast"},
    {"-fp-model=fast=2", "-ffp-model=aggressive"},
    {"-xCORE-AVX2", "-march=x86-64-v3"},
    {"-xCORE-AVX512", "-march=x86-64-v4"},
};

void expand_responses(const Words& words, int depth, Words& expanded) {
  constexpr int max_depth = 32;
  for (const std::string& word : words) {
    std::ifstream file;
    if (word.starts_with('@')) file.open(word.substr(1));
    if (!file.is_open()) {
      expanded.push_back(word);
      continue;
    }
    if (depth == max_depth) throw Error("the response file '" + word.substr(1) + "' includes itself");
    std::string text;
    std::getline(file, text, '\0');
    if (file.bad()) throw Error("cannot read the response file '" + word.substr(1) + "'");
    expand_responses(split_response(text), depth + 1, expanded);
  }
}

// Letter case and spaces do not matter.
std::string checked_targets(std::string list) {
  std::erase_if(list, [](unsigned char c) { return std::isspace(c); });
  for (char& c : list) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (std::size_t begin = 0, end = 0; end != list.size() || begin == 0; begin = end + 1) {
    end = std::min(list.find(',', begin), list.size());
    const std::string name = list.substr(begin, end - begin);
    if (detail::target_named(name) == nullptr) {
      std::string message = "'" + name + "' in --sheaf-targets is not a target; the choices are";
      for (const detail::TargetInfo& choice : detail::targets) (message += ' ') += choice.name;
      throw Error(message);
    }
  }
  return list;
}

// Takes `word` if it is Sheaf's own, and notes what the plug-in needs to know of clang's.
bool take_own_option(const std::string& word, CommandLine& line) {
  const std::string value = word.substr(word.find('=') + 1);
  if (word.starts_with("--sheaf-targets=")) {
    line.for_plugin.push_back("-sheaf-targets=" + checked_targets(value));
  } else if (word.starts_with("--sheaf-math=")) {
    line.for_plugin.push_back("-sheaf-math=" + value);
  } else if (word.starts_with("--cuda-path=")) {
    if (!value.empty()) line.for_plugin.push_back("-sheaf-cuda-path=" + value);
  } else if (word == "-fgpu-rdc" || word == "-fno-gpu-rdc") {
    line.relocatable_device_code = word == "-fgpu-rdc";
  } else if (matches(word, {"--genco", "--cuda-device-only", "--offload-device-only"})) {
    line.wants_code_object = true;
  } else if (word == "--help") {
    line.wants_help = true;
  } else if (matches(word, {"-qmkl*", "-lmkl_sycl*", "-lhipblas", "-lrocblas", "-lhipfft", "-lhiprand"})) {
    line.wants_math = true;
  } else if (matches(word, {"-qtbb", "-qdaal*", "-qipp*"})) {
    throw Error("'" + word + "' asks for a library of oneAPI that is not part of Sheaf");
  } else if (word.starts_with("--sheaf")) {
    throw Error("unknown option '" + word + "'; see sheaf++ --help");
  } else {
    if (matches(word, {"-ffp-contract=*", "-ffp-model=strict"})) {
      line.for_plugin.emplace_back(value.starts_with("fast") ? "-sheaf-contract=1" : "-sheaf-contract=0");
    }
    return false;
  }
  return true;
}

// Passes on each architecture that an option names, as in `--offload-arch=sm_80,gfx90a:xnack-`. "amdgcn" stands for
// AMD's usual ones.
void note_architectures(const std::string& word, CommandLine& line) {
  const Patterns options = {"--offload-arch=*", "--cuda-gpu-arch=*", "--amdgpu-target=*", "--gpu-architecture=*",
                            "-fsycl-targets=*"};
  if (!matches(word, options)) return;
  const auto note = [&](std::string_view prefix, const char* rest) {
    for (std::size_t at = 0; (at = word.find(prefix, at)) != std::string::npos;) {
      const std::size_t end = std::min(word.find_first_not_of(rest, at + prefix.size()), word.size());
      const std::string option = "-sheaf-architectures=" + word.substr(at, end - at);
      if (std::ranges::count(line.for_plugin, option) == 0) line.for_plugin.push_back(option);
      at = end;
    }
  };
  note("sm_", "0123456789");
  note("gfx", "0123456789abcdefghijklmnopqrstuvwxyz-");
  note("amdgcn", "");
  line.is_for_rocm |= word.find("gfx") != std::string::npos;
}

bool is_header(const Input& input) {
  if (!input.language.empty()) return input.language.ends_with("-header");
  const std::string_view extension = std::string_view(input.path).substr(input.path.rfind('.') + 1);
  return matches(extension, {"h", "hh", "hpp", "hxx"});
}

}  // namespace

bool matches(std::string_view word, Patterns patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern;
  });
}

Words split_response(const std::string& text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (auto c = text.begin(); c != text.end(); ++c) {
    if (!quote && std::isspace(static_cast<unsigned char>(*c))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (*c == '\\' && c + 1 != text.end()) {
      words.back() += *++c;
    } else if (*c == quote) {
      quote = 0;
    } else if (!quote && (*c == '"' || *c == '\'')) {
      quote = *c;
    } else {
      words.back() += *c;
    }
  }
  return words;
}

bool CommandLine::links() const { return !stops_before_link && !std::ranges::all_of(inputs, is_header); }

CommandLine parse(const Words& arguments) {
  Words words;
  expand_responses(arguments, 0, words);

  CommandLine line;
  std::string language;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "-fp-model" && i + 1 < words.size()) word += "=" + words[++i];
    for (const auto& [theirs, ours] : synonyms) {
      if (word == theirs) word = ours;
    }
    note_architectures(word, line);
    if (word == "-fsycl" || word == "-fno-sycl") line.is_sycl = word == "-fsycl";
    if (matches(word, ignored) || take_own_option(word, line)) continue;

    const bool has_value = matches(word, takes_value) || matches(word, ignored_with_value);
    if (has_value && ++i == words.size()) throw Error("the option '" + word + "' needs a value");
    if (matches(word, ignored_with_value)) {
      note_architectures(words[i], line);
      continue;
    }

    if (word.starts_with("-o")) line.output = has_value ? words[i] : word.substr(2);
    if (word.starts_with("-x")) language = has_value ? words[i] : word.substr(2);
    if (language == "none") language.clear();
    if (word == "-" || (!word.empty() && word[0] != '-'))
      line.inputs.push_back({word, language, line.for_clang.size()});
    line.stops_before_link |= matches(word, stops_early);
    line.picks_optimization |= matches(word, {"-O*", "-g", "-g2", "-g3", "-ggdb*", "-gdwarf*"});
    line.groups_archives |= word.find("--start-group") != word.npos || (has_value && words[i] == "--start-group");
    line.wants_version |= word == "--version";

    line.for_clang.push_back(word);
    if (has_value) line.for_clang.push_back(words[i]);
  }
  return line;
}

}  // namespace sheaf::driver
