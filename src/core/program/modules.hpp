// Loads kernels on devices when they are first launched.
//
// Most are shared by all contexts, and found again through their records with no lock. A module that uses device
// globals is bound to one context's instances of them, so it belongs to that context.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "backends/api/backend.hpp"
#include "core/process/libraries.hpp"

namespace sheaf::detail {

class Context;
class Device;

class Modules {
 public:
  // The kernel, ready to launch. It lasts as long as the context and the kernel's library.
  static backend::Function& resolve(kernel_record& kernel, Device& device, Context& context);

  // No work uses the library's kernels.
  void withdraw(const Library& library) noexcept;

 private:
  // In a shared module, one of the list that starts at `kernel_record::state`.
  struct Binding {
    const Device* device = nullptr;
    std::unique_ptr<backend::Function> function;
    const Binding* next = nullptr;
  };

  struct Loaded {
    std::unique_ptr<backend::Module> module;
    std::map<kernel_record*, Binding> bindings;
  };

  backend::Function& load(kernel_record& kernel, Device& device, Context* owner);

  std::mutex mutex_;
  // By device and image, or record where no image is needed.
  std::map<std::pair<const Device*, const void*>, Loaded> loaded_;
};

}  // namespace sheaf::detail
