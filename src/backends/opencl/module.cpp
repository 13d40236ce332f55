#include "backends/opencl/module.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail::opencl {

cl_kernel NativeKernel::handle(RowFolding folding) {
  cl_kernel& known = handles_[folding];
  if (known != nullptr) return known;
  cl_kernel native = build_kernel(device_, record_, codes_, folding);
  // A closure's pointers are just bytes to the driver, so it has to keep all memory within reach.
  const unsigned yes = 1;
  cl_int result = driver.kernel_set_argument(native, spirv::slots_parameter, sizeof slots_, &slots_);
  for (const cl_uint kind :
       {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
    if (result == CL_SUCCESS) result = driver.kernel_set_info(native, kind, sizeof yes, &yes);
  }
  if (result != CL_SUCCESS) driver.kernel_release(native);
  check(result, "prepare a kernel");
  return known = native;
}

void NativeKernel::release() noexcept {
  for (auto& [folding, native] : handles_) {
    if (native != nullptr) driver.kernel_release(std::exchange(native, nullptr));
  }
  if (slots_ != nullptr) device_.free(std::exchange(slots_, nullptr));
}

Module::Module(Accelerator& device, OpenModules& open, const backend::ModuleSource& source)
    : device_(device), open_(open), codes_(source.codes.begin(), source.codes.end()) {
  for (const backend::VariableAddress& variable : source.variables) variables_.push_back(variable.address);
  const std::lock_guard lock(open_.mutex);
  open_.all.insert(this);
}

Module::~Module() {
  const Pass pass(device_.gate);
  const std::lock_guard lock(open_.mutex);
  open_.all.erase(this);
  if (pass) release();
}

void Module::release() noexcept {
  for (NativeKernel& kernel : kernels_) kernel.release();
}

std::unique_ptr<backend::Function> Module::function(const kernel_record& kernel, std::uint32_t traits) {
  const Pass pass(device_.gate);
  pass.require();
  const std::vector<void*> slots = device_.reports.slots_for(kernel, traits, variables_);
  const std::span table = std::as_bytes(std::span(slots));
  NativeKernel& native = kernels_.emplace_back(device_, kernel, codes_, device_.allocate_with(table.size(), table));
  native.padded_closure.resize(spirv::words_for(kernel.closure_size));
  cl_kernel handle = native.handle({});
  const auto about = [&](cl_uint info) { return ask<std::uint64_t>(driver.kernel_info, handle, device_.handle, info); };
  const std::uint64_t group_size =
      std::min<std::uint64_t>(about(CL_KERNEL_WORK_GROUP_SIZE), device_.info.max_group_size);
  const std::uint64_t local_bytes = backend::local_bytes_left(kernel, about(CL_KERNEL_LOCAL_MEM_SIZE), device_.info);
  return std::make_unique<Function>(kernel, traits, group_size, local_bytes, native);
}

}  // namespace sheaf::detail::opencl
