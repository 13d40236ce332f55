// Interop on a device whose driver gives its handles out. Its streams are for one thread at a time.
#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "backends/common/spirv/accelerator.hpp"

namespace sheaf::detail::spirv {

class Interop final : public backend::Interop {
 public:
  explicit Interop(Accelerator& device) : device_(device) {}

  backend::Handles handles() const override { return *device_.driver->handles; }
  void* enter_context() override { return handles().context; }
  bool owns_stream(void* stream) override { return stream != nullptr; }
  void* thread_stream() override;
  void finish_thread_stream() override;

  // While the device is closing.
  void close() noexcept;

 private:
  using Streams = std::map<std::thread::id, std::unique_ptr<Stream>>;

  Accelerator& device_;
  std::mutex mutex_;
  Streams lent_;
  std::vector<std::unique_ptr<Stream>> spare_;
};

}  // namespace sheaf::detail::spirv
