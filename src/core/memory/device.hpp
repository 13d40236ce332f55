// A back end's device, with the pool of memory that the core keeps for it. Never destroyed.
#pragma once

#include <atomic>
#include <memory>

#include "backends/api/backend.hpp"
#include "core/memory/memory_pool.hpp"
#include "core/object/exit_state.hpp"
#include "core/object/object.hpp"

namespace sheaf::detail {

class Platform;

class Device : public ForkGuard {
 public:
  // `drain` is as for the pool.
  Device(Platform& platform, unsigned index, std::unique_ptr<backend::Device> native, void (*drain)());

  Platform& platform() const { return platform_; }  // For the faces.
  unsigned index() const { return index_; }         // Among its back end's devices, whether they are shown or not.
  std::uint64_t id() const { return id_; }
  backend::Device& native() const { return *native_; }
  const backend::Capabilities& capabilities() const { return capabilities_; }
  MemoryPool& memory() { return memory_; }

  // Whether the process is exiting and the driver has gone. The second lingers before it says so.
  bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }
  bool linger_if_closed() const {
    if (!is_closed()) return false;
    linger_at_exit();
    return true;
  }
  void mark_closed() noexcept { is_closed_.store(true, std::memory_order_relaxed); }
  void close() noexcept;

  // Relaxed: each is set once, and whoever has to see that is ordered in another way.
  std::atomic<bool> is_in_use{false};  // The program has made a queue for it.
  std::atomic<bool> is_lost{false};    // A command has failed with `Fault::lost`.

 private:
  Platform& platform_;
  const unsigned index_;
  const std::uint64_t id_ = new_id();
  const std::unique_ptr<backend::Device> native_;
  const backend::Capabilities& capabilities_;
  std::atomic<bool> is_closed_{false};  // Relaxed: the back end's own gate is what keeps threads out.
  MemoryPool memory_;
};

}  // namespace sheaf::detail
