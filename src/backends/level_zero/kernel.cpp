#include "backends/level_zero/kernel.hpp"

#include <cstring>
#include <deque>
#include <utility>

namespace sheaf::detail::level_zero {
namespace {

// One code's specialisation constants, as the driver takes them.
class Constants {
 public:
  explicit Constants(std::vector<spirv::Specialization> wanted) : wanted_(std::move(wanted)) {
    for (const spirv::Specialization& each : wanted_) {
      ids_.push_back(each.id);
      values_.push_back(&each.value);
    }
    native_ = {static_cast<std::uint32_t>(ids_.size()), ids_.data(), values_.data()};
  }
  Constants(const Constants&) = delete;

  const ze_module_constants_t* get() const { return &native_; }

 private:
  std::vector<spirv::Specialization> wanted_;
  std::vector<std::uint32_t> ids_;
  std::vector<const void*> values_;
  ze_module_constants_t native_{};
};

ze_module_desc_t describe_module(const Target& target, ze_module_format_t format, const void* bytes, std::size_t size) {
  auto description = tagged<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.format = format;
  description.inputSize = size;
  description.pInputModule = static_cast<const std::uint8_t*>(bytes);
  description.pBuildFlags = target.build_options;
  return description;
}

std::string text_of(ze_module_build_log_handle_t log) {
  std::size_t size = 0;
  if (log == nullptr || driver.log_text(log, &size, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::string text(size, '\0');
  driver.log_text(log, &size, text.data());
  text.resize(std::strlen(text.c_str()));
  return text;
}

void require_built(ze_result_t result, const kernel_record& kernel, ze_module_build_log_handle_t log) {
  for (const ze_result_t refusal :
       {ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, ZE_RESULT_ERROR_MODULE_LINK_FAILURE, ZE_RESULT_ERROR_INVALID_ARGUMENT,
        ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, ZE_RESULT_ERROR_INVALID_KERNEL_NAME}) {
    if (result != refusal) continue;
    throw Error(Fault::build, "Level Zero could not build " + backend::describe(kernel) + "\n" + text_of(log));
  }
  check(result, "build a kernel");
}

Module create_module(const Target& target, const ze_module_desc_t& description, const kernel_record& kernel) {
  ze_module_handle_t handle = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t result = driver.module_create(target.context, target.device, &description, &handle, &log);
  Module module(result == ZE_RESULT_SUCCESS ? handle : nullptr);
  const Owned<ze_module_build_log_handle_t, &Driver::log_destroy> owned_log(log);
  require_built(result, kernel, log);
  return module;
}

Module build_module(const Target& target, const spirv::KernelSource& source) {
  std::deque<Constants> owned_constants;
  std::vector<const ze_module_constants_t*> constants;
  std::vector<const std::uint8_t*> inputs;
  std::vector<std::size_t> sizes;
  for (const image_code* code : source.codes) {
    constants.push_back(owned_constants.emplace_back(source.folding.constants_for(*code)).get());
    inputs.push_back(static_cast<const std::uint8_t*>(code->data));
    sizes.push_back(code->size);
  }
  ze_module_desc_t description = describe_module(target, ZE_MODULE_FORMAT_IL_SPIRV, inputs[0], sizes[0]);
  description.pConstants = constants[0];

  // Linked before they are compiled, the functions of other files can be inlined.
  std::vector<const char*> options(inputs.size(), target.build_options);
  auto program = tagged<ze_module_program_exp_desc_t>(ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  program.count = inputs.size();
  program.inputSizes = sizes.data();
  program.pInputModules = inputs.data();
  program.pBuildFlags = options.data();
  program.pConstants = constants.data();
  if (inputs.size() > 1) description.pNext = &program;
  return create_module(target, description, source.record);
}

}  // namespace

std::unique_ptr<Kernel> Kernel::build(const Target& target, const spirv::KernelSource& source) {
  return std::make_unique<Kernel>(build_module(target, source), source.record);
}

std::unique_ptr<Kernel> Kernel::load(const Target& target, const kernel_record& record, const std::string& binary) {
  const ze_module_desc_t description = describe_module(target, ZE_MODULE_FORMAT_NATIVE, binary.data(), binary.size());
  try {
    return std::make_unique<Kernel>(create_module(target, description, record), record);
  } catch (const Error&) {
    return nullptr;
  }
}

Kernel::Kernel(Module module, const kernel_record& record) : module_(std::move(module)) {
  auto description = tagged<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  description.pKernelName = record.entry;
  ze_kernel_handle_t kernel = nullptr;
  require_built(driver.kernel_create(module_.get(), &description, &kernel), record, nullptr);
  kernel_.reset(kernel);
  constexpr ze_kernel_indirect_access_flags_t all_memory = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                           ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                           ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  check(driver.set_indirect_access(kernel, all_memory), "prepare a kernel");
}

void Kernel::set_argument(spirv::parameter index, std::size_t bytes, const void* value) {
  check(driver.set_argument(handle(), index, bytes, value), "pass a kernel its arguments");
}

void Kernel::set_group_size(const std::array<std::size_t, 3>& size) {
  if (size == group_size_) return;
  group_size_ = {};
  check(driver.set_group_size(handle(), size[0], size[1], size[2]), "set the size of a work-group");
  group_size_ = size;
}

spirv::KernelLimits Kernel::limits() {
  auto properties = tagged<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  check(driver.kernel_properties(handle(), &properties), "describe a kernel");
  return {std::uint64_t{properties.maxSubgroupSize} * properties.maxNumSubgroups, properties.localMemSize};
}

std::string Kernel::binary() {
  std::size_t size = 0;
  if (driver.module_binary(module_.get(), &size, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::string built(size, '\0');
  if (driver.module_binary(module_.get(), &size, reinterpret_cast<std::uint8_t*>(built.data())) != ZE_RESULT_SUCCESS) {
    return {};
  }
  return built;
}

}  // namespace sheaf::detail::level_zero
