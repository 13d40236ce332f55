#include "backends/cpu/device.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>

#include "abi/cpu_span.hpp"
#include "backends/cpu/caches.hpp"
#include "backends/cpu/executor.hpp"
#include "backends/cpu/lane.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/cpu/partitions.hpp"
#include "backends/cpu/stack_limit.hpp"
#include "backends/cpu/virtual_memory.hpp"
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
  info.has_cooperative_launch = true;
  info.has_fp16 = info.has_fp64 = info.has_atomic64 = true;
  info.sub_group_sizes = 8 | 16 | 32;
  info.has_shared_memory = info.shares_memory_concurrently = true;
  info.clock_khz = 1000 * parse_count(split(fields["cpu MHz"], '.').front()).value_or(0);
  info.local_memory_bytes = local_memory_bytes;
  info.memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  info.reports_free_bytes = true;
  info.max_allocation_bytes = info.memory_bytes;
  info.cache_bytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  info.vector_bytes = has_flag(" avx512f") ? 64 : has_flag(" avx2") ? 32 : 16;
  return info;
}

// Kernels use the host's `malloc` and `printf`, which have no limits, so those two are only kept to be read back.
class Limits final : public backend::Limits {
 public:
  std::size_t limit(backend::Limit which) override {
    if (which == backend::Limit::stack) return std::max(least_stack_bytes, requested_stack_bytes.load());
    return which == backend::Limit::heap ? heap_bytes_ : print_bytes_;
  }

  void set_limit(backend::Limit which, std::size_t bytes) override {
    if (which == backend::Limit::heap) heap_bytes_ = bytes;
    if (which == backend::Limit::print_buffer) print_bytes_ = bytes;
    if (which != backend::Limit::stack) return;
    if (bytes > max_stack_bytes) {
      throw Error(Fault::invalid,
                  "a work-item's stack on the CPU cannot be more than " + format_bytes(max_stack_bytes));
    }
    requested_stack_bytes = bytes;
  }

 private:
  std::atomic<std::size_t> heap_bytes_{8 << 20};
  std::atomic<std::size_t> print_bytes_{1 << 20};
};

class Device final : public backend::Device {
 public:
  explicit Device(unsigned workers)
      : capabilities_(describe(workers)),
        pool_(workers, Pool::Choice::warmest),
        witnesses_(sanitizers::watch_order() ? std::make_unique<Pool>(witness_count, Pool::Choice::coldest) : nullptr),
        gang_(workers),
        partitions_(workers) {
    __sheaf_cache_bytes = reachable_cache_bytes(workers).value_or(UINT64_MAX);
  }

  const backend::Capabilities& capabilities() const override { return capabilities_; }

  void* allocate(backend::MemoryKind /*kind*/, std::size_t bytes, std::size_t alignment) override {
    // The kernel may promise more than it has, and a sanitizer aborts where the C library would return null.
    if (bytes > capabilities_.memory_bytes || alignment > capabilities_.memory_bytes) return nullptr;
    return allocate_block(bytes, alignment);
  }

  void free(backend::MemoryKind /*kind*/, void* block, std::size_t bytes) noexcept override {
    free_block(block, bytes);
  }

  std::optional<std::uint64_t> free_bytes() override { return available_bytes(); }

  void write(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
  }

  std::unique_ptr<backend::Module> load(const backend::ModuleSource& /*source*/) override {
    return std::make_unique<Module>();
  }

  backend::Lane& open_lane(backend::LaneObserver& observer, backend::LaneOptions options) override {
    Pool& pool = options.partition != nullptr ? static_cast<Partition*>(options.partition)->pool : pool_;
    const std::lock_guard lock(mutex_);
    return lanes_.emplace_back(pool, witnesses_.get(), gang_, observer);
  }

  backend::Partitions* partitions() override { return &partitions_; }
  backend::Limits* limits() override { return &limits_; }
  backend::VirtualMemory* virtual_memory() override { return &host_virtual_memory(); }

  void close() noexcept override {
    partitions_.stop_idle();
    pool_.stop_idle();
    gang_.stop_idle();
    if (witnesses_) witnesses_->stop_idle();
  }

 private:
  const backend::Capabilities capabilities_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
  Pool pool_;
  std::unique_ptr<Pool> witnesses_;
  Gang gang_;
  Partitions partitions_;
  Limits limits_;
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
