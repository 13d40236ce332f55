#include "compiler/driver/toolchain.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace sheaf::driver {
namespace {

namespace fs = std::filesystem;

constexpr const char* clang_advice =
    "install the package clang-" SHEAF_LLVM_VERSION ", or set SHEAF_CLANG to the path of its clang++";

std::vector<char*> argv_of(const std::string& program, const Words& arguments) {
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& word : arguments) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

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
  const int output = memfd_create("version", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  const Words arguments{"--version"};
  pid_t child = 0;
  if (posix_spawn(&child, program.c_str(), &actions, nullptr, argv_of(program, arguments).data(), environ) == 0) {
    waitpid(child, nullptr, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  char text[256] = {};
  const bool has_text = pread(output, text, sizeof text - 1, 0) > 0;
  close(output);
  return has_text ? std::string(text, std::strcspn(text, "\n")) : "no version";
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

// Moves arguments that the system finds too long into a response file that has no name, and so needs no removing.
Words as_response_file(const Words& arguments) {
  std::string text;
  for (const std::string& word : arguments) {
    text += '"';
    for (const char c : word) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += "\"\n";
  }
  const int file = memfd_create("arguments", 0);
  if (write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
    throw Error(std::string("cannot write a response file: ") + std::strerror(errno));
  }
  return {"@/proc/self/fd/" + std::to_string(file)};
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
  Words options{"--start-no-unused-arguments", "-D__SHEAF_PLUGIN__", "-fpass-plugin=" + plugin_.string(),
                // Source lines for the plug-in's diagnostics, with no debug information in the output.
                "-Xclang", "-opt-record-format", "-Xclang", "yaml",
                // A kernel that only the CPU can run is no reason to stop a -Werror build.
                "-Wno-error=pass-failed"};
  // Naming a standard directory again would break the #include_next of the C++ library.
  if (include_ != "/usr/include") options.insert(options.end(), {"-isystem", include_});
  for (const std::string& option : line.for_plugin)
    options.insert(options.end(), {"-Xclang", "-mllvm", "-Xclang", option});
  if (!line.picks_optimization) options.emplace_back("-O2");
  options.emplace_back("--end-no-unused-arguments");
  return options;
}

Words Toolchain::link_options() const {
  return {"-L" + lib_.string(), "-lsheaf", "-Xlinker", "-rpath", "-Xlinker", lib_};
}

void Toolchain::exec(const Words& arguments) const {
  std::fflush(nullptr);
  Words all{"--driver-mode=g++"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  execv(clang_.c_str(), argv_of(clang_, all).data());
  if (errno == E2BIG) execv(clang_.c_str(), argv_of(clang_, as_response_file(all)).data());
  throw Error("cannot run '" + clang_ + "': " + std::strerror(errno));
}

}  // namespace sheaf::driver
