#include "backends/cuda/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "backends/cuda/extras.hpp"
#include "backends/cuda/lane.hpp"
#include "backends/cuda/module.hpp"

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

  void free(MemoryKind /*kind*/, void* aligned) noexcept override {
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

  std::unique_ptr<backend::Module> load(const module_image* image) override {
    return std::make_unique<Module>(gpu_, image);
  }

  backend::Lane& open_lane(backend::LaneObserver& observer) override { return open_lane(observer, {}); }

  backend::Extras& extras() override { return extras_; }

  backend::Lane& open_lane(backend::LaneObserver& observer, backend::LaneOptions options) {
    const Gpu::Call call(gpu_);
    call.require();
    const std::lock_guard lock(mutex_);
    return lanes_.emplace_back(gpu_, monitor_, observer, options);
  }

  int driver_handle() const override { return gpu_.handle(); }

  void* enter_driver_context() override {
    Gpu::Call call(gpu_);
    call.require();
    call.leave_current();
    return gpu_.context();
  }

  bool owns_stream(void* stream) override {
    const Gpu::Call call(gpu_);
    call.require();
    ContextHandle owner = nullptr;
    return driver.stream_context(static_cast<StreamHandle>(stream), &owner) == success && owner == gpu_.context();
  }

  void close() noexcept override {
    monitor_.stop();
    if (!gpu_.begin_closing()) return;
    // Nobody else is inside a call, so the lists are this thread's.
    for (Lane& lane : lanes_) lane.close();
    extras_.release_all();
    // Destructors that run later may still read host and shared memory, which the context must outlive.
    bool is_readable = false;
    for (const auto& [aligned, block] : blocks_) {
      if (block.kind == MemoryKind::device) release(block);
      is_readable |= block.kind != MemoryKind::device;
    }
    gpu_.finish_closing(is_readable);
  }

 private:
  struct WithLanes final : Extras {
    explicit WithLanes(Device& owner) : Extras(owner.gpu_), device(owner) {}

    backend::Lane* open_lane(backend::LaneObserver& observer, backend::LaneOptions options) override {
      return &device.open_lane(observer, options);
    }

    Device& device;
  };

  struct Block {
    MemoryKind kind;
    Address base;
  };

  // The driver aligns to at least `base_alignment`. Returns 0 if there is no room.
  static Address reserve(MemoryKind kind, std::size_t bytes) {
    Address base = 0;
    void* host = nullptr;
    const Result result = kind == MemoryKind::device   ? driver.allocate_device(&base, bytes)
                          : kind == MemoryKind::shared ? driver.allocate_managed(&base, bytes, attach_global)
                                                       : driver.allocate_host(&host, bytes, host_portable_and_mapped);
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
  WithLanes extras_{*this};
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
