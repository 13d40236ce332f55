#include "backends/cuda/gpu.hpp"

#include <cmath>
#include <new>

#include "backends/common/failed_assert.hpp"
#include "backends/cuda/capabilities.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cuda {

Gpu::Gpu(int ordinal) {
  check(driver.device_get(&handle_, ordinal), "open a device");
  capabilities_ = read_capabilities(handle_);
}

Gpu::ThreadState::ThreadState() noexcept {
  driver.context_get(&context_);
  driver.capture_mode(&capture_mode_);
}

Gpu::ThreadState::~ThreadState() {
  if (capture_mode_ != capture_relaxed) driver.capture_mode(&capture_mode_);
  if (has_changed_context_) driver.context_set(context_);
}

Result Gpu::ThreadState::enter(ContextHandle context) noexcept {
  if (context == context_) return success;
  has_changed_context_ = true;
  return driver.context_set(context);
}

Gpu::Call::Call(Gpu& gpu) noexcept : pass_(gpu.gate_) {
  if (!pass_) return;
  ThreadState& state = state_.emplace();
  ContextHandle context = gpu.context();
  result_ = context != nullptr ? state.enter(context) : gpu.start_context(state);
}

void Gpu::Call::require() const {
  pass_.require();
  check(result_, "start the device");
}

Result Gpu::start_context(ThreadState& state) noexcept {
  const std::lock_guard lock(mutex_);
  ContextHandle context = context_.load(std::memory_order_relaxed);
  if (context != nullptr) return state.enter(context);
  if (const Result result = driver.context_retain(&context, handle_); result != success) return result;
  state.enter(context);
  const Result result = driver.stream_create(&stream_, stream_non_blocking);
  if (result == success) {
    context_.store(context, std::memory_order_release);
  } else {
    driver.context_release(handle_);
  }
  return result;
}

void Gpu::write(Address destination, const void* source, std::size_t bytes) {
  check(driver.copy(destination, address_of(source), bytes, stream_), "copy to the device");
  check(driver.stream_synchronize(stream_), "copy to the device");
}

assert_record* Gpu::asserts() {
  const std::lock_guard lock(mutex_);
  if (asserts_ == nullptr) {
    void* memory = nullptr;
    check(driver.allocate_host(&memory, sizeof(assert_record), host_portable_and_mapped), "allocate host memory");
    asserts_ = new (memory) assert_record{};
  }
  return asserts_;
}

Address Gpu::spare_memory() {
  const std::lock_guard lock(mutex_);
  if (spare_ == 0) check(driver.allocate_device(&spare_, spare_bytes), "allocate memory for a graph");
  return spare_;
}

Result Gpu::fault() const noexcept {
  const Result result = driver.stream_query(stream_);
  return result == not_ready ? success : result;
}

void Gpu::abort_if_asserted() const noexcept {
  if (const assert_record* record = asserts_) backend::abort_if_asserted(*record);
}

std::uint64_t Gpu::time_of(EventHandle event) noexcept {
  // The driver gives intervals as floats, so they are only precise from a recent epoch.
  constexpr std::uint64_t epoch_life_ns = 1'000'000'000;
  const std::lock_guard lock(mutex_);
  if (epoch_ == nullptr) driver.event_create(&epoch_, 0);
  if (now_ns() - epoch_ns_ > epoch_life_ns) {
    driver.event_record(epoch_, stream_);
    driver.event_synchronize(epoch_);
    epoch_ns_ = now_ns();
  }
  float milliseconds = 0;
  driver.event_elapsed(&milliseconds, epoch_, event);
  return epoch_ns_ + std::llround(milliseconds * 1e6);
}

void Gpu::adopt(ModuleHandle module) {
  const std::lock_guard lock(mutex_);
  modules_.push_back(module);
}

void Gpu::unload(ModuleHandle module) noexcept {
  driver.module_unload(module);
  const std::lock_guard lock(mutex_);
  std::erase(modules_, module);
}

void Gpu::finish_closing(bool keep_context) noexcept {
  for (ModuleHandle module : modules_) driver.module_unload(module);
  if (epoch_ != nullptr) driver.event_destroy(epoch_);
  if (assert_record* record = asserts_.exchange(nullptr)) driver.free_host(record);
  if (spare_ != 0) driver.free_device(spare_);
  driver.stream_destroy(stream_);
  if (!keep_context) driver.context_release(handle_);
}

}  // namespace sheaf::detail::cuda
