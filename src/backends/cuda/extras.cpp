#include "backends/cuda/extras.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cuda/issue.hpp"
#include "backends/cuda/module.hpp"

namespace sheaf::detail::cuda {
namespace {

constexpr int capture_relaxed = 2;
constexpr unsigned set_dependencies = 1;
constexpr int multiprocessor_resource = 1;
constexpr unsigned green_default_stream = 1;

// Issues the items to a capturing stream, so that a graph's nodes are made by the code that runs them one by one.
void capture_items(const Gpu& gpu, std::span<const backend::BatchItem> items, StreamHandle stream) {
  std::vector<std::vector<NodeHandle>> ends;
  for (const backend::BatchItem& item : items) {
    std::vector<NodeHandle> after;
    for (const std::size_t earlier : item.after) after.insert(after.end(), ends[earlier].begin(), ends[earlier].end());
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
    check(driver.capture_after(stream, after.data(), after.size(), set_dependencies), "order a graph's nodes");

    // Issuing may write to the closure, which other graphs share.
    backend::Operation operation = *item.operation;
    std::vector<std::uint64_t> closure(operation.closure_size / sizeof(std::uint64_t) + 1);
    if (operation.closure != nullptr)
      operation.closure = std::memcpy(closure.data(), operation.closure, operation.closure_size);
    check(issue(gpu, operation, stream), "add a node to a graph");

    int status = 0;
    const NodeHandle* last = nullptr;
    std::size_t count = 0;
    check(driver.capture_info(stream, &status, nullptr, nullptr, &last, &count), "add a node to a graph");
    ends.emplace_back(last, last + count);
  }
}

}  // namespace

Batch::~Batch() { owner_.destroy_batch(*this); }

backend::DeviceDetails Extras::details() {
  const auto attribute = [this](DeviceAttribute which) {
    int value = 0;
    check(driver.device_attribute(&value, which, gpu_.handle()), "describe a device");
    return value;
  };
  backend::DeviceDetails details{.generation_major = attribute(DeviceAttribute::capability_major),
                                 .generation_minor = attribute(DeviceAttribute::capability_minor),
                                 .registers_per_unit = attribute(DeviceAttribute::unit_registers),
                                 .items_per_unit = attribute(DeviceAttribute::unit_threads),
                                 .groups_per_unit = attribute(DeviceAttribute::unit_blocks),
                                 .local_bytes_per_unit = attribute(DeviceAttribute::unit_shared_bytes),
                                 .clock_khz = attribute(DeviceAttribute::clock_khz),
                                 .memory_clock_khz = attribute(DeviceAttribute::memory_clock_khz),
                                 .memory_bus_bits = attribute(DeviceAttribute::memory_bus_bits),
                                 .copy_engines = attribute(DeviceAttribute::copy_engines),
                                 .pci_domain = attribute(DeviceAttribute::pci_domain),
                                 .pci_bus = attribute(DeviceAttribute::pci_bus),
                                 .pci_device = attribute(DeviceAttribute::pci_device),
                                 .has_priorities = attribute(DeviceAttribute::has_priorities) != 0};
  check(driver.device_uuid(details.uuid.data(), gpu_.handle()), "describe a device");
  return details;
}

backend::FunctionDetails Extras::details_of(const backend::Function& function) {
  const Gpu::Call call(gpu_);
  call.require();
  FunctionHandle native = static_cast<const Function&>(function).handle;
  backend::FunctionDetails details;
  check(driver.function_attribute(&details.registers, FunctionAttribute::registers, native), "describe a kernel");
  check(driver.function_attribute(&details.private_bytes, FunctionAttribute::local_bytes, native), "describe a kernel");
  return details;
}

int Extras::resident_groups(const backend::Function& function, int size, std::size_t local_bytes) {
  const Gpu::Call call(gpu_);
  call.require();
  int groups = 0;
  check(driver.occupancy(&groups, static_cast<const Function&>(function).handle, size, local_bytes),
        "describe a kernel");
  return groups;
}

std::optional<std::uint64_t> Extras::free_bytes() {
  const Gpu::Call call(gpu_);
  call.require();
  std::size_t unused = 0;
  std::size_t total = 0;
  check(driver.memory_info(&unused, &total), "say how much memory is free");
  return unused;
}

int Extras::highest_priority() {
  const Gpu::Call call(gpu_);
  call.require();
  int lowest = 0;
  int highest = 0;
  check(driver.priority_range(&lowest, &highest), "describe a device");
  return highest;
}

void* Extras::pin(void* address, std::size_t bytes) {
  const Gpu::Call call(gpu_);
  call.require();
  const Result result = driver.pin(address, bytes, host_portable_and_mapped);
  if (result == out_of_memory || is_kernel_fault(result)) raise(result, "pin memory");
  if (result != success) throw Error(Fault::invalid, "CUDA could not pin the memory: " + describe(result));
  Address on_device = 0;
  if (driver.pinned_address(&on_device, address, 0) != success) driver.unpin(address);
  return reinterpret_cast<void*>(on_device);
}

void Extras::unpin(void* address) noexcept {
  if (const Gpu::Call call(gpu_); call) driver.unpin(address);
}

std::vector<std::uint32_t> Extras::granules() {
  if (driver.green_stream_create == nullptr) return {};
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  if (granules_.empty()) {
    Resource whole;
    Resource remainder;
    unsigned count = gpu_.capabilities().compute_units;
    std::vector<Resource> parts(count);
    if (driver.device_resource(gpu_.handle(), &whole, multiprocessor_resource) != success) return {};
    if (driver.split(parts.data(), &count, &whole, &remainder, 0, 1) != success) return {};
    parts.resize(count);
    if (remainder.type == multiprocessor_resource && remainder.multiprocessors != 0) parts.push_back(remainder);
    granules_ = std::move(parts);
  }
  std::vector<std::uint32_t> sizes(granules_.size());
  std::ranges::transform(granules_, sizes.begin(), &Resource::multiprocessors);
  return sizes;
}

backend::Partition* Extras::partition(const std::vector<std::uint32_t>& granules) {
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  Green& green = partitions_[granules];
  if (green.handle != nullptr) return &green;
  std::vector<Resource> parts(granules.size());
  std::ranges::transform(granules, parts.begin(), [this](std::uint32_t index) { return granules_.at(index); });
  void* description = nullptr;
  check(driver.describe_resources(&description, parts.data(), parts.size()), "partition the device");
  check(driver.green_create(&green.handle, description, gpu_.handle(), green_default_stream), "partition the device");
  return &green;
}

StreamHandle Extras::create_stream(backend::LaneOptions options) {
  StreamHandle stream = nullptr;
  const auto* green = static_cast<const Green*>(options.partition);
  check(green != nullptr ? driver.green_stream_create(&stream, green->handle, stream_non_blocking, options.priority)
                         : driver.stream_create_ranked(&stream, stream_non_blocking, options.priority),
        "create a stream");
  return stream;
}

// Scratch memory is a lane's, a wide pattern is copied from the stack, and a graph has no node for a prefetch.
bool Extras::can_batch(const backend::Operation& operation) {
  using Kind = backend::Operation::Kind;
  const std::size_t pattern = operation.closure_size;
  if (operation.kind == Kind::fill) return 4 % pattern == 0 && address_of(operation.destination) % pattern == 0;
  return operation.kind != Kind::prefetch && operation.shape.scratch_bytes == 0;
}

std::unique_ptr<backend::Batch> Extras::make_batch(std::span<const backend::BatchItem> items,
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
  check(driver.graph_instantiate(&batch->handle, recording.graph, 0), "instantiate a graph");
  const std::lock_guard lock(mutex_);
  batches_.insert(batch->handle);
  return batch;
}

void Extras::destroy_batch(const Batch& batch) noexcept {
  const Gpu::Call call(gpu_);
  if (!call || batch.handle == nullptr) return;
  const std::lock_guard lock(mutex_);
  batches_.erase(batch.handle);
  driver.executable_destroy(batch.handle);
}

void Extras::release_all() noexcept {
  for (ExecutableHandle batch : batches_) driver.executable_destroy(batch);
  for (const auto& [granules, green] : partitions_) {
    if (green.handle != nullptr) driver.green_destroy(green.handle);
  }
}

}  // namespace sheaf::detail::cuda
