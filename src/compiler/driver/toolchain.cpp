#include "compiler/driver/toolchain.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "compiler/driver/process.hpp"

namespace sheaf::driver {
namespace {

namespace fs = std::filesystem;

constexpr const char* clang_advice =
    "install the package clang-" SHEAF_LLVM_VERSION ", or set SHEAF_CLANG to the path of its clang++";

bool is_program(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

// Empty if there is none.
std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_program(name) ? name : "";
  const char* search = std::getenv("PATH");
  std::istringstream directories(search ? search : "/usr/bin");
  for (std::string directory; std::getline(directories, directory, ':');) {
    const fs::path path = fs::path(directory.empty() ? "." : directory) / name;
    if (is_program(path)) return path;
  }
  return {};
}

// The first line that `program --version` prints.
std::string version_line(const std::string& program) {
  const MemoryFile output;
  run_program(program, {"--version"}, STDOUT_FILENO, &output);
  const std::string text = output.text();
  return text.empty() ? "no version" : text.substr(0, text.find('\n'));
}

std::string find_clang() {
  const char* chosen = std::getenv("SHEAF_CLANG");
  const bool is_chosen = chosen && *chosen;
  const std::string name = is_chosen ? chosen : "clang++-" SHEAF_LLVM_VERSION;
  std::string clang = find_program(name);
  if (clang.empty() && !is_chosen) clang = find_program("clang++");
  if (clang.empty()) throw Error("cannot find '" + name + "'; " + clang_advice);

  // Asking takes as long as compiling a small file, and Debian's paths already tell.
  if (fs::canonical(clang) == "/usr/lib/llvm-" SHEAF_LLVM_VERSION "/bin/clang") return clang;
  const std::string version = version_line(clang);
  if (version.find("clang version " SHEAF_LLVM_VERSION ".") == std::string::npos) {
    throw Error("'" + clang + "' is not clang " SHEAF_LLVM_VERSION " (it says: " + version + "); " + clang_advice);
  }
  return clang;
}

// Whether the option shows, instruments or changes the code in a way that the plug-in's own code generator would miss.
bool needs_all_code(const std::string& option) {
  return matches(option, {"-S", "-emit-llvm", "-flto*", "-fembed-bitcode*", "-save-temps*", "-fsanitize*", "-fprofile*",
                          "-fstack-usage", "-Wframe-larger-than*", "-femulated-tls", "-Wa,*"});
}

Words as_cpp_driver(Words arguments) {
  arguments.insert(arguments.begin(), "--driver-mode=g++");
  return arguments;
}

}  // namespace

Toolchain::Toolchain() : clang_(find_clang()) {
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  include_ = prefix / "include";
  lib_ = prefix / "lib";
  plugin_ = lib_ / "sheaf" / "sheaf-plugin.so";
  for (const fs::path& part : {include_ / "sheaf", plugin_}) {
    if (!fs::exists(part)) throw Error("'" + part.string() + "' is missing; sheaf++ works only inside Sheaf's tree");
  }
}

// cmake/AddSyclToTarget.cmake gives the same options to a clang that it does not drive.
Words Toolchain::compile_options(const CommandLine& line) const {
  Words options{"--start-no-unused-arguments", "-D__SHEAF_PLUGIN__", "-fplugin=" + plugin_.string(),
                "-fpass-plugin=" + plugin_.string(),
                // Source lines for the plug-in's diagnostics, with no debug information in the output.
                "-Xclang", "-opt-record-format", "-Xclang", "yaml",
                // A kernel that only the CPU can run is no reason to stop a -Werror build.
                "-Wno-error=pass-failed"};
  if (line.is_sycl) {
    options.insert(options.end(),
                   {"-DSYCL_LANGUAGE_VERSION=202012L", "-D__SYCL_SINGLE_SOURCE__", "-D__SYCL_UNNAMED_LAMBDA__"});
  }
  // Naming a standard directory again would break the #include_next of the C++ library.
  if (include_ != "/usr/include") options.insert(options.end(), {"-isystem", include_});
  if (line.wants_math) options.insert(options.end(), {"-isystem", include_ / "oneapi/mkl/service"});
  Words for_plugin = line.for_plugin;
  if (std::ranges::none_of(line.for_clang, needs_all_code)) for_plugin.emplace_back("-sheaf-shards=8");
  for (const std::string& option : for_plugin) options.insert(options.end(), {"-Xclang", "-mllvm", "-Xclang", option});
  if (!line.picks_optimization) options.emplace_back("-O2");
  options.emplace_back("--end-no-unused-arguments");
  return options;
}

// A wheel's stand-ins are outside its tree, where `sheaf env` has made them.
fs::path Toolchain::rocm_root() const {
  const char* named = std::getenv("ROCM_PATH");
  std::error_code absent;
  if (named != nullptr && fs::equivalent(fs::path(named) / "bin/hipcc", "/proc/self/exe", absent)) return named;
  return lib_ / "sheaf" / "rocm";
}

Words Toolchain::link_options() const {
  return {"-L" + lib_.string(), "-lsheaf", "-Xlinker", "-rpath", "-Xlinker", lib_};
}

int Toolchain::run(const Words& arguments) const { return run_program(clang_, as_cpp_driver(arguments)); }

void Toolchain::exec(const Words& arguments) const { become_program(clang_, as_cpp_driver(arguments)); }

}  // namespace sheaf::driver
