#include "core/program/program.hpp"

#include <algorithm>
#include <span>

#include "core/program/images.hpp"

namespace sheaf::detail {
namespace {

CodeSupport support_of(const backend::Capabilities& device) {
  return {*device.code_format, device.architecture, device.driver_number, device.has_fp64};
}

bool uses_variables(const kernel_record& kernel) {
  return std::ranges::any_of(linked_images(*kernel.image),
                             [](const module_image* image) { return image->variable_count != 0; });
}

std::vector<backend::VariableAddress> addresses_for(const module_image& first, Variables& variables) {
  std::vector<backend::VariableAddress> addresses;
  for (const module_image* image : linked_images(first)) {
    for (const image_variable& variable : std::span(image->variables, image->variable_count)) {
      addresses.push_back({variable.slot, variables.address_of(variable.host, variable.size)});
    }
  }
  return addresses;
}

}  // namespace

backend::Function& Program::load(kernel_record& kernel, Variables& variables) {
  const backend::Capabilities& device = variables.device().capabilities();
  std::vector<const image_code*> codes;
  if (!device.runs_spans) codes = codes_for(kernel, support_of(device));
  const std::uint64_t scope = !codes.empty() && uses_variables(kernel) ? variables.id() : variables.device().id();

  const std::lock_guard lock(mutex_);
  KernelState& state = kernels_.try_emplace(&kernel, *this).first->second;
  std::atomic_ref(kernel.state).store(&state, std::memory_order_release);
  if (backend::Function* function = find(kernel, variables)) return *function;
  if (scope == variables.id()) load_holder(*kernel.image, variables);
  Binding& binding = spare_binding(state);
  binding.function = module_for(kernel, codes, variables, scope).function(kernel, codes.empty() ? 0 : codes[0]->traits);
  binding.scope.store(scope, std::memory_order_release);
  return *binding.function;
}

backend::Module& Program::module_for(const kernel_record& kernel, std::span<const image_code* const> codes,
                                     Variables& variables, std::uint64_t scope) {
  std::unique_ptr<backend::Module>& module = modules_[{scope, codes.empty() ? nullptr : codes[0]->data}];
  if (module) return *module;
  std::vector<backend::VariableAddress> addresses;
  if (scope == variables.id()) addresses = addresses_for(*kernel.image, variables);
  module = variables.device().native().load({codes, addresses, backend::describe(kernel)});
  return *module;
}

void Program::place_variables(const module_image& image, Variables& variables) {
  if (variables.device().capabilities().runs_spans) return;
  const std::lock_guard lock(mutex_);
  load_holder(image, variables);
}

// After a failure the module stays, as it may hold instances already, and the next call goes on with it.
void Program::load_holder(const module_image& image, Variables& variables) {
  const image_code* code = find_holder(image, support_of(variables.device().capabilities()));
  if (code == nullptr || placed_.contains(variables.id())) return;
  std::unique_ptr<backend::Module>& module = modules_[{variables.id(), code->data}];
  if (!module) module = variables.device().native().load({{&code, 1}, {}, "a constant variable"});
  for (const image_variable& variable : std::span(image.variables, image.variable_count)) {
    if (void* address = module->held_variable(variable.slot)) variables.place(variable.host, variable.size, address);
  }
  module->set_slots(addresses_for(image, variables));
  placed_.insert(variables.id());
}

Program::Binding& Program::spare_binding(KernelState& state) {
  Binding* first = state.first.load(std::memory_order_relaxed);
  for (Binding* binding = first; binding != nullptr; binding = binding->next) {
    if (binding->scope.load(std::memory_order_relaxed) == 0) return *binding;
  }
  Binding& added = bindings_.emplace_back();
  added.next = first;
  state.first.store(&added, std::memory_order_release);
  return added;
}

void Program::unbind(const Variables& variables) noexcept {
  const std::lock_guard lock(mutex_);
  const auto first = modules_.lower_bound({variables.id(), nullptr});
  const auto end = modules_.lower_bound({variables.id() + 1, nullptr});
  if (first == end) return;
  for (Binding& binding : bindings_) {
    if (binding.scope.load(std::memory_order_relaxed) != variables.id()) continue;
    binding.scope.store(0, std::memory_order_relaxed);
    binding.function.reset();
  }
  modules_.erase(first, end);
  placed_.erase(variables.id());
}

void Program::close() noexcept {
  const std::lock_guard lock(mutex_);
  is_closed_.store(true, std::memory_order_relaxed);
  for (const auto& [kernel, state] : kernels_) std::atomic_ref(kernel->state).store(nullptr, std::memory_order_relaxed);
}

bool has_code_for(const kernel_record& kernel, const backend::Capabilities& device) {
  if (device.runs_spans) return true;
  const bool has_format = (kernel.formats >> static_cast<unsigned>(*device.code_format) & 1) != 0;
  const image_code* code = has_format ? find_code(kernel.image, support_of(device), kernel.entry) : nullptr;
  return code != nullptr && has_types_for(*code, support_of(device));
}

}  // namespace sheaf::detail
