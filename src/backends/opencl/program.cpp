#include "backends/opencl/program.hpp"

#include <memory>
#include <utility>
#include <vector>

namespace sheaf::detail::opencl {
namespace {

struct ProgramRelease {
  void operator()(cl_program program) const { driver.program_release(program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<cl_program>, ProgramRelease>;

class Build {
 public:
  Build(const Accelerator& device, const kernel_record& kernel, std::span<const image_code* const> codes,
        RowFolding folding)
      : device_(device), kernel_(kernel), codes_(codes), folding_(folding) {}

  cl_kernel run() const {
    const std::string key = cache_key();
    cl_int result = CL_SUCCESS;
    if (const std::optional<std::string> binary = device_.cache.load(key)) {
      const Program cached = from_binary(*binary);
      if (cl_kernel native = cached ? driver.kernel_create(cached.get(), kernel_.entry, &result) : nullptr)
        return native;
    }
    const Program program = from_spirv();
    if (device_.cache.is_on()) store(key, program);
    cl_kernel native = driver.kernel_create(program.get(), kernel_.entry, &result);
    require(result, program);
    return native;
  }

 private:
  std::string cache_key() const {
    const backend::Capabilities& info = device_.info;
    std::string key;
    for (const std::string& part : {info.vendor, info.name, info.architecture, info.driver_version,
                                    ask_text(driver.device_info, device_.handle, CL_DEVICE_EXTENSIONS),
                                    std::to_string(folding_.x), std::to_string(folding_.y)}) {
      key.append(part).push_back('\0');
    }
    for (const image_code* code : codes_) key.append(static_cast<const char*>(code->data), code->size);
    return key;
  }

  // Null if the driver does not take it back.
  Program from_binary(const std::string& binary) const {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    Program program(driver.program_from_binary(device_.context, 1, &device_.handle, &size, &bytes, nullptr, nullptr));
    if (program && driver.program_build(program.get(), 1, &device_.handle, "", nullptr, nullptr) != CL_SUCCESS)
      program.reset();
    return program;
  }

  Program read(const image_code& code) const {
    cl_int result = CL_SUCCESS;
    Program program(driver.program_from_spirv(device_.context, code.data, code.size, &result));
    require(result, program);
    for (const auto& [id, value] : folding_.constants()) {
      // The driver refuses a constant that the code has no use for.
      driver.program_specialize(program.get(), id, sizeof value, &value);
    }
    return program;
  }

  Program from_spirv() const {
    const cl_device_id* handle = &device_.handle;
    if (codes_.size() == 1) {
      Program program = read(*codes_[0]);
      require(driver.program_build(program.get(), 1, handle, "", nullptr, nullptr), program);
      return program;
    }
    std::vector<Program> parts;
    std::vector<cl_program> handles;
    for (const image_code* code : codes_) {
      const Program& part = parts.emplace_back(read(*code));
      handles.push_back(part.get());
      require(driver.program_compile(part.get(), 1, handle, "", 0, nullptr, nullptr, nullptr, nullptr), part);
    }
    cl_int result = CL_SUCCESS;
    Program program(
        driver.program_link(device_.context, 1, handle, "", handles.size(), handles.data(), nullptr, nullptr, &result));
    require(result, program);
    return program;
  }

  // The driver answers for each device of the context, and has built for one.
  void store(const std::string& key, const Program& program) const {
    std::size_t bytes = 0;
    if (driver.program_info(program.get(), CL_PROGRAM_BINARY_SIZES, 0, nullptr, &bytes) != CL_SUCCESS) return;
    std::vector<std::size_t> sizes(bytes / sizeof(std::size_t));
    if (driver.program_info(program.get(), CL_PROGRAM_BINARY_SIZES, bytes, sizes.data(), nullptr) != CL_SUCCESS) return;
    std::string binary;
    std::vector<char*> places(sizes.size());
    for (std::size_t i = 0; i < sizes.size() && binary.empty(); ++i) {
      binary.resize(sizes[i]);
      if (!binary.empty()) places[i] = binary.data();
    }
    if (!binary.empty() &&
        driver.program_info(program.get(), CL_PROGRAM_BINARIES, bytes, places.data(), nullptr) == CL_SUCCESS) {
      device_.cache.store(key, binary);
    }
  }

  void require(cl_int result, const Program& program) const {
    if (result == CL_SUCCESS) return;
    if (result == CL_OUT_OF_HOST_MEMORY) raise(result, "build a kernel");
    const std::string log =
        program ? ask_text(driver.program_build_info, program.get(), device_.handle, CL_PROGRAM_BUILD_LOG) : "";
    throw Error(Fault::build, "OpenCL could not build " + backend::describe(kernel_) + ": error " +
                                  std::to_string(result) + "\n" + log);
  }

  const Accelerator& device_;
  const kernel_record& kernel_;
  std::span<const image_code* const> codes_;
  RowFolding folding_;
};

}  // namespace

cl_kernel build_kernel(const Accelerator& device, const kernel_record& kernel, std::span<const image_code* const> codes,
                       RowFolding folding) {
  return Build(device, kernel, codes, folding).run();
}

}  // namespace sheaf::detail::opencl
