#include "backends/opencl/kernel.hpp"

#include <utility>
#include <vector>

namespace sheaf::detail::opencl {
namespace {

void require_built(cl_int result, cl_device_id device, const Program& program, const kernel_record& kernel) {
  if (result == CL_SUCCESS) return;
  if (result == CL_OUT_OF_HOST_MEMORY) raise(result, "build a kernel");
  const std::string log =
      program ? ask_text(driver.program_build_info, program.get(), device, CL_PROGRAM_BUILD_LOG) : "";
  throw Error(Fault::build,
              "OpenCL could not build " + backend::describe(kernel) + ": error " + std::to_string(result) + "\n" + log);
}

class Build {
 public:
  Build(const Target& target, const spirv::KernelSource& source) : target_(target), source_(source) {}

  Program run() const {
    const cl_device_id* device = &target_.device;
    const char* options = target_.build_options;
    if (source_.codes.size() == 1) {
      Program program = read(*source_.codes[0]);
      require(driver.program_build(program.get(), 1, device, options, nullptr, nullptr), program);
      return program;
    }
    std::vector<Program> parts;
    std::vector<cl_program> handles;
    for (const image_code* code : source_.codes) {
      const Program& part = parts.emplace_back(read(*code));
      handles.push_back(part.get());
      require(driver.program_compile(part.get(), 1, device, options, 0, nullptr, nullptr, nullptr, nullptr), part);
    }
    cl_int result = CL_SUCCESS;
    Program program(driver.program_link(target_.context, 1, device, options, handles.size(), handles.data(), nullptr,
                                        nullptr, &result));
    require(result, program);
    return program;
  }

 private:
  Program read(const image_code& code) const {
    cl_int result = CL_SUCCESS;
    Program program(driver.program_from_spirv(target_.context, code.data, code.size, &result));
    require(result, program);
    for (const auto& [id, value] : source_.folding.constants_for(code)) {
      require(driver.program_specialize(program.get(), id, sizeof value, &value), program);
    }
    return program;
  }

  void require(cl_int result, const Program& program) const {
    require_built(result, target_.device, program, source_.record);
  }

  const Target& target_;
  const spirv::KernelSource& source_;
};

}  // namespace

std::unique_ptr<Kernel> Kernel::build(const Target& target, const spirv::KernelSource& source) {
  return std::make_unique<Kernel>(target, Build(target, source).run(), source.record);
}

std::unique_ptr<Kernel> Kernel::load(const Target& target, const kernel_record& record, const std::string& binary) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  Program program(driver.program_from_binary(target.context, 1, &target.device, &size, &bytes, nullptr, nullptr));
  if (!program) return nullptr;
  const cl_int result = driver.program_build(program.get(), 1, &target.device, target.build_options, nullptr, nullptr);
  try {
    return result == CL_SUCCESS ? std::make_unique<Kernel>(target, std::move(program), record) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

Kernel::Kernel(const Target& target, Program program, const kernel_record& record)
    : device_(target.device), program_(std::move(program)) {
  cl_int result = CL_SUCCESS;
  kernel_.reset(driver.kernel_create(program_.get(), record.entry, &result));
  require_built(result, device_, program_, record);
  const cl_bool yes = CL_TRUE;
  for (const cl_uint kind :
       {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
    check(driver.kernel_set_info(handle(), kind, sizeof yes, &yes), "prepare a kernel");
  }
}

void Kernel::set_argument(spirv::parameter index, std::size_t bytes, const void* value) {
  check(driver.kernel_set_argument(handle(), index, bytes, value), "pass a kernel its arguments");
}

spirv::KernelLimits Kernel::limits() {
  const auto about = [&](cl_uint info) { return ask<std::uint64_t>(driver.kernel_info, handle(), device_, info); };
  return {about(CL_KERNEL_WORK_GROUP_SIZE), about(CL_KERNEL_LOCAL_MEM_SIZE)};
}

// The driver answers for each device of the context, and has built for one.
std::string Kernel::binary() {
  cl_program program = program_.get();
  std::size_t bytes = 0;
  if (driver.program_info(program, CL_PROGRAM_BINARY_SIZES, 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<std::size_t> sizes(bytes / sizeof(std::size_t));
  if (driver.program_info(program, CL_PROGRAM_BINARY_SIZES, bytes, sizes.data(), nullptr) != CL_SUCCESS) return {};
  std::string built;
  std::vector<char*> places(sizes.size());
  for (std::size_t i = 0; i < sizes.size() && built.empty(); ++i) {
    built.resize(sizes[i]);
    if (!built.empty()) places[i] = built.data();
  }
  if (driver.program_info(program, CL_PROGRAM_BINARIES, bytes, places.data(), nullptr) != CL_SUCCESS) return {};
  return built;
}

}  // namespace sheaf::detail::opencl
