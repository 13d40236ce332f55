#include "backends/opencl/program.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "backends/common/images.hpp"

namespace sheaf::detail::opencl {
namespace {

struct ProgramRelease {
  void operator()(ProgramHandle program) const { driver.program_release(program); }
};
using Program = std::unique_ptr<OpaqueProgram, ProgramRelease>;

class Build {
 public:
  Build(const Accelerator& device, const kernel_record& kernel, std::span<const image_code* const> codes,
        RowFolding folding)
      : device_(device), kernel_(kernel), codes_(codes), folding_(folding) {}

  KernelHandle run() const {
    const std::string key = cache_key();
    Result result = success;
    if (const std::optional<std::string> binary = device_.cache.load(key)) {
      const Program cached = from_binary(*binary);
      if (KernelHandle native = cached ? driver.kernel_create(cached.get(), kernel_.entry, &result) : nullptr)
        return native;
    }
    const Program program = from_spirv();
    if (device_.cache.is_on()) store(key, program);
    KernelHandle native = driver.kernel_create(program.get(), kernel_.entry, &result);
    require(result, program);
    return native;
  }

 private:
  std::string cache_key() const {
    const backend::Capabilities& info = device_.info;
    std::string key;
    for (const std::string& part : {info.vendor, info.name, info.architecture, info.driver_version,
                                    ask_text(driver.device_info, device_.handle, Info::device_extensions),
                                    std::to_string(folding_.x), std::to_string(folding_.y)}) {
      key.append(part).push_back('\0');
    }
    for (const image_code* code : codes_) key.append(static_cast<const char*>(code->data), code->size);
    return key;
  }

  // Null if the driver does not take it back.
  Program from_binary(const std::string& binary) const {
    const char* bytes = binary.data();
    const std::size_t size = binary.size();
    Program program(driver.program_from_binary(device_.context, 1, &device_.handle, &size, &bytes, nullptr, nullptr));
    if (program && driver.program_build(program.get(), 1, &device_.handle, "", nullptr, nullptr) != success)
      program.reset();
    return program;
  }

  Program read(const image_code& code) const {
    Result result = success;
    Program program(driver.program_from_spirv(device_.context, code.data, code.size, &result));
    require(result, program);
    if (folding_.x == 0) return program;
    for (const auto& [id, value] : {std::pair{spirv::is_one_row_constant, 1U},
                                    {spirv::local_x_constant, folding_.x},
                                    {spirv::local_y_constant, folding_.y}}) {
      // The driver refuses a constant that the code has no use for.
      driver.program_specialize(program.get(), id, sizeof value, &value);
    }
    return program;
  }

  Program from_spirv() const {
    const DeviceHandle* handle = &device_.handle;
    if (codes_.size() == 1) {
      Program program = read(*codes_[0]);
      require(driver.program_build(program.get(), 1, handle, "", nullptr, nullptr), program);
      return program;
    }
    std::vector<Program> parts;
    std::vector<ProgramHandle> handles;
    for (const image_code* code : codes_) {
      const Program& part = parts.emplace_back(read(*code));
      handles.push_back(part.get());
      require(driver.program_compile(part.get(), 1, handle, "", 0, nullptr, nullptr, nullptr, nullptr), part);
    }
    Result result = success;
    Program program(
        driver.program_link(device_.context, 1, handle, "", handles.size(), handles.data(), nullptr, nullptr, &result));
    require(result, program);
    return program;
  }

  // The driver answers for each device of the context, and has built for one.
  void store(const std::string& key, const Program& program) const {
    std::size_t bytes = 0;
    if (driver.program_info(program.get(), Info::program_binary_sizes, 0, nullptr, &bytes) != success) return;
    std::vector<std::size_t> sizes(bytes / sizeof(std::size_t));
    if (driver.program_info(program.get(), Info::program_binary_sizes, bytes, sizes.data(), nullptr) != success) return;
    std::string binary;
    std::vector<char*> places(sizes.size());
    for (std::size_t i = 0; i < sizes.size() && binary.empty(); ++i) {
      binary.resize(sizes[i]);
      if (!binary.empty()) places[i] = binary.data();
    }
    if (!binary.empty() &&
        driver.program_info(program.get(), Info::program_binaries, bytes, places.data(), nullptr) == success) {
      device_.cache.store(key, binary);
    }
  }

  void require(Result result, const Program& program) const {
    if (result == success) return;
    if (result == out_of_host_memory) raise(result, "build a kernel");
    const std::string log =
        program ? ask_text(driver.program_build_info, program.get(), device_.handle, Info::program_build_log) : "";
    throw Error(Fault::build, "OpenCL could not build " + backend::describe(kernel_) + ": error " +
                                  std::to_string(result) + "\n" + log);
  }

  const Accelerator& device_;
  const kernel_record& kernel_;
  std::span<const image_code* const> codes_;
  RowFolding folding_;
};

}  // namespace

KernelHandle build_kernel(const Accelerator& device, const kernel_record& kernel,
                          std::span<const image_code* const> codes, RowFolding folding) {
  return Build(device, kernel, codes, folding).run();
}

}  // namespace sheaf::detail::opencl
