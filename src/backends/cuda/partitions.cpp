#include "backends/cuda/partitions.hpp"

#include <algorithm>

namespace sheaf::detail::cuda {
namespace {

constexpr int multiprocessor_resource = 1;
constexpr unsigned green_default_stream = 1;

}  // namespace

std::vector<std::uint32_t> Partitions::granules() {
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

backend::Partition* Partitions::partition(const std::vector<std::uint32_t>& granules) {
  const Gpu::Call call(gpu_);
  call.require();
  const std::lock_guard lock(mutex_);
  GreenContext& green = partitions_[granules];
  if (green.handle != nullptr) return &green;
  std::vector<Resource> parts(granules.size());
  std::ranges::transform(granules, parts.begin(), [this](std::uint32_t index) { return granules_.at(index); });
  void* description = nullptr;
  check(driver.describe_resources(&description, parts.data(), parts.size()), "partition the device");
  check(driver.green_create(&green.handle, description, gpu_.handle(), green_default_stream), "partition the device");
  return &green;
}

StreamHandle create_stream(backend::LaneOptions options) {
  StreamHandle stream = nullptr;
  const auto* green = static_cast<const GreenContext*>(options.partition);
  check(green != nullptr ? driver.green_stream_create(&stream, green->handle, stream_non_blocking, options.priority)
                         : driver.stream_create_ranked(&stream, stream_non_blocking, options.priority),
        "create a stream");
  return stream;
}

void Partitions::close() noexcept {
  for (const auto& [granules, green] : partitions_) {
    if (green.handle != nullptr) driver.green_destroy(green.handle);
  }
}

}  // namespace sheaf::detail::cuda
