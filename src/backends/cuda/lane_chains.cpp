// A lane's side of `backend::Chains`. The core uses none of it while the stream is shared.
#include "backends/common/grid.hpp"
#include "backends/cuda/chain.hpp"
#include "backends/cuda/lane.hpp"

namespace sheaf::detail::cuda {
namespace {

// A node's copy can only be changed to one between memory of the same kind.
bool is_own_memory(const Gpu& gpu, const void* address) {
  MemoryType type = MemoryType::unknown;
  unsigned is_managed = 0;
  int device = -1;
  PointerAttribute asked[] = {PointerAttribute::memory_type, PointerAttribute::is_managed,
                              PointerAttribute::device_ordinal};
  void* answers[] = {&type, &is_managed, &device};
  driver.pointer_attributes(std::size(asked), asked, answers, address_of(address));
  return type == MemoryType::device && is_managed == 0 && device == gpu.handle();
}

}  // namespace

// A node is one ordinary grid, and the lane's scratch memory may be outgrown.
bool Lane::can_chain(const backend::Operation& launch) noexcept {
  if (launch.kind == backend::Operation::Kind::copy) {
    const Gpu::Call call(gpu_);
    return call && launch.bytes != 0 && is_own_memory(gpu_, launch.destination) && is_own_memory(gpu_, launch.source);
  }
  if (launch.shape.scratch_bytes != 0 || launch.is_cooperative) return false;
  const backend::Function& function = *launch.function;
  return (function.record.flags & kernel_record::one_item) == 0 ||
         backend::covers(backend::choose_groups(launch.shape, gpu_.capabilities(), function.max_group_size),
                         launch.shape);
}

std::unique_ptr<backend::Chain> Lane::make_chain(std::span<const backend::ChainLink> links) {
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  return std::make_unique<Chain>(gpu_, batches_, links, marks_);
}

void Lane::enqueue_chain(backend::Chain& chain, std::span<backend::Operation* const> launches) {
  const Gpu::Call call(gpu_);
  call.require();
  auto& graph = static_cast<Chain&>(chain);
  const std::lock_guard lock(mutex_);
  if (launches.front()->follows_observed) mark_end();
  try {
    graph.update(gpu_, launches, marks_);
    check(driver.executable_launch(graph.handle(), stream_), "start a graph");
  } catch (...) {
    marks_.drop_after(issued_);
    throw;
  }
  issued_ = launches.back()->ticket;
}

void Lane::skip(Ticket ticket) noexcept {
  const std::lock_guard lock(mutex_);
  issued_ = ticket;
}

bool Lane::is_busy() noexcept {
  const Gpu::Call call(gpu_);
  const std::lock_guard lock(mutex_);
  return call && reached_ < issued_ && driver.stream_query(stream_) == not_ready;
}

}  // namespace sheaf::detail::cuda
