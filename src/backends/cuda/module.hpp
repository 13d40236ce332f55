// A translation unit's PTX, compiled by the driver for one GPU.
#pragma once

#include <map>
#include <span>

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Function final : public backend::Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t group_size, std::uint64_t local_bytes, FunctionHandle native,
           const image_code& code)
      : backend::Function(kernel, group_size, local_bytes), handle(native), traits(code.traits) {}

  FunctionHandle handle;
  std::uint32_t traits;
};

class Module final : public backend::Module {
 public:
  Module(Gpu& gpu, const module_image*) : gpu_(gpu) {}
  Module(const Module&) = delete;
  ~Module() override;

  std::unique_ptr<backend::Function> function(const kernel_record& kernel) override;
  void bind(const char* slot, void* address) override;

 private:
  // Compiles the codes when they are first needed.
  ModuleHandle handle(const kernel_record& kernel, std::span<const image_code* const> codes);
  void set_slot(ModuleHandle module, const char* slot, const void* address);

  Gpu& gpu_;
  std::map<const void*, ModuleHandle> handles_;  // By `image_code::data`.
  std::map<std::string, void*> slots_;
};

}  // namespace sheaf::detail::cuda
