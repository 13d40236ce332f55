// What an NVIDIA GPU offers beyond the seam: priorities, green contexts as partitions, and graphs as batches.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "backends/api/extras.hpp"
#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Extras;

class Batch final : public backend::Batch {
 public:
  explicit Batch(Extras& owner) : owner_(owner) {}
  Batch(const Batch&) = delete;
  ~Batch() override;

  ExecutableHandle handle = nullptr;

 private:
  Extras& owner_;
};

// The device adds `open_lane`.
class Extras : public backend::Extras {
 public:
  explicit Extras(Gpu& gpu) : gpu_(gpu) {}

  backend::DeviceDetails details() override;
  backend::FunctionDetails details_of(const backend::Function& function) override;
  int resident_groups(const backend::Function& function, int size, std::size_t local_bytes) override;
  std::optional<std::uint64_t> free_bytes() override;
  int highest_priority() override;
  void* pin(void* address, std::size_t bytes) override;
  void unpin(void* address) noexcept override;
  std::vector<std::uint32_t> granules() override;
  backend::Partition* partition(const std::vector<std::uint32_t>& granules) override;
  bool can_batch(const backend::Operation& operation) override;
  std::unique_ptr<backend::Batch> make_batch(std::span<const backend::BatchItem> items,
                                             backend::Partition* partition) override;

  // Called inside a `Gpu::Call`.
  static StreamHandle create_stream(backend::LaneOptions options);
  void destroy_batch(const Batch& batch) noexcept;
  // Called while the GPU is closing, after the lanes: a stream cannot be destroyed after its green context.
  void release_all() noexcept;

 protected:
  ~Extras() = default;

 private:
  struct Green final : backend::Partition {
    GreenHandle handle = nullptr;
  };

  Gpu& gpu_;
  std::mutex mutex_;
  // The driver combines only resources of one split. So the device is split once, as finely as it can be.
  std::vector<Resource> granules_;
  std::map<std::vector<std::uint32_t>, Green> partitions_;
  std::set<ExecutableHandle> batches_;
};

}  // namespace sheaf::detail::cuda
