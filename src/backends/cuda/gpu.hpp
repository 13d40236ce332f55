// One GPU's primary context, and what its lanes and modules share.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "backends/api/backend.hpp"
#include "backends/common/driver_gate.hpp"
#include "backends/cuda/driver.hpp"

namespace sheaf::detail::cuda {

class Gpu {
 public:
  explicit Gpu(int ordinal);

  // Gives the calling thread back its context, which may be none, and its capture mode. Meanwhile the mode is relaxed:
  // in any other, a query or a wait would fail while some library is capturing a stream, and spoil its capture.
  class ThreadState {
   public:
    ThreadState() noexcept;
    ThreadState(const ThreadState&) = delete;
    ~ThreadState();

    Result enter(ContextHandle context) noexcept;
    void keep_context() { has_changed_context_ = false; }

   private:
    ContextHandle context_ = nullptr;
    int capture_mode_ = capture_relaxed;
    bool has_changed_context_ = false;
  };

  // Every call to the driver is made inside one. It holds the gate and makes the context current, starting it the first
  // time.
  class Call {
   public:
    explicit Call(Gpu& gpu) noexcept;

    explicit operator bool() const { return pass_ && result_ == success; }
    void require() const;
    void leave_current() { state_->keep_context(); }

   private:
    backend::DriverGate::Pass pass_;
    std::optional<ThreadState> state_;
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
  // For a graph's copies to name until they get their own addresses.
  static constexpr std::size_t spare_bytes = 512;
  Address spare_memory();
  // An earlier kernel's fault, or success.
  Result fault() const noexcept;
  // After a kernel's fault: prints and aborts if it was an `assert`.
  void abort_if_asserted() const noexcept;
  // When a timed event that has completed did so, on the host's clock.
  std::uint64_t time_of(EventHandle event) noexcept;
  void adopt(ModuleHandle module);
  void unload(ModuleHandle module) noexcept;

  // Shuts the gate. If the context has started, calls `release` in it, alone in the driver. That lets go of what the
  // caller holds, and returns whether the context has to stay.
  template <class Release>
  void close(Release release) noexcept {
    if (!gate_.close() || context() == nullptr) return;
    ThreadState state;
    if (state.enter(context()) == success) finish_closing(release());
  }

 private:
  Result start_context(ThreadState& state) noexcept;
  void finish_closing(bool keep_context) noexcept;

  int handle_ = 0;
  backend::Capabilities capabilities_;
  backend::DriverGate gate_;
  std::atomic<ContextHandle> context_{nullptr};  // Set once, under the mutex; releases `stream_`.
  Address spare_ = 0;
  std::atomic<assert_record*> asserts_{nullptr};  // Set once, under the mutex.

  std::mutex mutex_;
  StreamHandle stream_ = nullptr;  // For the runtime's own brief work.
  EventHandle epoch_ = nullptr;
  std::uint64_t epoch_ns_ = 0;
  std::vector<ModuleHandle> modules_;
};

}  // namespace sheaf::detail::cuda
