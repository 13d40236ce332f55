// One kernel that a Level Zero driver has built, with its module. `spirv::Driver` has the contracts.
#pragma once

#include "backends/common/spirv/driver.hpp"
#include "backends/level_zero/driver.hpp"

namespace sheaf::detail::level_zero {

using Module = Owned<ze_module_handle_t, &Driver::module_destroy>;

class Kernel final : public spirv::Kernel {
 public:
  static std::unique_ptr<Kernel> build(const Target& target, const spirv::KernelSource& source);
  static std::unique_ptr<Kernel> load(const Target& target, const kernel_record& record, const std::string& binary);

  Kernel(Module module, const kernel_record& record);

  void set_argument(spirv::parameter index, std::size_t bytes, const void* value) override;
  spirv::KernelLimits limits() override;
  std::string binary() override;

  // It is part of the kernel's state too.
  void set_group_size(const std::array<std::size_t, 3>& size);
  ze_kernel_handle_t handle() const { return kernel_.get(); }

 private:
  Module module_;
  Owned<ze_kernel_handle_t, &Driver::kernel_destroy> kernel_;
  std::array<std::size_t, 3> group_size_{};  // Setting it makes the driver lay each work-item's id out.
};

}  // namespace sheaf::detail::level_zero
