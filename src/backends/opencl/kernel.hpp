// One kernel that an OpenCL driver has built, with its program. `spirv::Driver` has the contracts.
#pragma once

#include "backends/common/spirv/driver.hpp"
#include "backends/opencl/driver.hpp"

namespace sheaf::detail::opencl {

using Program = Owned<cl_program, &Driver::program_release>;

class Kernel final : public spirv::Kernel {
 public:
  static std::unique_ptr<Kernel> build(const Target& target, const spirv::KernelSource& source);
  static std::unique_ptr<Kernel> load(const Target& target, const kernel_record& record, const std::string& binary);

  Kernel(const Target& target, Program program, const kernel_record& record);

  void set_argument(spirv::parameter index, std::size_t bytes, const void* value) override;
  spirv::KernelLimits limits() override;
  std::string binary() override;

  cl_kernel handle() const { return kernel_.get(); }

 private:
  cl_device_id device_;
  Program program_;
  Owned<cl_kernel, &Driver::kernel_release> kernel_;
};

}  // namespace sheaf::detail::opencl
