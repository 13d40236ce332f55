// SPIR-V code on one device. The driver builds a program for each kernel, and for each folding of its rows.
#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "backends/common/spirv/accelerator.hpp"

namespace sheaf::detail::spirv {

// The driver's objects for one kernel. Each call needs a `Pass`.
class Builds {
 public:
  // `closure_bytes` are passed by value. `slots` is its own table, in device memory, or null if it has no use for one.
  Builds(Accelerator& device, const kernel_record& record, std::span<const image_code* const> codes,
         std::size_t closure_bytes, void* slots);

  KernelLimits limits();
  void launch(Stream& stream, const Grid& grid, const void* closure, EventPointer* done);
  void release() noexcept;

 private:
  Kernel& kernel_for(RowFolding folding);

  Accelerator& device_;
  const kernel_record& record_;
  const std::span<const image_code* const> codes_;
  const std::size_t closure_bytes_;
  void* slots_;

  // A kernel's arguments are part of its state, so this is held from setting them until the launch has been enqueued.
  std::mutex mutex_;
  std::vector<std::uint64_t> padded_closure_;
  std::map<RowFolding, std::unique_ptr<Kernel>> kernels_;
};

class Function final : public backend::Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t code_traits, const backend::Capabilities& device,
           KernelLimits limits, Builds& built)
      : backend::Function(kernel, code_traits, std::min<std::uint64_t>(limits.group_size, device.max_group_size),
                          device.local_memory_bytes - limits.fixed_local_bytes),
        native_group_size(limits.group_size),
        builds(built) {}

  const std::uint64_t native_group_size;  // It may be more than a program can ask for.
  Builds& builds;
};

class Module;

// A device's modules, which have to be released when it closes although the core may keep them longer.
struct OpenModules {
  void close() noexcept;

  std::mutex mutex;
  std::set<Module*> all;
  std::list<Builds> abandoned;  // Of modules that were destroyed while the device was closing.
};

class Module final : public backend::Module {
 public:
  Module(Accelerator& device, OpenModules& open, const backend::ModuleSource& source);
  Module(const Module&) = delete;
  ~Module() override;

  std::unique_ptr<backend::Function> function(const kernel_record& kernel, std::uint32_t traits) override;

  void release() noexcept;

 private:
  void* make_slots(const kernel_record& kernel, std::uint32_t traits);

  Accelerator& device_;
  OpenModules& open_;
  const std::vector<const image_code*> codes_;
  std::vector<void*> variables_;
  std::list<Builds> kernels_;
};

}  // namespace sheaf::detail::spirv
