// A GPU's small optional features, each a thin layer over the driver.
#pragma once

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Features final : public backend::Interop, public backend::Pinning, public backend::Limits, public backend::Peers {
 public:
  explicit Features(Gpu& gpu) : gpu_(gpu) {}

  int device_handle() const override { return gpu_.handle(); }
  void* enter_context() override;
  bool owns_stream(void* stream) override;
  void order_streams(void* first, void* then) override;

  void* pin(void* address, std::size_t bytes) override;
  void unpin(void* address) noexcept override;

  std::size_t limit(backend::Limit which) override;
  void set_limit(backend::Limit which, std::size_t bytes) override;

  bool can_access(Peers& other, bool with_atomics) override;
  void set_access(Peers& other, bool is_enabled) override;

 private:
  Gpu& gpu_;
};

}  // namespace sheaf::detail::cuda
