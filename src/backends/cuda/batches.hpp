// CUDA graphs as batches.
#pragma once

#include <map>
#include <mutex>

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Batches;

class Batch final : public backend::Batch {
 public:
  explicit Batch(Batches& owner) : owner_(owner) {}
  Batch(const Batch&) = delete;
  ~Batch() override;

  ExecutableHandle handle = nullptr;
  GraphHandle graph = nullptr;  // Kept if its nodes are to be changed.

 private:
  Batches& owner_;
};

class Batches final : public backend::Batches {
 public:
  explicit Batches(Gpu& gpu) : gpu_(gpu) {}

  bool can_batch(const backend::Operation& operation) override;
  std::unique_ptr<backend::Batch> make_batch(std::span<const backend::BatchItem> items,
                                             backend::Partition* partition) override;

  // Sets the batch's handle. Called inside a `Gpu::Call`.
  void instantiate(Batch& batch, GraphHandle graph);
  void destroy_batch(const Batch& batch) noexcept;
  // Called while the GPU is closing.
  void close() noexcept;

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  std::map<ExecutableHandle, GraphHandle> batches_;
};

}  // namespace sheaf::detail::cuda
