#include "backends/cuda/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "backends/cuda/batches.hpp"
#include "backends/cuda/features.hpp"
#include "backends/cuda/issue.hpp"
#include "backends/cuda/lane.hpp"
#include "backends/cuda/module.hpp"
#include "backends/cuda/partitions.hpp"
#include "backends/cuda/virtual_memory.hpp"

namespace sheaf::detail::cuda {
namespace {

using backend::MemoryKind;

class Device final : public backend::Device {
 public:
  explicit Device(int ordinal) : gpu_(ordinal) {}

  const backend::Capabilities& capabilities() const override { return gpu_.capabilities(); }

  void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) override {
    // The driver promises managed memory that it does not have, and pinning too much starves the system.
    const std::size_t limit = kind == MemoryKind::host
                                  ? static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE)
                                  : capabilities().memory_bytes;
    if (bytes > limit || alignment > limit) return nullptr;
    const Gpu::Call call(gpu_);
    call.require();
    const Block block{kind, reserve(kind, bytes + alignment - backend::base_alignment)};
    if (block.base == 0) return nullptr;
    void* aligned = reinterpret_cast<void*>((block.base + alignment - 1) / alignment * alignment);
    try {
      const std::lock_guard lock(mutex_);
      blocks_.emplace(aligned, block);
    } catch (...) {
      release(block);
      throw;
    }
    return aligned;
  }

  void free(MemoryKind /*kind*/, void* aligned, std::size_t /*bytes*/) noexcept override {
    const Gpu::Call call(gpu_);
    if (!call) return;
    std::unique_lock lock(mutex_);
    const Block block = blocks_.extract(aligned).mapped();
    lock.unlock();
    release(block);
  }

  void write(void* destination, const void* source, std::size_t bytes) override {
    const Gpu::Call call(gpu_);
    call.require();
    gpu_.write(address_of(destination), source, bytes);
  }

  std::optional<std::uint64_t> free_bytes() override {
    const Gpu::Call call(gpu_);
    call.require();
    std::size_t unused = 0;
    std::size_t total = 0;
    check(driver.memory_info(&unused, &total), "say how much memory is free");
    return unused;
  }

  int highest_priority() override {
    const Gpu::Call call(gpu_);
    call.require();
    int lowest = 0;
    int highest = 0;
    check(driver.priority_range(&lowest, &highest), "describe a device");
    return highest;
  }

  std::unique_ptr<backend::Module> load(const backend::ModuleSource& source) override {
    return std::make_unique<Module>(gpu_, source);
  }

  backend::Lane& open_lane(backend::LaneObserver& observer, backend::LaneOptions options) override {
    const Gpu::Call call(gpu_);
    call.require();
    const std::lock_guard lock(mutex_);
    return lanes_.emplace_back(gpu_, batches_, monitor_, observer, options);
  }

  bool issuing_blocks(const backend::Operation& operation) noexcept override {
    const Gpu::Call call(gpu_);
    return call && cuda::issuing_blocks(operation);
  }

  backend::Interop* interop() override { return &features_; }
  backend::Pinning* pinning() override { return &features_; }
  backend::Limits* limits() override { return &features_; }
  backend::Peers* peers() override { return &features_; }
  backend::VirtualMemory* virtual_memory() override { return virtual_.is_supported() ? &virtual_ : nullptr; }
  backend::Batches* batches() override { return &batches_; }
  backend::Partitions* partitions() override { return driver.green_stream_create != nullptr ? &partitions_ : nullptr; }

  void close() noexcept override {
    monitor_.stop();
    // Nobody else is inside a call, so the lists are this thread's.
    gpu_.close([&] {
      for (Lane& lane : lanes_) lane.close();
      batches_.close();
      partitions_.close();
      // Destructors that run later may still read host and shared memory, which the context must outlive.
      bool is_readable = false;
      for (const auto& [aligned, block] : blocks_) {
        if (block.kind == MemoryKind::device) release(block);
        is_readable |= block.kind != MemoryKind::device;
      }
      return is_readable;
    });
  }

 private:
  struct Block {
    MemoryKind kind;
    Address base;
  };

  // The driver aligns to at least `base_alignment`. Returns 0 if there is no room.
  static Address reserve(MemoryKind kind, std::size_t bytes) {
    Address base = 0;
    void* host = nullptr;
    Result result = success;
    switch (kind) {
      case MemoryKind::device: result = driver.allocate_device(&base, bytes); break;
      case MemoryKind::shared: result = driver.allocate_managed(&base, bytes, attach_global); break;
      case MemoryKind::host: result = driver.allocate_host(&host, bytes, host_portable_and_mapped); break;
    }
    if (result == out_of_memory) return 0;
    check(result, "allocate memory");
    return kind == MemoryKind::host ? address_of(host) : base;
  }

  static void release(const Block& block) {
    if (block.kind == MemoryKind::host) {
      driver.free_host(reinterpret_cast<void*>(block.base));
    } else {
      driver.free_device(block.base);
    }
  }

  Gpu gpu_;
  Features features_{gpu_};
  VirtualMemory virtual_{gpu_};
  Batches batches_{gpu_};
  Partitions partitions_{gpu_};
  backend::Monitor monitor_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
  std::map<void*, Block> blocks_;
};

}  // namespace

std::vector<std::unique_ptr<backend::Device>> start() {
  load_driver();
  int count = 0;
  check(driver.device_count(&count), "count its devices");
  if (count == 0) throw Error(Fault::device, "NVIDIA's driver shows no GPU");
  std::vector<std::unique_ptr<backend::Device>> devices;
  devices.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(std::make_unique<Device>(ordinal));
  return devices;
}

}  // namespace sheaf::detail::cuda
