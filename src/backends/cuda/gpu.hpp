// One GPU's primary context, and what its lanes and modules share.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "backends/api/backend.hpp"
#include "backends/common/driver_gate.hpp"
#include "backends/cuda/driver.hpp"

namespace sheaf::detail::cuda {

class Gpu {
 public:
  explicit Gpu(int ordinal);

  // Every call to the driver is made inside one. It holds the gate, makes the context current (starting it the first
  // time), and afterwards puts back a context that the user's own CUDA code had made current.
  class Call {
   public:
    explicit Call(Gpu& gpu) noexcept;
    Call(const Call&) = delete;
    ~Call();

    explicit operator bool() const { return pass_ && result_ == success; }
    void require() const;
    void leave_current() { displaced_ = nullptr; }

   private:
    backend::DriverGate::Pass pass_;
    ContextHandle displaced_ = nullptr;
    Result result_ = success;
  };

  const backend::Capabilities& capabilities() const { return capabilities_; }
  int handle() const { return handle_; }
  // Null before the first `Call`.
  ContextHandle context() const { return context_.load(std::memory_order_acquire); }

  // These are called inside a `Call`.

  void write(Address destination, const void* source, std::size_t bytes);
  // Where kernels report a failed `assert`.
  assert_record* asserts();
  // After a kernel's fault: prints and aborts if it was an `assert`.
  void abort_if_asserted() const noexcept;
  // When a timed event that has completed did so, on the host's clock.
  std::uint64_t time_of(EventHandle event) noexcept;
  void adopt(ModuleHandle module);
  void unload(ModuleHandle module) noexcept;

  // Shuts the gate. If that returns true, the context is current and the caller, alone in the driver, releases
  // what it holds and then calls `finish_closing`.
  bool begin_closing() noexcept;
  void finish_closing(bool keep_context) noexcept;

 private:
  Result start_context() noexcept;

  int handle_ = 0;
  backend::Capabilities capabilities_;
  backend::DriverGate gate_;
  std::atomic<ContextHandle> context_{nullptr};   // Set once, under the mutex; releases `stream_`.
  std::atomic<assert_record*> asserts_{nullptr};  // Set once, under the mutex.

  std::mutex mutex_;
  StreamHandle stream_ = nullptr;  // For the runtime's own brief work.
  EventHandle epoch_ = nullptr;
  std::uint64_t epoch_ns_ = 0;
  std::vector<ModuleHandle> modules_;
};

}  // namespace sheaf::detail::cuda
