#include "backends/opencl/module.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/common/images.hpp"

namespace sheaf::detail::opencl {

KernelHandle NativeKernel::handle(RowFolding folding) {
  KernelHandle& known = handles_[folding];
  if (known != nullptr) return known;
  KernelHandle native = build_kernel(device_, record_, codes_, folding);
  // A closure's pointers are just bytes to the driver, so it has to keep all memory within reach.
  const unsigned yes = 1;
  Result result = driver.kernel_set_argument(native, spirv::slots_parameter, sizeof slots_, &slots_);
  for (const Info kind :
       {Info::kernel_exec_info_indirect_host_access_intel, Info::kernel_exec_info_indirect_device_access_intel,
        Info::kernel_exec_info_indirect_shared_access_intel}) {
    if (result == success) result = driver.kernel_set_info(native, kind, sizeof yes, &yes);
  }
  if (result != success) driver.kernel_release(native);
  check(result, "prepare a kernel");
  return known = native;
}

void NativeKernel::release() noexcept {
  for (auto& [folding, native] : handles_) {
    if (native != nullptr) driver.kernel_release(std::exchange(native, nullptr));
  }
}

Module::Module(Accelerator& device, OpenModules& open, const module_image* image)
    : device_(device), open_(open), image_(image) {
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
  if (slots_ != nullptr) device_.free(std::exchange(slots_, nullptr));
}

void** Module::slots() {
  if (slots_ == nullptr) {
    slots_ = static_cast<void**>(
        device_.allocate_zeros((spirv::first_variable_slot + image_->variable_count) * sizeof(void*)));
  }
  return slots_;
}

std::unique_ptr<backend::Function> Module::function(const kernel_record& kernel) {
  std::vector<const image_code*> codes = backend::codes_for(kernel, {image_format::spirv});
  const Pass pass(device_.gate);
  pass.require();
  if ((kernel.flags & kernel_record::may_assert) != 0) set_slot(spirv::assert_record_slot, device_.asserts());
  if ((codes[0]->traits & spirv::prints) != 0) set_slot(spirv::print_ring_slot, device_.print_ring());

  NativeKernel& native = kernels_.emplace_back(device_, kernel, std::move(codes), slots());
  native.padded_closure.resize(spirv::words_for(kernel.closure_size));
  KernelHandle handle = native.handle({});
  const auto about = [&](Info info) { return ask<std::uint64_t>(driver.kernel_info, handle, device_.handle, info); };
  const std::uint64_t group_size =
      std::min<std::uint64_t>(about(Info::kernel_work_group_size), device_.info.max_group_size);
  const std::uint64_t local_bytes = device_.info.local_memory_bytes;
  const std::uint64_t fixed_bytes = about(Info::kernel_local_mem_size);
  if (fixed_bytes > local_bytes) {
    throw Error(Fault::local_memory, backend::describe(kernel) + " has " + std::to_string(fixed_bytes) +
                                         " bytes of local variables, and the device has room for " +
                                         std::to_string(local_bytes));
  }
  return std::make_unique<Function>(kernel, group_size, local_bytes - fixed_bytes, native);
}

void Module::bind(const char* slot, void* address) {
  const Pass pass(device_.gate);
  pass.require();
  for (std::size_t index = 0; index < image_->variable_count; ++index) {
    if (std::strcmp(image_->variables[index].slot, slot) == 0) set_slot(spirv::first_variable_slot + index, address);
  }
}

}  // namespace sheaf::detail::opencl
