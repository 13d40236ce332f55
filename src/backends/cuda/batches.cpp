#include "backends/cuda/batches.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cuda/issue.hpp"
#include "backends/cuda/partitions.hpp"

namespace sheaf::detail::cuda {
namespace {

constexpr unsigned set_dependencies = 1;

// Issues the items to a capturing stream, so that a graph's nodes are made by the code that runs them one by one.
void capture_items(const Gpu& gpu, std::span<const backend::BatchItem> items, StreamHandle stream) {
  std::vector<std::vector<NodeHandle>> ends;
  for (const backend::BatchItem& item : items) {
    std::vector<NodeHandle> after;
    for (const std::size_t earlier : item.after) after.insert(after.end(), ends[earlier].begin(), ends[earlier].end());
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
    check(driver.capture_after(stream, after.data(), after.size(), set_dependencies), "order a graph's nodes");

    // Issuing may write to a launch's closure, which other graphs share.
    backend::Operation operation = *item.operation;
    std::vector<std::uint64_t> closure(operation.closure_size / sizeof(std::uint64_t) + 1);
    if (operation.kind == backend::Operation::Kind::launch) {
      operation.closure = std::memcpy(closure.data(), operation.closure, operation.closure_size);
    }
    check(issue(gpu, operation, stream), "add a node to a graph");

    int status = 0;
    const NodeHandle* last = nullptr;
    std::size_t count = 0;
    check(driver.capture_info(stream, &status, nullptr, nullptr, &last, &count), "add a node to a graph");
    ends.emplace_back(last, last + count);
  }
}

void destroy_handles(ExecutableHandle executable, GraphHandle graph) {
  if (executable != nullptr) driver.executable_destroy(executable);
  if (graph != nullptr) driver.graph_destroy(graph);
}

}  // namespace

Batch::~Batch() { owner_.destroy_batch(*this); }

// Scratch memory is a lane's, a wide pattern is copied from the stack, and a graph has no node for a prefetch.
bool Batches::can_batch(const backend::Operation& operation) {
  using Kind = backend::Operation::Kind;
  if (operation.kind == Kind::fill) return has_native_fill(operation);
  return operation.kind != Kind::prefetch && operation.shape.scratch_bytes == 0;
}

std::unique_ptr<backend::Batch> Batches::make_batch(std::span<const backend::BatchItem> items,
                                                    backend::Partition* partition) {
  auto batch = std::make_unique<Batch>(*this);
  const Gpu::Call call(gpu_);
  call.require();
  struct Recording {
    StreamHandle stream;
    GraphHandle graph = nullptr;

    ~Recording() {
      if (graph == nullptr) driver.capture_end(stream, &graph);
      if (graph != nullptr) driver.graph_destroy(graph);
      driver.stream_destroy(stream);
    }
  } recording{create_stream({partition})};
  check(driver.capture_begin(recording.stream, capture_relaxed), "start a graph");
  capture_items(gpu_, items, recording.stream);
  check(driver.capture_end(recording.stream, &recording.graph), "finish a graph");
  instantiate(*batch, recording.graph);
  return batch;
}

void Batches::instantiate(Batch& batch, GraphHandle graph) {
  check(driver.graph_instantiate(&batch.handle, graph, 0), "instantiate a graph");
  const std::lock_guard lock(mutex_);
  batches_.emplace(batch.handle, batch.graph);
}

void Batches::destroy_batch(const Batch& batch) noexcept {
  const Gpu::Call call(gpu_);
  if (!call) return;
  const std::lock_guard lock(mutex_);
  batches_.erase(batch.handle);
  destroy_handles(batch.handle, batch.graph);
}

void Batches::close() noexcept {
  for (const auto& [executable, graph] : batches_) destroy_handles(executable, graph);
}

}  // namespace sheaf::detail::cuda
