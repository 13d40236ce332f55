// SPIR-V code on one OpenCL device. The driver builds a program for each kernel, and for each folding of its rows.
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

  // With its slots set. The caller holds `mutex`.
  cl_kernel handle(RowFolding folding);
  void release() noexcept;

  // A kernel's arguments are part of its state, so this is held from setting them until the launch has been enqueued.
  std::mutex mutex;
  std::vector<std::uint64_t> padded_closure;

 private:
  Accelerator& device_;
  const kernel_record& record_;
  const std::vector<const image_code*> codes_;
  void* slots_;  // Its own table, in device memory.
  std::map<RowFolding, cl_kernel> handles_;
};

class Function final : public backend::Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t code_traits, std::uint32_t group_size, std::uint64_t local_bytes,
           NativeKernel& built)
      : backend::Function(kernel, code_traits, group_size, local_bytes), native(built) {}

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
  Module(Accelerator& device, OpenModules& open, const backend::ModuleSource& source);
  Module(const Module&) = delete;
  ~Module() override;

  std::unique_ptr<backend::Function> function(const kernel_record& kernel, std::uint32_t traits) override;

  void release() noexcept;

 private:
  Accelerator& device_;
  OpenModules& open_;
  const std::vector<const image_code*> codes_;
  std::vector<void*> variables_;
  std::list<NativeKernel> kernels_;
};

}  // namespace sheaf::detail::opencl
