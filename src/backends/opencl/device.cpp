#include "backends/opencl/device.hpp"

#include "backends/common/spirv/device.hpp"
#include "backends/opencl/capabilities.hpp"
#include "backends/opencl/kernel.hpp"
#include "backends/opencl/stream.hpp"

namespace sheaf::detail::opencl {
namespace {

using backend::MemoryKind;

// It has one reference to the context.
class Accelerator final : public spirv::Driver {
 public:
  Accelerator(cl_device_id device, cl_context context, const MemoryDriver& memory)
      : target_{device, context, memory, ""} {
    info = describe(device);
    lifts_limit_ = info.is_gpu && info.vendor_id == spirv::intel_vendor_id;
    if (lifts_limit_) target_.build_options = "-cl-intel-greater-than-4GB-buffer-required";
    compiler_identity = ask_text(driver.device_info, device, CL_DEVICE_EXTENSIONS) + target_.build_options;
    argument_bytes = ask<std::size_t>(driver.device_info, device, CL_DEVICE_MAX_PARAMETER_SIZE);
    // The size of OpenCL's largest type.
    widest_alignment = 128;
    widest_pattern = 128;
  }

  void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) override {
    // Intel's CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL, which Khronos's headers lack.
    constexpr cl_mem_properties_intel any_size[] = {CL_MEM_FLAGS, 1 << 23, 0};
    const cl_mem_properties_intel* properties = lifts_limit_ && bytes > info.max_allocation_bytes ? any_size : nullptr;
    const MemoryDriver& memory = target_.memory;
    cl_int result = CL_SUCCESS;
    void* block = nullptr;
    if (kind == MemoryKind::host) {
      block = memory.allocate_host(target_.context, properties, bytes, alignment, &result);
    } else {
      const auto call = kind == MemoryKind::device ? memory.allocate_device : memory.allocate_shared;
      block = call(target_.context, target_.device, properties, bytes, alignment, &result);
    }
    for (const cl_int no_room :
         {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE}) {
      if (result == no_room) return nullptr;
    }
    check(result, "allocate memory");
    return block;
  }

  void free(void* block) noexcept override { target_.memory.free(target_.context, block); }

  std::unique_ptr<spirv::Stream> open_stream() override { return opencl::open_stream(target_); }

  std::unique_ptr<spirv::Kernel> build_kernel(const spirv::KernelSource& source) override {
    return Kernel::build(target_, source);
  }

  std::unique_ptr<spirv::Kernel> load_kernel(const kernel_record& record, const std::string& binary) override {
    return Kernel::load(target_, record, binary);
  }

  void close() noexcept override { driver.context_release(target_.context); }

 private:
  Target target_;
  bool lifts_limit_;  // The driver can give a block that is larger than it says, which is below 4 GiB on many GPUs.
};

template <class Handle, class Query, class... Subject>
std::vector<Handle> list(Query query, Subject... subject) {
  unsigned count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  return query(subject..., count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<Handle>();
}

spirv::Discovery::Drivers open_platform(cl_platform_id platform) {
  std::vector<cl_device_id> usable;
  std::string reason = "it has no device";
  for (cl_device_id device : list<cl_device_id>(driver.devices, platform, CL_DEVICE_TYPE_ALL)) {
    const std::string lacks = lacks_of(device);
    if (lacks.empty()) usable.push_back(device);
    reason = "its device '" + ask_text(driver.device_info, device, CL_DEVICE_NAME) + "' lacks " + lacks;
  }
  if (usable.empty()) throw Error(Fault::device, reason);

  const MemoryDriver memory = load_memory_driver(platform);
  cl_int result = CL_SUCCESS;
  cl_context context = driver.context_create(nullptr, usable.size(), usable.data(), nullptr, nullptr, &result);
  check(result, "create a context");
  spirv::Discovery::Drivers found;
  for (cl_device_id device : usable) {
    found.push_back(std::make_unique<Accelerator>(device, context, memory));
    if (device != usable.front()) driver.context_retain(context);
  }
  return found;
}

}  // namespace

std::vector<std::unique_ptr<backend::Device>> start() {
  load_driver();
  spirv::Discovery discovery;
  for (cl_platform_id platform : list<cl_platform_id>(driver.platforms)) {
    const std::string name = ask_text(driver.platform_info, platform, CL_PLATFORM_NAME);
    discovery.add_platform("the platform '" + name + "'", [platform] { return open_platform(platform); });
  }
  return discovery.make_devices("the OpenCL loader knows no driver");
}

}  // namespace sheaf::detail::opencl
