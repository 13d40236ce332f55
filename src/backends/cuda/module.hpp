// A translation unit's PTX, compiled by the driver for one GPU.
#pragma once

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Function final : public backend::Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t group_size, std::uint64_t local_bytes, FunctionHandle native)
      : backend::Function(kernel, group_size, local_bytes), handle(native) {}

  FunctionHandle handle;
};

class Module final : public backend::Module {
 public:
  Module(Gpu& gpu, const module_image* image) : gpu_(gpu), image_(image) {}
  Module(const Module&) = delete;
  ~Module() override;

  std::unique_ptr<backend::Function> function(const kernel_record& kernel) override;
  void bind(const char* slot, void* address) override;

 private:
  // Compiles the code when it is first needed. Returns null if the image has none.
  ModuleHandle handle();
  void set_slot(ModuleHandle module, const char* slot, const void* address);

  Gpu& gpu_;
  const module_image* image_;
  ModuleHandle handle_ = nullptr;
};

}  // namespace sheaf::detail::cuda
