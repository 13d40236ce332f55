// sheaf++: clang, with the plug-in that compiles kernels and the runtime that launches them.
#include <algorithm>
#include <cstdio>
#include <exception>

#include <hip/hip_version.h>

#include "compiler/driver/code_object.hpp"
#include "compiler/driver/command_line.hpp"
#include "compiler/driver/hip.hpp"
#include "compiler/driver/hip_inputs.hpp"
#include "compiler/driver/precompiled_header.hpp"
#include "compiler/driver/process.hpp"
#include "compiler/driver/toolchain.hpp"

namespace sheaf::driver {
namespace {

constexpr const char* usage = R"(usage: sheaf++ [options] file...

Compiles and links programs whose kernels run on CPUs and GPUs. It takes clang's options, and:

  --sheaf-targets=LIST  Compile kernels for these of cpu, cuda, amd and opencl only, and make it an error if
                        one of them cannot run a kernel. The default is all, with a warning, but amd only
                        on a machine with such a GPU.
  --sheaf-math=NAME     The math library for NVIDIA GPUs: libdevice, libclc, or the path of either.
                        The default is libdevice where it is found.
  --cuda-path=DIR       Look for libdevice and ptxas in this CUDA toolkit.
  --offload-arch=sm_XX  Add machine code for this NVIDIA card, if ptxas is installed.
  --offload-arch=gfxXX  Add code for this AMD GPU. It needs lld.
  --genco               Make a code object, for hipModuleLoad.

Files that end in .hip or .cu, or follow -x hip, are HIP. Other C++ files may use SYCL.
Without -O or -g it optimises as -O2 does. SHEAF_CLANG names the clang to run.
)";

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// The options that the driver's other names imply. See compat/.
Words options_of_name(const std::filesystem::path& program) {
  if (matches(program.filename().string(), {"hipcc", "amdclang++", "clang++"})) return {"-fno-sycl"};
  if (program.filename() == "icpx") return {"-fno-sycl", "-D__SHEAF_AS_ONEAPI__"};
  if (program.filename() == "icx") return {"-fno-sycl", "-D__SHEAF_AS_ONEAPI__", "--driver-mode=gcc"};
  return {};
}

// Builds take the first number for the compiler's version: clang's, or for hipcc HIP's.
int print_version(const Toolchain& toolchain, const Words& arguments, bool is_hipcc) {
  if (is_hipcc) std::printf("HIP version: %d.%d.%d-Sheaf\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
  std::fputs("sheaf++ (Sheaf) on ", stdout);
  std::fflush(stdout);
  const int status = run_program(toolchain.clang(), arguments);
  std::puts("Sheaf version: " SHEAF_VERSION);
  return status;
}

int run(const std::filesystem::path& program, const Words& given) {
  Words arguments = options_of_name(program);
  append(arguments, given);
  CommandLine line = parse(arguments);
  const bool is_hipcc = program.filename() == "hipcc";
  line.is_for_rocm |= matches(program.filename().string(), {"hipcc", "amdclang++", "clang++"});
  choose_hip_files(line, is_hipcc || line.wants_code_object);
  const auto writes_no_code = [](const std::string& word) {
    return matches(word, {"-E", "-M", "-MM", "-fsyntax-only"});
  };
  if (std::ranges::any_of(line.for_clang, writes_no_code)) line.wants_code_object = false;
  if (line.wants_code_object) aim_at_code_object(line);
  if (has_hip_files(line)) line.is_sycl = false;
  if (line.wants_help) return std::fputs(usage, stdout) < 0;

  const Toolchain toolchain;
  if (line.wants_version) return print_version(toolchain, line.for_clang, is_hipcc);
  // This is how CMake asks a compiler for its ROCm.
  if (std::ranges::count(line.for_clang, "-print-targets") != 0) {
    std::fprintf(stderr, "Found HIP installation: %s, version %d.%d.%d\n", toolchain.rocm_root().c_str(),
                 HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
  }
  Words words = toolchain.compile_options(line);
  if (!has_hip_files(line)) append(words, precompiled_header_options(toolchain, line));
  // An archive of device code may come before what uses it.
  const bool is_grouped = line.links() && line.relocatable_device_code && !line.groups_archives;
  if (is_grouped) words.emplace_back("-Wl,--start-group");
  append(words, line.for_clang);
  if (is_grouped) words.emplace_back("-Wl,--end-group");
  if (line.links() && line.wants_math) words.emplace_back("-lsheaf_math");
  if (line.links()) append(words, toolchain.link_options());
  if (const std::optional<int> status = prepare_hip(toolchain, line, words)) return *status;
  if (line.wants_code_object) return finish_code_object(toolchain, words, line.output);
  toolchain.exec(words);
}

}  // namespace
}  // namespace sheaf::driver

int main(int argc, char** argv) {
  try {
    return sheaf::driver::run(argv[0], {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sheaf++: error: %s\n", error.what());
    return 1;
  }
}
