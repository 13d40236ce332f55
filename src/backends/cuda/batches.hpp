// CUDA graphs as batches.
#pragma once

#include <mutex>
#include <set>

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

class Batches;

class Batch final : public backend::Batch {
 public:
  explicit Batch(Batches& owner) : owner_(owner) {}
  Batch(const Batch&) = delete;
  ~Batch() override;

  ExecutableHandle handle = nullptr;

 private:
  Batches& owner_;
};

class Batches final : public backend::Batches {
 public:
  explicit Batches(Gpu& gpu) : gpu_(gpu) {}

  bool can_batch(const backend::Operation& operation) override;
  std::unique_ptr<backend::Batch> make_batch(std::span<const backend::BatchItem> items,
                                             backend::Partition* partition) override;

  void destroy_batch(const Batch& batch) noexcept;
  // Called while the GPU is closing.
  void close() noexcept;

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  std::set<ExecutableHandle> batches_;
};

}  // namespace sheaf::detail::cuda
