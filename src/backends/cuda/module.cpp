#include "backends/cuda/module.hpp"

#include <algorithm>
#include <array>

#include "backends/common/images.hpp"

namespace sheaf::detail::cuda {
namespace {

ModuleHandle compile(const kernel_record& kernel, std::span<const image_code* const> codes,
                     const backend::Capabilities& device) {
  std::array<char, 8192> log{};
  std::array options{JitOption::error_log, JitOption::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
  LinkHandle link = nullptr;
  const void* code = codes[0]->data;
  Result result = success;
  if (codes.size() > 1) {
    result = driver.link_create(options.size(), options.data(), values.data(), &link);
    for (const image_code* part : codes) {
      if (result == success)
        result = driver.link_add(link, input_ptx, static_cast<const char*>(part->data), part->size, "kernels", 0,
                                 nullptr, nullptr);
    }
    std::size_t size = 0;
    if (result == success) result = driver.link_complete(link, &code, &size);
  }
  if (result == success)
    result = driver.module_load(&module, code, link != nullptr ? 0 : options.size(), options.data(), values.data());
  if (link != nullptr) driver.link_destroy(link);
  if (result == out_of_memory || is_kernel_fault(result)) raise(result, "load kernels");
  if (result == success) return module;

  const auto has_assembly = [](const image_code* each) { return (each->traits & image_code::has_assembly) != 0; };
  if (std::ranges::any_of(codes, has_assembly)) {
    throw Error(Fault::kernel_not_supported, backend::describe(kernel) + " has inline PTX that " + device.name + " (" +
                                                 device.architecture + ", " + device.driver_version +
                                                 ") does not take:\n" + log.data());
  }
  throw Error(Fault::build, "CUDA could not compile the kernels: " + describe(result) + "\n" + log.data());
}

}  // namespace

Module::~Module() {
  if (handles_.empty()) return;
  const Gpu::Call call(gpu_);
  if (!call) return;
  for (const auto& [data, module] : handles_) gpu_.unload(module);
}

ModuleHandle Module::handle(const kernel_record& kernel, std::span<const image_code* const> codes) {
  if (const auto known = handles_.find(codes[0]->data); known != handles_.end()) return known->second;
  ModuleHandle module = compile(kernel, codes, gpu_.capabilities());
  try {
    gpu_.adopt(module);
    set_slot(module, assert_slot, gpu_.asserts());
    for (const auto& [slot, address] : slots_) set_slot(module, slot.c_str(), address);
    handles_[codes[0]->data] = module;
  } catch (...) {
    gpu_.unload(module);
    throw;
  }
  return module;
}

std::unique_ptr<backend::Function> Module::function(const kernel_record& kernel) {
  int version = 0;
  check(driver.version(&version), "give its version");
  const std::vector<const image_code*> codes = backend::codes_for(
      kernel, {image_format::ptx, gpu_.capabilities().architecture, static_cast<std::uint32_t>(version)});
  const Gpu::Call call(gpu_);
  call.require();
  FunctionHandle native = nullptr;
  check(driver.module_function(&native, handle(kernel, codes), kernel.entry), "find a kernel");
  int group_size = 0;
  int fixed_bytes = 0;
  check(driver.function_attribute(&group_size, FunctionAttribute::max_block_threads, native), "describe a kernel");
  check(driver.function_attribute(&fixed_bytes, FunctionAttribute::static_shared_bytes, native), "describe a kernel");
  const int local_bytes = static_cast<int>(gpu_.capabilities().local_memory_bytes) - fixed_bytes;
  check(driver.function_set_attribute(native, FunctionAttribute::max_dynamic_shared_bytes, local_bytes),
        "give a kernel its local memory");
  return std::make_unique<Function>(kernel, group_size, local_bytes, native, *codes[0]);
}

void Module::bind(const char* slot, void* address) {
  const Gpu::Call call(gpu_);
  call.require();
  slots_[slot] = address;
  for (const auto& [data, module] : handles_) set_slot(module, slot, address);
}

void Module::set_slot(ModuleHandle module, const char* slot, const void* address) {
  constexpr Result not_found = 500;  // No kernel of the module uses it.
  Address place = 0;
  const Result result = driver.module_variable(&place, nullptr, module, slot);
  if (result == not_found) return;
  check(result, "find a variable");
  gpu_.write(place, &address, sizeof(address));
}

}  // namespace sheaf::detail::cuda
