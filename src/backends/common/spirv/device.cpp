#include "backends/common/spirv/device.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>

#include "backends/common/spirv/interop.hpp"
#include "backends/common/spirv/lane.hpp"
#include "backends/common/spirv/module.hpp"

namespace sheaf::detail::spirv {
namespace {

class Device final : public backend::Device {
 public:
  Device(std::unique_ptr<Driver> driver, const ProgramCache& cache) : device_(std::move(driver), cache) {}

  const backend::Capabilities& capabilities() const override { return device_.driver->info; }

  void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment) override {
    return inside([&] { return device_.memory.allocate(kind, bytes, alignment); });
  }

  void free(backend::MemoryKind /*kind*/, void* block, std::size_t /*bytes*/) noexcept override {
    if (const Pass pass(device_.gate); pass) device_.memory.free(block);
  }

  void write(void* destination, const void* source, std::size_t bytes) override {
    inside([&] { device_.memory.write(destination, source, bytes); });
  }

  std::unique_ptr<backend::Module> load(const backend::ModuleSource& source) override {
    return std::make_unique<Module>(device_, modules_, source);
  }

  backend::Lane& open_lane(backend::LaneObserver& observer, backend::LaneOptions /*options*/) override {
    return *inside([&] {
      const std::lock_guard lock(mutex_);
      return &lanes_.emplace_back(device_, monitor_, observer);
    });
  }

  backend::Interop* interop() override { return device_.driver->handles ? &interop_ : nullptr; }

  // Level Zero asks for this order: streams, kernels, memory, context.
  void close() noexcept override {
    monitor_.stop();
    if (!device_.gate.close()) return;
    for (Lane& lane : lanes_) lane.close();
    interop_.close();
    device_.memory.close_stream();
    modules_.close();
    device_.reports.close();
    if (device_.memory.close()) device_.driver->close();
  }

 private:
  template <class Call>
  std::invoke_result_t<Call> inside(Call call) {
    const Pass pass(device_.gate);
    pass.require();
    return call();
  }

  Accelerator device_;
  Interop interop_{device_};
  backend::Monitor monitor_;
  OpenModules modules_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
};

}  // namespace

void Discovery::add_platform(const std::string& name, const std::function<Drivers()>& open) {
  try {
    for (std::unique_ptr<Driver>& driver : open()) {
      driver->info.platform = platforms_;
      driver->info.code_format = image_format::spirv;
      driver->info.joins_lanes = true;
      found_.push_back(std::move(driver));
    }
    ++platforms_;
  } catch (const Error& error) {
    reasons_.append(reasons_.empty() ? "" : "; ").append(name).append(" is left out, as ").append(error.what());
  }
}

std::vector<std::unique_ptr<backend::Device>> Discovery::make_devices(const char* if_no_platform) {
  if (found_.empty()) throw Error(Fault::device, reasons_.empty() ? if_no_platform : reasons_);
  const auto cache = ProgramCache::from_environment();
  std::vector<std::unique_ptr<backend::Device>> devices;
  for (const bool is_gpu : {true, false}) {
    for (std::unique_ptr<Driver>& driver : found_) {
      if (driver && driver->info.is_gpu == is_gpu)
        devices.push_back(std::make_unique<Device>(std::move(driver), cache));
    }
  }
  return devices;
}

bool machine_has_intel_gpu() {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator node("/dev/dri", error), end; !error && node != end; node.increment(error)) {
    std::uint32_t vendor = 0;
    std::ifstream("/sys/class/drm" / node->path().filename() / "device/vendor") >> std::hex >> vendor;
    if (vendor == intel_vendor_id) return true;
  }
  return false;
}

}  // namespace sheaf::detail::spirv
