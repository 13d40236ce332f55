// A GPU's virtual memory, which is a thin layer over the driver's.
#pragma once

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class VirtualMemory final : public backend::VirtualMemory {
 public:
  explicit VirtualMemory(Gpu& gpu);

  bool is_supported() const { return is_supported_; }

  std::size_t granularity(bool recommended) override;
  void* reserve_range(void* hint, std::size_t bytes) override;
  void free_range(void* start, std::size_t bytes) override;
  Block create_block(std::size_t bytes) override;
  void release_block(Block block) noexcept override;
  void map(void* start, std::size_t bytes, Block block, std::size_t offset) override;
  void unmap(void* start, std::size_t bytes) override;
  void protect(void* start, std::size_t bytes, Access access) override;

 private:
  template <class... Parameters>
  void ask(const char* action, Result (*entry)(Parameters...), std::type_identity_t<Parameters>... arguments) {
    const Gpu::Call call(gpu_);
    call.require();
    check(entry(arguments...), action);
  }

  Gpu& gpu_;
  BlockProperties properties_;
  bool is_supported_;
};

}  // namespace sheaf::detail::cuda
