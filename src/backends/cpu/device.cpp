#include "backends/cpu/device.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>

#include "backends/cpu/executor.hpp"
#include "backends/cpu/lane.hpp"
#include "backends/cpu/partitions.hpp"
#include "backends/cpu/witness.hpp"
#include "support/error.hpp"
#include "support/sanitizers.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"
#include "support/version.hpp"

namespace sheaf::detail::cpu {
namespace {

constexpr unsigned most_workers = 4096;

// The fields of the first processor in /proc/cpuinfo.
std::map<std::string, std::string> read_cpuinfo() {
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    fields[line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1)] = line.substr(colon + 2);
  }
  return fields;
}

backend::Capabilities describe(unsigned workers) {
  std::map<std::string, std::string> fields = read_cpuinfo();
  utsname system{};
  uname(&system);
  const auto has_flag = [&](const char* flag) { return fields["flags"].find(flag) != std::string::npos; };

  backend::Capabilities info;
  info.name = fields["model name"].empty() ? std::string(system.machine) + " CPU" : fields["model name"];
  info.vendor = fields["vendor_id"].empty() ? "unknown" : fields["vendor_id"];
  info.vendor_id = info.vendor == "GenuineIntel" ? 0x8086 : info.vendor == "AuthenticAMD" ? 0x1022 : 0;
  info.driver_version = version();
  info.architecture = system.machine;
  info.uses_host_memory = true;
  info.runs_spans = true;
  info.compute_units = workers;
  info.clock_mhz = parse_count(split(fields["cpu MHz"], '.').front()).value_or(0);
  info.local_memory_bytes = local_memory_bytes;
  info.memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  info.cache_bytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  info.vector_bytes = has_flag(" avx512f") ? 64 : has_flag(" avx2") ? 32 : 16;
  return info;
}

class Device final : public backend::Device {
 public:
  explicit Device(unsigned workers)
      : capabilities_(describe(workers)),
        pool_(workers, Pool::Choice::warmest),
        witnesses_(sanitizers::watch_order() ? std::make_unique<Pool>(witness_count, Pool::Choice::coldest) : nullptr),
        extras_(workers, witnesses_.get()) {}

  const backend::Capabilities& capabilities() const override { return capabilities_; }

  void* allocate(backend::MemoryKind /*kind*/, std::size_t bytes, std::size_t alignment) override {
    // The kernel may promise more than it has, and a sanitizer aborts where the C library would return null.
    if (bytes > capabilities_.memory_bytes || alignment > capabilities_.memory_bytes) return nullptr;
    const sanitizers::Hidden hidden;
    void* block = nullptr;
    if (posix_memalign(&block, alignment, bytes) != 0) return nullptr;
    prefer_huge_pages(block, bytes);
    return block;
  }

  void free(backend::MemoryKind /*kind*/, void* block) noexcept override {
    const sanitizers::Hidden hidden;
    std::free(block);
  }

  void write(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
  }

  std::unique_ptr<backend::Module> load(const module_image* /*image*/) override { return std::make_unique<Module>(); }

  backend::Lane& open_lane(backend::LaneObserver& observer) override {
    const std::lock_guard lock(mutex_);
    return lanes_.emplace_back(pool_, witnesses_.get(), observer);
  }

  backend::Extras& extras() override { return extras_; }

  void close() noexcept override {
    extras_.stop_idle();
    pool_.stop_idle();
    if (witnesses_) witnesses_->stop_idle();
  }

 private:
  static void prefer_huge_pages(void* block, std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, block, bytes) != nullptr) {
      madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
  }

  const backend::Capabilities capabilities_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
  Pool pool_;
  std::unique_ptr<Pool> witnesses_;
  Extras extras_;
};

}  // namespace

std::unique_ptr<backend::Device> make_device(unsigned workers) { return std::make_unique<Device>(workers); }

std::vector<std::unique_ptr<backend::Device>> start() {
  const std::string wanted = setting("SHEAF_CPU_THREADS");
  const unsigned workers = wanted.empty() ? usable_concurrency() : parse_count(wanted).value_or(0);
  if (workers == 0 || workers > most_workers) {
    throw Error(Fault::configuration,
                "SHEAF_CPU_THREADS is '" + wanted + "'; give a number from 1 to " + std::to_string(most_workers));
  }
  std::vector<std::unique_ptr<backend::Device>> devices;
  devices.push_back(make_device(workers));
  return devices;
}

}  // namespace sheaf::detail::cpu
