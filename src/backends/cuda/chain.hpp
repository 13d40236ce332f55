// A chain as a CUDA graph. A change to a node costs a tenth of a launch, and does not touch runs that are under way.
#pragma once

#include <span>
#include <vector>

#include "backends/cuda/batches.hpp"
#include "backends/cuda/marks.hpp"

namespace sheaf::detail::cuda {

// All but the destructor are called inside a `Gpu::Call`.
class Chain final : public backend::Chain {
 public:
  Chain(Gpu& gpu, Batches& batches, std::span<const backend::ChainLink> links, Marks& marks);

  // Gives the nodes these launches' arguments and shapes, and events from `marks` to those that are timed.
  // The nodes that are left over do nothing.
  void update(const Gpu& gpu, std::span<backend::Operation* const> launches, Marks& marks);

  ExecutableHandle handle() const { return batch_.handle; }

 private:
  struct Node {
    NodeHandle work = nullptr;
    NodeHandle start = nullptr;  // This and `end` are null unless it is timed.
    NodeHandle end = nullptr;
    // What the executable graph has.
    bool is_enabled = true;
    KernelNode settings;
    std::vector<std::byte> closure;
  };

  void update(Node& node, const launch_shape& shape, const backend::Operation& launch);

  Batch batch_;
  std::vector<Node> nodes_;
};

}  // namespace sheaf::detail::cuda
