#include "backends/opencl/device.hpp"

#include <deque>
#include <filesystem>
#include <fstream>

#include "backends/opencl/lane.hpp"
#include "backends/opencl/module.hpp"

namespace sheaf::detail::opencl {
namespace {

class Device final : public backend::Device {
 public:
  Device(FoundDevice found, const backend::ProgramCache& cache) : device_(std::move(found), cache, *this) {}

  const backend::Capabilities& capabilities() const override { return device_.info; }

  void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment) override {
    return inside([&] { return device_.allocate(kind, bytes, alignment); });
  }

  void free(backend::MemoryKind /*kind*/, void* block, std::size_t /*bytes*/) noexcept override {
    if (const Pass pass(device_.gate); pass) device_.free(block);
  }

  void write(void* destination, const void* source, std::size_t bytes) override {
    inside([&] { device_.write(destination, source, bytes); });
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

  void close() noexcept override {
    monitor_.stop();
    if (!device_.gate.close()) return;
    for (Lane& lane : lanes_) lane.close();
    const std::lock_guard lock(modules_.mutex);
    for (Module* module : modules_.all) module->release();
    device_.close();
  }

 private:
  template <class Call>
  std::invoke_result_t<Call> inside(Call call) {
    const Pass pass(device_.gate);
    pass.require();
    return call();
  }

  Accelerator device_;
  backend::Monitor monitor_;
  OpenModules modules_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
};

}  // namespace

std::vector<std::unique_ptr<backend::Device>> start() {
  const auto cache = backend::ProgramCache::from_environment();
  std::vector<std::unique_ptr<backend::Device>> devices;
  for (FoundDevice& found : find_devices()) devices.push_back(std::make_unique<Device>(std::move(found), cache));
  return devices;
}

bool machine_has_gpu() {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator node("/dev/dri", error), end; !error && node != end; node.increment(error)) {
    std::string vendor;
    std::ifstream("/sys/class/drm" / node->path().filename() / "device/vendor") >> vendor;
    if (vendor == "0x8086") return true;
  }
  return false;
}

}  // namespace sheaf::detail::opencl
