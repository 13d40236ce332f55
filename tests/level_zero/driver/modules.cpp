// Modules and kernels. A module's native form is OpenCL's binary.
#include <cstring>

#include "level_zero/driver/driver.hpp"

namespace test_driver {
namespace {

struct Input {
  const std::uint8_t* bytes;
  std::size_t size;
  const ze_module_constants_t* constants;
};

// SPIR-V starts with five words, and then its capabilities.
bool declares_double(const Input& input) {
  constexpr std::uint32_t capability = 2 << 16 | 17;
  constexpr std::uint32_t float64 = 10;
  for (std::size_t at = 20; at + 8 <= input.size; at += 8) {
    std::uint32_t words[2];
    std::memcpy(words, input.bytes + at, sizeof words);
    if (words[0] != capability || words[1] == float64) return words[0] == capability;
  }
  return false;
}

// Null, with the reason in the log, if it will not do.
cl_program read_spirv(const Input& input, std::string& log) {
  if (is_set("no_fp64") && declares_double(input)) {
    log += "double is not supported on this device";
    return nullptr;
  }
  cl_program program = opencl::driver.program_from_spirv(state().context, input.bytes, input.size, nullptr);
  if (program == nullptr) log += "this is not SPIR-V";
  for (std::uint32_t i = 0; program != nullptr && input.constants != nullptr && i < input.constants->numConstants;
       ++i) {
    const cl_int result = opencl::driver.program_specialize(program, input.constants->pConstantIds[i], 4,
                                                            input.constants->pConstantValues[i]);
    require(result == CL_SUCCESS, "a module was given a specialisation constant that it does not have");
  }
  return program;
}

cl_program link(const ze_module_program_exp_desc_t& parts, std::string& log) {
  std::vector<cl_program> objects;
  for (std::uint32_t i = 0; i < parts.count; ++i) {
    cl_program object = read_spirv({parts.pInputModules[i], parts.inputSizes[i], parts.pConstants[i]}, log);
    if (object == nullptr) continue;
    opencl::driver.program_compile(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr);
    objects.push_back(object);
  }
  cl_program program = nullptr;
  if (objects.size() == parts.count) {
    program = opencl::driver.program_link(state().context, 0, nullptr, "", parts.count, objects.data(), nullptr,
                                          nullptr, nullptr);
  }
  for (cl_program object : objects) opencl::driver.program_release(object);
  return program;
}

cl_program build(const ze_module_desc_t& description, std::string& log) {
  if (const auto* parts = static_cast<const ze_module_program_exp_desc_t*>(description.pNext)) {
    require(parts->stype == ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, "a module has an unknown extension");
    return link(*parts, log);
  }
  const std::uint8_t* bytes = description.pInputModule;
  cl_program program = description.format == ZE_MODULE_FORMAT_NATIVE
                           ? opencl::driver.program_from_binary(state().context, 1, &state().device,
                                                                &description.inputSize, &bytes, nullptr, nullptr)
                           : read_spirv({bytes, description.inputSize, description.pConstants}, log);
  if (program != nullptr) opencl::driver.program_build(program, 0, nullptr, "", nullptr, nullptr);
  return program;
}

ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t /*device*/,
                          const ze_module_desc_t* description, ze_module_handle_t* module,
                          ze_module_build_log_handle_t* log) {
  if (state().is_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  require(std::strstr(description->pBuildFlags, "-ze-opt-greater-than-4GB-buffer-required") != nullptr,
          "a module was not built for blocks of any size");
  if (description->format == ZE_MODULE_FORMAT_IL_SPIRV) ++state().builds;
  std::string text;
  cl_program program = build(*description, text);
  const auto& query = opencl::driver.program_build_info;
  if (program != nullptr) text += opencl::ask_text(query, program, state().device, CL_PROGRAM_BUILD_LOG);
  if (log != nullptr) *log = new _ze_module_build_log_handle_t{text};
  if (program == nullptr) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  if (opencl::ask<cl_build_status>(query, program, state().device, CL_PROGRAM_BUILD_STATUS) != CL_BUILD_SUCCESS) {
    opencl::driver.program_release(program);
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  }
  const std::lock_guard lock(state().mutex);
  *module = new _ze_module_handle_t{context, program};
  ++context->children;
  return ZE_RESULT_SUCCESS;
}

ze_result_t set_argument(ze_kernel_handle_t kernel, std::uint32_t index, std::size_t bytes, const void* value) {
  const std::lock_guard lock(state().mutex);
  auto& argument = kernel->arguments[index];
  argument.setter = std::this_thread::get_id();
  argument.words.resize(value != nullptr ? bytes / sizeof(void*) : 0);
  if (!argument.words.empty()) std::memcpy(argument.words.data(), value, argument.words.size() * sizeof(void*));
  const cl_int result = opencl::driver.kernel_set_argument(kernel->kernel, index, bytes, value);
  return result == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
}

}  // namespace

void fill_table(ze_module_dditable_t& table) {
  table.pfnCreate = create_module;
  table.pfnDestroy = [](ze_module_handle_t module) {
    const std::lock_guard lock(state().mutex);
    require(module->kernels == 0, "a module was destroyed before its kernels");
    opencl::driver.program_release(module->program);
    --module->context->children;
    delete module;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetNativeBinary = [](ze_module_handle_t module, std::size_t* size, std::uint8_t* bytes) {
    *size = opencl::ask<std::size_t>(opencl::driver.program_info, module->program, CL_PROGRAM_BINARY_SIZES);
    if (bytes != nullptr)
      opencl::driver.program_info(module->program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    return ZE_RESULT_SUCCESS;
  };
}

void fill_table(ze_module_build_log_dditable_t& table) {
  table.pfnGetString = [](ze_module_build_log_handle_t log, std::size_t* size, char* text) {
    *size = log->text.size() + 1;
    if (text != nullptr) std::memcpy(text, log->text.c_str(), *size);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_module_build_log_handle_t log) {
    delete log;
    return ZE_RESULT_SUCCESS;
  };
}

void fill_table(ze_kernel_dditable_t& table) {
  table.pfnCreate = [](ze_module_handle_t module, const ze_kernel_desc_t* description, ze_kernel_handle_t* kernel) {
    cl_kernel native = opencl::driver.kernel_create(module->program, description->pKernelName, nullptr);
    if (native == nullptr) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    const std::lock_guard lock(state().mutex);
    *kernel = new _ze_kernel_handle_t{module, native};
    ++module->kernels;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_kernel_handle_t kernel) {
    const std::lock_guard lock(state().mutex);
    require_unused(kernel, "a kernel was destroyed while it was running");
    opencl::driver.kernel_release(kernel->kernel);
    --kernel->module->kernels;
    delete kernel;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](ze_kernel_handle_t kernel, ze_kernel_properties_t* properties) {
    properties->maxSubgroupSize = properties->maxNumSubgroups = 32;
    properties->localMemSize =
        opencl::ask<cl_ulong>(opencl::driver.kernel_info, kernel->kernel, state().device, CL_KERNEL_LOCAL_MEM_SIZE);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetArgumentValue = set_argument;
  table.pfnSetIndirectAccess = [](ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
    const std::lock_guard lock(state().mutex);
    kernel->indirect_access = is_set("no_indirect") ? 0 : flags;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetGroupSize = [](ze_kernel_handle_t kernel, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    const std::lock_guard lock(state().mutex);
    kernel->group_size = {x, y, z};
    return ZE_RESULT_SUCCESS;
  };
}

}  // namespace test_driver
