// Modules: code objects that the program has loaded, and their kernels and variables by name.
#include <map>
#include <mutex>

#include "faces/hip/code_object.hpp"
#include "faces/hip/registry.hpp"
#include "faces/hip/stream.hpp"
#include "support/files.hpp"

namespace sheaf::detail::hip {
namespace {

struct ModuleFunction final : Object {
  static constexpr Rank rank = Rank::part;
  static constexpr handles::Type handle_type = function_handle;

  ModuleFunction(hipModule_t owner, const HipKernel& found) : Object(Kind::internal), module(owner), kernel(found) {}

  hipModule_t module;
  const HipKernel& kernel;  // It lasts as long as the module.
  Handle<ModuleFunction> handle{*this};
};

struct HipModule final : Object {
  static constexpr Rank rank = Rank::context;
  static constexpr handles::Type handle_type = module_handle;

  explicit HipModule(std::string_view code_object) : Object(Kind::hipModule_t), library(code_object) {}

  const CodeLibrary library;
  std::mutex mutex;
  std::map<const HipKernel*, Owned<ModuleFunction, rank>> functions;
  Handle<HipModule> handle{*this};
};

}  // namespace

SHEAF_HIP_HANDLE(ModuleFunction, hipFunction_t, hipErrorInvalidHandle);
SHEAF_HIP_HANDLE(HipModule, hipModule_t, hipErrorInvalidHandle);

namespace {

// Keeps a function's module loaded.
struct OpenFunction {
  explicit OpenFunction(hipFunction_t handle) : function(open<ModuleFunction>(handle)) {}

  const Ref<ModuleFunction> function;
  const Ref<HipModule> module = open<HipModule>(function->module);
  const HipKernel& kernel = function->kernel;
};

// The address of each argument in the structure that a launch's `extra` gives.
std::vector<void*> arguments_in(void** extra, const HipKernel& kernel) {
  char* buffer = nullptr;
  std::size_t size = 0;
  for (; *extra != HIP_LAUNCH_PARAM_END && *extra != nullptr; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<char*>(extra[1]);
    } else {
      require(*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE);
      size = at(static_cast<std::size_t*>(extra[1]));
    }
  }
  std::vector<void*> arguments;
  for (const hip_parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    require(buffer != nullptr && parameter.offset + parameter.size <= size);
    arguments.push_back(buffer + parameter.offset);
  }
  return arguments;
}

// What the symbol of a managed variable holds is the variable's address.
const void* variable_named(const CodeLibrary& library, const std::string& name) {
  const void* symbol = library.find(name.c_str());
  if (symbol != nullptr && library.find((name + ".managed").c_str()) != nullptr)
    symbol = *static_cast<void* const*>(symbol);
  require(symbol != nullptr && find_variable(symbol) != nullptr, hipErrorNotFound);
  return symbol;
}

}  // namespace
}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return api([&] {
    require(module != nullptr && path != nullptr && *path != '\0');
    const std::optional<std::string> code = read_file(path);
    if (!code) refuse(hipErrorFileNotFound);
    *module = give(make<HipModule>(*code));
  });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* code) {
  return api([&] {
    require(module != nullptr && code != nullptr);
    *module = give(make<HipModule>(code_object_at(code)));
  });
}

hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* code, unsigned /*option_count*/,
                               hipJitOption* /*options*/, void** /*values*/) {
  return hipModuleLoadData(module, code);
}

hipError_t hipModuleUnload(hipModule_t module) {
  return api([&] { take_back(*open<HipModule>(module)); });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return api([&] {
    const Ref<HipModule> owner = open<HipModule>(module);
    require(function != nullptr && name != nullptr && *name != '\0');
    const void* symbol = owner->library.find(name);
    const HipKernel* kernel = symbol != nullptr ? find_kernel(symbol) : nullptr;
    require(kernel != nullptr, hipErrorNotFound);
    const std::lock_guard lock(owner->mutex);
    auto& known = owner->functions[kernel];
    if (!known) known = make<ModuleFunction>(module, *kernel);
    *function = handle_of(*known);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
  return api([&] {
    const Ref<HipModule> owner = open<HipModule>(module);
    require(name != nullptr && *name != '\0');
    const void* symbol = variable_named(owner->library, name);
    if (bytes != nullptr) *bytes = find_variable(symbol)->size;
    return address != nullptr ? hipGetSymbolAddress(address, symbol) : hipSuccess;
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void** arguments, void** extra) {
  return api([&] {
    const OpenFunction opened(function);
    require(arguments == nullptr || extra == nullptr);
    std::vector<void*> unpacked;
    if (extra != nullptr) unpacked = arguments_in(extra, opened.kernel);
    Stream::named(stream)->submit(Launch{opened.kernel.handle, dim3(grid_x, grid_y, grid_z),
                                         dim3(block_x, block_y, block_z), shared_bytes,
                                         extra != nullptr ? unpacked.data() : arguments});
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return api([&] {
    const OpenFunction opened(function);
    require(attribute >= 0 && attribute < HIP_FUNC_ATTRIBUTE_MAX);
    hipFuncAttributes all;
    if (const hipError_t error = hipFuncGetAttributes(&all, opened.kernel.handle)) refuse(error);
    const int in_order[] = {all.maxThreadsPerBlock,
                            static_cast<int>(all.sharedSizeBytes),
                            static_cast<int>(all.constSizeBytes),
                            static_cast<int>(all.localSizeBytes),
                            all.numRegs,
                            all.ptxVersion,
                            all.binaryVersion,
                            all.cacheModeCA,
                            all.maxDynamicSharedSizeBytes,
                            all.preferredShmemCarveout};
    at(value) = in_order[attribute];
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block_size,
                                                              size_t shared_bytes) {
  return api([&] {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, OpenFunction(function).kernel.handle, block_size,
                                                        shared_bytes);
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, hipFunction_t function,
                                                   size_t shared_bytes, int block_size_limit) {
  return api([&] {
    return hipOccupancyMaxPotentialBlockSize(grid_size, block_size, OpenFunction(function).kernel.handle, shared_bytes,
                                             block_size_limit);
  });
}
