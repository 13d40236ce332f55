#include "faces/hip/registry.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#include <sheaf/detail/library.hpp>

#include "core/memory/device.hpp"
#include "core/process/root.hpp"
#include "core/process/shutdown.hpp"
#include "faces/hip/address_map.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

constinit std::mutex registry_mutex;  // For changes to the three below.
constinit hip_module* modules = nullptr;
constinit AddressMap<const HipKernel> kernels;
constinit AddressMap<const HipVariable> variables;

// Several files may define one template's kernel. Any of them will do.
void publish(const hip_module& module) {
  for (const HipKernel& kernel : std::span(module.kernels, module.kernel_count)) kernels.offer(kernel.handle, &kernel);
  for (const HipVariable& variable : std::span(module.variables, module.variable_count)) {
    if (variable.symbol != nullptr) variables.offer(variable.symbol, &variable);
  }
}

// A managed variable lasts as long as its binary, so its memory is the device's own, and no allocation of the
// program's.
backend::Device& home_of_managed_variables() { return Root::get().default_device().native(); }

void* allocate_managed_variable(std::size_t size) {
  void* address = home_of_managed_variables().allocate(MemoryKind::shared, size, backend::base_alignment);
  if (address == nullptr) throw Error(Fault::out_of_memory, "no room for a managed variable of " + format_bytes(size));
  return address;
}

// Of the files that define one such variable, the first to be registered has its `symbol`, and owns its memory.
void place_managed_variables(hip_module& module) {
  for (HipVariable& variable : std::span(module.variables, module.variable_count)) {
    if (!variable.is_managed()) continue;
    if (*variable.host_pointer == nullptr) {
      *variable.host_pointer = std::memcpy(allocate_managed_variable(variable.size), variable.key, variable.size);
      variable.symbol = *variable.host_pointer;
    }
    *variable.device_pointer = *variable.host_pointer;
  }
}

__attribute__((constructor)) void keep_registry_across_forks() {
  const auto unlock = [] { registry_mutex.unlock(); };
  pthread_atfork([] { registry_mutex.lock(); }, unlock, unlock);
}

}  // namespace

const HipKernel* find_kernel(const void* host_stub) noexcept { return kernels.find(host_stub); }

const HipVariable* find_variable(const void* host_symbol) noexcept { return variables.find(host_symbol); }

const module_image* image_beside(const HipVariable& variable) {
  const std::lock_guard lock(registry_mutex);
  for (const hip_module* module = modules; module != nullptr; module = module->next) {
    const std::span own(module->variables, module->variable_count);
    const bool is_own = std::ranges::any_of(own, [&](const HipVariable& each) { return &each == &variable; });
    if (is_own && module->kernel_count != 0) return module->kernels[0].record->image;
  }
  return nullptr;
}

extern "C" void __hipRegisterModule(hip_module* module) noexcept {
  if (module->version != abi_version) fatal("a HIP file was built with another release of Sheaf than is running it");
  try {
    place_managed_variables(*module);
    const std::lock_guard lock(registry_mutex);
    module->next = std::exchange(modules, module);
    publish(*module);
  } catch (const std::exception& error) {
    fatal(std::string("cannot load a HIP file's kernels and variables: ") + error.what());
  }
}

extern "C" void __hipUnregisterModule(hip_module* module) noexcept {
  // At exit nothing is unmapped, and threads that outlive `main` may still be launching.
  if (is_exiting()) return;
  close_library(module);
  const std::span own_variables(module->variables, module->variable_count);
  {
    const std::lock_guard lock(registry_mutex);
    hip_module** link = &modules;
    while (*link != module) link = &(*link)->next;
    *link = module->next;
    for (const HipKernel& kernel : std::span(module->kernels, module->kernel_count)) {
      kernels.withdraw(kernel.handle, &kernel);
    }
    for (const HipVariable& variable : own_variables) variables.withdraw(variable.symbol, &variable);
    // Every key has been there before, so this allocates nothing.
    for (const hip_module* other = modules; other != nullptr; other = other->next) publish(*other);
  }
  for (const HipVariable& variable : own_variables) {
    if (variable.is_managed() && variable.symbol != nullptr) {
      home_of_managed_variables().free(MemoryKind::shared, std::exchange(*variable.host_pointer, nullptr),
                                       variable.size);
    }
  }
}

}  // namespace sheaf::detail
