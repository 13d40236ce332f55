#include "backends/cuda/gpu.hpp"

#include <array>
#include <cmath>
#include <new>

#include "backends/common/failed_assert.hpp"
#include "support/waiting.hpp"

namespace sheaf::detail::cuda {
namespace {

backend::Capabilities describe_device(int handle) {
  const auto attribute = [handle](DeviceAttribute which, int offset = 0) {
    int value = 0;
    check(driver.device_attribute(&value, DeviceAttribute{static_cast<int>(which) + offset}, handle),
          "describe a device");
    return static_cast<std::uint32_t>(value);
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  int version = 0;
  check(driver.device_name(name.data(), name.size() - 1, handle), "name a device");
  check(driver.device_memory(&memory, handle), "describe a device");
  check(driver.version(&version), "give its version");

  backend::Capabilities info;
  info.name = name.data();
  info.vendor = "NVIDIA Corporation";
  info.vendor_id = 0x10de;
  info.driver_version = "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  info.architecture = "sm_" + std::to_string(attribute(DeviceAttribute::capability_major)) +
                      std::to_string(attribute(DeviceAttribute::capability_minor));
  info.is_gpu = true;
  info.joins_lanes = true;
  info.code_format = image_format::ptx;
  info.corrects_errors = attribute(DeviceAttribute::corrects_errors) != 0;
  info.has_shared_memory = attribute(DeviceAttribute::managed_memory) != 0;
  info.compute_units = attribute(DeviceAttribute::multiprocessors);
  info.clock_mhz = attribute(DeviceAttribute::clock_khz) / 1000;
  info.max_group_size = attribute(DeviceAttribute::max_block_threads);
  for (int axis = 0; axis < 3; ++axis) {
    info.max_local[axis] = attribute(DeviceAttribute::max_block_x, axis);
    info.max_groups[axis] = attribute(DeviceAttribute::max_grid_x, axis);
  }
  info.local_memory_bytes = attribute(DeviceAttribute::max_shared_bytes);
  info.memory_bytes = memory;
  info.cache_bytes = attribute(DeviceAttribute::l2_bytes);
  info.cache_line_bytes = 128;
  info.max_closure_bytes = 32764;
  return info;
}

}  // namespace

Gpu::Gpu(int ordinal) {
  check(driver.device_get(&handle_, ordinal), "open a device");
  capabilities_ = describe_device(handle_);
}

Gpu::Call::Call(Gpu& gpu) noexcept : pass_(gpu.gate_) {
  if (!pass_) return;
  driver.context_get(&displaced_);
  ContextHandle context = gpu.context_.load(std::memory_order_acquire);
  if (context == nullptr) {
    result_ = gpu.start_context();
  } else if (displaced_ != context) {
    result_ = driver.context_set(context);
  } else {
    displaced_ = nullptr;
  }
}

Gpu::Call::~Call() {
  if (displaced_ != nullptr) driver.context_set(displaced_);
}

void Gpu::Call::require() const {
  pass_.require();
  check(result_, "start the device");
}

Result Gpu::start_context() noexcept {
  const std::lock_guard lock(mutex_);
  ContextHandle context = context_.load(std::memory_order_relaxed);
  if (context != nullptr) return driver.context_set(context);
  if (const Result result = driver.context_retain(&context, handle_); result != success) return result;
  driver.context_set(context);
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

bool Gpu::begin_closing() noexcept {
  return gate_.close() && context_ != nullptr && driver.context_set(context_) == success;
}

void Gpu::finish_closing(bool keep_context) noexcept {
  for (ModuleHandle module : modules_) driver.module_unload(module);
  if (epoch_ != nullptr) driver.event_destroy(epoch_);
  if (assert_record* record = asserts_.exchange(nullptr)) driver.free_host(record);
  driver.stream_destroy(stream_);
  if (!keep_context) driver.context_release(handle_);
}

}  // namespace sheaf::detail::cuda
