#include "core/program/modules.hpp"

#include <atomic>
#include <span>

#include "backends/common/images.hpp"
#include "core/process/root.hpp"
#include "support/error.hpp"

namespace sheaf::detail {

backend::Function& Modules::resolve(kernel_record& kernel, Device& device, Context& context) {
  const void* first = std::atomic_ref(kernel.state).load(std::memory_order_acquire);
  for (const auto* binding = static_cast<const Binding*>(first); binding != nullptr; binding = binding->next) {
    if (binding->device == &device) return *binding->function;
  }
  if (kernel.version > abi_version || (kernel.image != nullptr && kernel.image->version > abi_version)) {
    throw Error(Fault::kernel_not_supported,
                backend::describe(kernel) + " was built with a later release of Sheaf than is running it");
  }
  const bool is_bound = !device.capabilities().runs_spans && kernel.image != nullptr &&
                        (kernel.image->variable_count != 0 || kernel.image->import_count != 0);
  return is_bound ? context.modules().load(kernel, device, &context)
                  : Root::get().shared_modules().load(kernel, device, nullptr);
}

backend::Function& Modules::load(kernel_record& kernel, Device& device, Context* owner) {
  const std::lock_guard lock(mutex_);
  const module_image* image = device.capabilities().runs_spans ? nullptr : kernel.image;
  Loaded& loaded = loaded_[{&device, image != nullptr ? static_cast<const void*>(image) : &kernel}];
  if (!loaded.module) {
    std::unique_ptr<backend::Module> module = device.native().load(image);
    if (owner != nullptr) {
      for (const module_image* part : backend::linked_images(*image)) {
        for (const image_variable& variable : std::span(part->variables, part->variable_count)) {
          module->bind(variable.slot, owner->variables(device).address_of(variable.host, variable.size));
        }
      }
    }
    loaded.module = std::move(module);
  }
  Binding& binding = loaded.bindings[&kernel];
  if (!binding.function) {
    binding.function = loaded.module->function(kernel);
    binding.device = &device;
    if (owner == nullptr) {
      const std::atomic_ref list(kernel.state);
      binding.next = static_cast<const Binding*>(list.load(std::memory_order_relaxed));
      list.store(&binding, std::memory_order_release);
    }
  }
  return *binding.function;
}

void Modules::withdraw(const Library& library) noexcept {
  const std::lock_guard lock(mutex_);
  std::erase_if(loaded_, [&](const auto& entry) {
    if (!library.contains(entry.first.second)) return false;
    for (const auto& [kernel, binding] : entry.second.bindings) std::atomic_ref(kernel->state).store(nullptr);
    return true;
  });
}

}  // namespace sheaf::detail
