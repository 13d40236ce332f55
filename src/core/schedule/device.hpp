// A back end's device, with the pools that the core keeps for it. Never destroyed.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "backends/api/backend.hpp"
#include "core/memory/memory_pool.hpp"
#include "core/process/fork.hpp"
#include "core/process/shutdown.hpp"

namespace sheaf::detail {

class Platform;
class Timeline;

class Device : public ForkGuard {
 public:
  Device(Platform& platform, unsigned index, std::unique_ptr<backend::Device> native);

  Platform& platform() const { return platform_; }
  unsigned index() const { return index_; }  // Among its back end's devices, whether they are shown or not.
  backend::Device& native() const { return *native_; }
  const backend::Capabilities& capabilities() const { return capabilities_; }
  MemoryPool& memory() { return memory_; }

  Timeline& take_timeline(backend::LaneOptions options);
  void return_timeline(Timeline& timeline) noexcept;

  // Whether the process is exiting and the driver has gone. The first lingers before it says so.
  bool linger_if_closed() const {
    if (!is_closed()) return false;
    linger_at_exit();
    return true;
  }
  bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }
  void mark_closed() noexcept { is_closed_.store(true, std::memory_order_relaxed); }
  void close() noexcept;

 private:
  Platform& platform_;
  const unsigned index_;
  const std::unique_ptr<backend::Device> native_;
  const backend::Capabilities& capabilities_;
  std::atomic<bool> is_closed_{false};  // Relaxed: the back end's own gate is what keeps threads out.
  MemoryPool memory_;

  std::mutex mutex_;
  // In each list the last one returned comes first: its worker may still be spinning.
  std::map<backend::LaneOptions, Timeline*> spare_timelines_;
};

}  // namespace sheaf::detail
