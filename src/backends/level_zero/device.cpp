#include "backends/level_zero/device.hpp"

#include "backends/common/spirv/device.hpp"
#include "backends/level_zero/capabilities.hpp"
#include "backends/level_zero/kernel.hpp"
#include "backends/level_zero/stream.hpp"

namespace sheaf::detail::level_zero {
namespace {

using backend::MemoryKind;
using SharedContext = std::shared_ptr<std::remove_pointer_t<ze_context_handle_t>>;

bool is_out_of_room(ze_result_t result) {
  return result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY || result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
         result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
}

class Accelerator final : public spirv::Driver {
 public:
  Accelerator(const DriverFacts& owner, const DeviceFacts& facts, SharedContext context)
      : context_(std::move(context)),
        lifts_limit_(owner.has_extension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)),
        target_{context_.get(), facts.handle, facts.queue_group,
                lifts_limit_ ? "-ze-opt-greater-than-4GB-buffer-required" : ""},
        clock_(facts.handle, facts.ns_per_tick, facts.tick_bits) {
    info = facts.info;
    compiler_identity = facts.compiler_identity + target_.build_options;
    widest_alignment = 64 << 10;  // A page of device memory.
    argument_bytes = facts.argument_bytes;
    widest_pattern = facts.widest_pattern;
    handles = {.platform = owner.handle, .device = facts.handle, .context = context_.get()};
  }

  void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) override {
    void* block = nullptr;
    ze_result_t result = allocate_block(kind, bytes, alignment, block);
    // A kernel's flags for indirect access bring the other kinds within its reach, but not memory that was evicted.
    if (result == ZE_RESULT_SUCCESS && kind == MemoryKind::device) {
      result = driver.make_resident(target_.context, target_.device, block, bytes);
      if (result != ZE_RESULT_SUCCESS) free(block);
    }
    if (is_out_of_room(result)) return nullptr;
    check(result, "allocate memory");
    return block;
  }

  void free(void* block) noexcept override { driver.free(target_.context, block); }

  std::unique_ptr<spirv::Stream> open_stream() override { return level_zero::open_stream(target_, clock_); }

  std::unique_ptr<spirv::Kernel> build_kernel(const spirv::KernelSource& source) override {
    return Kernel::build(target_, source);
  }

  std::unique_ptr<spirv::Kernel> load_kernel(const kernel_record& record, const std::string& binary) override {
    return Kernel::load(target_, record, binary);
  }

  void close() noexcept override { context_.reset(); }

 private:
  ze_result_t allocate_block(MemoryKind kind, std::size_t bytes, std::size_t alignment, void*& block) const {
    auto any_size =
        tagged<ze_relaxed_allocation_limits_exp_desc_t>(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    any_size.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    const void* next = lifts_limit_ && bytes > info.max_allocation_bytes ? &any_size : nullptr;
    const auto on_device = tagged<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, next);
    auto on_host = tagged<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    if (kind == MemoryKind::device) {
      return driver.allocate_device(target_.context, &on_device, bytes, alignment, target_.device, &block);
    }
    if (kind == MemoryKind::shared) {
      return driver.allocate_shared(target_.context, &on_device, &on_host, bytes, alignment, target_.device, &block);
    }
    on_host.pNext = next;
    return driver.allocate_host(target_.context, &on_host, bytes, alignment, &block);
  }

  SharedContext context_;
  const bool
      lifts_limit_;  // The driver can give a block that is larger than it says, which is below 4 GiB on many GPUs.
  const Target target_;
  DeviceClock clock_;
};

SharedContext create_context(ze_driver_handle_t owner) {
  const auto description = tagged<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  ze_context_handle_t context = nullptr;
  check(driver.context_create(owner, &description, &context), "create a context");
  return {context, Release<&Driver::context_destroy>()};
}

spirv::Discovery::Drivers open_platform(const DriverFacts& owner) {
  owner.require_usable();
  std::vector<DeviceFacts> usable;
  std::string reason = "it has no device";
  for (ze_device_handle_t device : list(ze_device_handle_t{}, driver.devices, owner.handle)) {
    try {
      usable.emplace_back(owner, device);
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  if (usable.empty()) throw Error(Fault::device, reason);

  const SharedContext context = create_context(owner.handle);
  spirv::Discovery::Drivers found;
  for (const DeviceFacts& facts : usable) found.push_back(std::make_unique<Accelerator>(owner, facts, context));
  return found;
}

}  // namespace

std::vector<std::unique_ptr<backend::Device>> start() {
  load_driver();
  spirv::Discovery discovery;
  for (ze_driver_handle_t handle : list(ze_driver_handle_t{}, driver.drivers)) {
    const DriverFacts owner(handle);
    discovery.add_platform("the driver " + owner.version, [&] { return open_platform(owner); });
  }
  return discovery.make_devices("the Level Zero loader knows no driver");
}

}  // namespace sheaf::detail::level_zero
