// Green contexts as partitions of a GPU.
#pragma once

#include <map>
#include <mutex>

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

struct GreenContext final : backend::Partition {
  GreenHandle handle = nullptr;
};

class Partitions final : public backend::Partitions {
 public:
  explicit Partitions(Gpu& gpu) : gpu_(gpu) {}

  std::vector<std::uint32_t> granules() override;
  backend::Partition* partition(const std::vector<std::uint32_t>& granules) override;

  // Called while the GPU is closing, after the lanes: a stream cannot be destroyed after its green context.
  void close() noexcept;

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  // The driver combines only resources of one split. So the device is split once, as finely as it can be.
  std::vector<Resource> granules_;
  std::map<std::vector<std::uint32_t>, GreenContext> partitions_;
};

// Called inside a `Gpu::Call`.
StreamHandle create_stream(backend::LaneOptions options);

}  // namespace sheaf::detail::cuda
