// A translation unit's kernels on one OpenCL device. Each is a program of its own, built when it is first needed.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "backends/opencl/program.hpp"

namespace sheaf::detail::opencl {

// The driver's objects for one kernel.
class NativeKernel {
 public:
  NativeKernel(Accelerator& device, const kernel_record& record, std::vector<const image_code*> codes, void* slots)
      : device_(device), record_(record), codes_(std::move(codes)), slots_(slots) {}

  std::uint32_t traits() const { return codes_[0]->traits; }
  bool uses_sub_groups() const { return (traits() & spirv::uses_sub_groups) != 0; }
  // With its slots set. The caller holds `mutex`.
  KernelHandle handle(RowFolding folding);
  void release() noexcept;

  // A kernel's arguments are part of its state, so this is held from setting them until the launch has been enqueued.
  std::mutex mutex;
  std::vector<std::uint64_t> padded_closure;

 private:
  Accelerator& device_;
  const kernel_record& record_;
  const std::vector<const image_code*> codes_;
  void* slots_;
  std::map<RowFolding, KernelHandle> handles_;
};

class Function final : public backend::Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t group_size, std::uint64_t local_bytes, NativeKernel& built)
      : backend::Function(kernel, group_size, local_bytes), native(built) {}

  NativeKernel& native;
};

class Module;

// A device's modules, which have to be released when it closes although the core may keep them longer.
struct OpenModules {
  std::mutex mutex;
  std::set<Module*> all;
};

class Module final : public backend::Module {
 public:
  Module(Accelerator& device, OpenModules& open, const module_image* image);
  Module(const Module&) = delete;
  ~Module() override;

  std::unique_ptr<backend::Function> function(const kernel_record& kernel) override;
  void bind(const char* slot, void* address) override;

  void release() noexcept;

 private:
  void** slots();
  void set_slot(std::size_t index, void* address) { device_.write(slots() + index, &address, sizeof address); }

  Accelerator& device_;
  OpenModules& open_;
  const module_image* image_;
  void** slots_ = nullptr;  // In device memory.
  std::list<NativeKernel> kernels_;
};

}  // namespace sheaf::detail::opencl
