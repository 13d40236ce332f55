// sheaf++: clang, with the plug-in that compiles kernels and the runtime that launches them.
#include <cstdio>
#include <exception>

#include "compiler/driver/command_line.hpp"
#include "compiler/driver/hip.hpp"
#include "compiler/driver/toolchain.hpp"

namespace sheaf::driver {
namespace {

constexpr const char* usage = R"(usage: sheaf++ [options] file...

Compiles and links programs whose kernels run on CPUs and GPUs. It takes clang's options, and:

  --sheaf-targets=LIST  Compile kernels for these of cpu, cuda and opencl only, and make it an error if one
                        of them cannot run a kernel. The default is all, with a warning.
  --sheaf-math=NAME     The math library for NVIDIA GPUs: libdevice, libclc, or the path of either.
                        The default is libdevice where it is found.
  --cuda-path=DIR       Look for libdevice and ptxas in this CUDA toolkit.
  --offload-arch=sm_XX  Add machine code for this NVIDIA card, if ptxas is installed.

Files that end in .hip or .cu, or follow -x hip, are HIP. Other C++ files may use SYCL.
Without -O or -g it optimises as -O2 does. SHEAF_CLANG names the clang to run.
)";

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// The options that the driver's other names imply. See compat/.
Words options_of_name(const std::filesystem::path& program) {
  if (program.filename() == "icpx") return {"-fno-sycl"};
  if (program.filename() == "icx") return {"-fno-sycl", "--driver-mode=gcc"};
  return {};
}

int run(const Words& arguments) {
  CommandLine line = parse(arguments);
  if (has_hip_files(line)) line.is_sycl = false;
  state_hip_languages(line);
  if (line.wants_help) return std::fputs(usage, stdout) < 0;
  if (line.wants_version) std::puts("sheaf++ " SHEAF_VERSION " (Sheaf)");

  const Toolchain toolchain;
  Words words = toolchain.compile_options(line);
  append(words, line.for_clang);
  if (line.links()) append(words, toolchain.link_options());
  if (const std::optional<int> status = prepare_hip(toolchain, line, words)) return *status;
  toolchain.exec(words);
}

}  // namespace
}  // namespace sheaf::driver

int main(int argc, char** argv) {
  try {
    sheaf::driver::Words arguments = sheaf::driver::options_of_name(argv[0]);
    arguments.insert(arguments.end(), argv + 1, argv + argc);
    return sheaf::driver::run(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sheaf++: error: %s\n", error.what());
    return 1;
  }
}
