#include "support/test_backend.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <random>

#include "backends/common/driver_gate.hpp"
#include "backends/common/monitor.hpp"
#include "backends/cpu/executor.hpp"
#include "backends/cpu/work.hpp"
#include "support/error.hpp"
#include "support/threads.hpp"

namespace sheaf::testing {

TestControls controls;

namespace {

using namespace detail;
using namespace std::chrono_literals;

bool should_fail() { return controls.calls_until_failure.fetch_sub(1) == 1; }

void may_fail(const char* call) {
  if (should_fail()) throw Error(Fault::device, std::string("the test device was told to fail ") + call);
}

// What a device's lanes share with the thread that stands for its hardware.
struct Engine {
  std::mutex mutex;
  std::condition_variable changed;
  backend::DriverGate gate;
  backend::Monitor monitor;
};

// It belongs to one device, as a real one does.
struct Function final : backend::Function {
  Function(const kernel_record& kernel, const Engine& engine)
      : backend::Function(kernel, 0, 1024, cpu::local_memory_bytes), owner(engine) {}

  const Engine& owner;
};

// Its operations run in the order in which they were given.
struct Batch final : backend::Batch {
  std::vector<const backend::Operation*> operations;
};

class Batches final : public backend::Batches {
 public:
  bool can_batch(const backend::Operation& operation) override { return operation.shape.scratch_bytes == 0; }

  std::unique_ptr<backend::Batch> make_batch(std::span<const backend::BatchItem> items,
                                             backend::Partition* /*partition*/) override {
    may_fail("to make a batch");
    auto batch = std::make_unique<Batch>();
    for (const backend::BatchItem& item : items) batch->operations.push_back(item.operation);
    return batch;
  }
};

struct Chain final : backend::Chain {
  explicit Chain(std::span<const backend::ChainLink> given) : links(given.begin(), given.end()) {
    ++controls.live_chains;
  }
  Chain(const Chain&) = delete;
  ~Chain() override { --controls.live_chains; }

  std::vector<backend::ChainLink> links;
};

class Lane final : public backend::Lane, private backend::Chains, private backend::Monitor::Subject {
 public:
  Lane(Engine& engine, backend::LaneObserver& observer) : engine_(engine), observer_(observer) {}

  void enqueue(backend::Operation& operation) override {
    const auto* function = dynamic_cast<const Function*>(operation.function);
    if (operation.function != nullptr && (function == nullptr || &function->owner != &engine_)) {
      fatal("a test device was given another device's kernel");
    }
    if (operation.may_block && operation.kind != backend::Operation::Kind::native) {
      std::unique_lock lock(engine_.mutex);
      engine_.changed.wait(lock, [&] { return steps_.empty(); });
    }
    const bool is_launch = operation.kind == backend::Operation::Kind::launch;
    push({{&operation, nullptr, operation.ticket}}, "an enqueue");
    controls.launches += is_launch ? 1 : 0;
  }

  void wait_for(backend::Lane& other, Ticket ticket) override {
    auto& source = static_cast<Lane&>(other);
    if (const std::lock_guard lock(engine_.mutex); source.issued_ < ticket) fatal("a lane was not given a ticket");
    push({{nullptr, &source, ticket}}, "a wait for another lane");
    ++controls.lane_waits;
  }

  void help(Ticket ticket) noexcept override {
    std::unique_lock lock(engine_.mutex);
    engine_.changed.wait(lock, [&] { return ended_ >= ticket; });
    lock.unlock();
    poll();
  }

  void poll() noexcept override { report(); }
  void watch() noexcept override { engine_.monitor.watch(*this); }

  backend::Chains* chains() override { return this; }

  // These two are the engine's, which holds the mutex.

  bool can_step() const {
    return !steps_.empty() &&
           (steps_.front().other == nullptr || steps_.front().other->ended_ >= steps_.front().ticket);
  }

  void step(std::unique_lock<std::mutex>& lock) {
    const Step next = steps_.front();
    if (next.operation != nullptr) {
      lock.unlock();
      run(*next.operation);
      lock.lock();
    }
    if (next.other == nullptr) ended_ = std::max(ended_, next.ticket);
    steps_.pop_front();
  }

 private:
  // An operation, a wait for another lane, or only a ticket. Inside a chain the ticket is 0.
  struct Step {
    backend::Operation* operation;
    const Lane* other;
    Ticket ticket;
  };

  bool can_chain(const backend::Operation& launch) noexcept override { return launch.shape.scratch_bytes == 0; }

  std::unique_ptr<backend::Chain> make_chain(std::span<const backend::ChainLink> links) override {
    may_fail("to make a chain");
    return std::make_unique<Chain>(links);
  }

  void enqueue_chain(backend::Chain& chain, std::span<backend::Operation* const> launches) override {
    const auto link_of = [](const backend::Operation* launch) { return backend::ChainLink::of(*launch); };
    const std::span links(static_cast<Chain&>(chain).links);
    if (!std::ranges::equal(launches, links.first(std::min(links.size(), launches.size())), {}, link_of)) {
      fatal("a chain was given other kernels than its own");
    }
    std::list<Step> steps;
    for (backend::Operation* launch : launches) steps.push_back({launch, nullptr, 0});
    steps.back().ticket = launches.back()->ticket;
    push(std::move(steps), "to enqueue a chain");
    controls.launches += launches.size();
    ++controls.chains_sent;
  }

  void skip(Ticket ticket) noexcept override {
    const std::lock_guard lock(engine_.mutex);
    steps_.push_back({nullptr, nullptr, ticket});
    issued_ = ticket;
    engine_.changed.notify_all();
  }

  // As on a GPU, work takes longer than it takes to submit more.
  bool is_busy() noexcept override {
    if (const TestControls::Load load = controls.load; load != TestControls::Load::as_it_is) {
      return load == TestControls::Load::busy;
    }
    const std::lock_guard lock(engine_.mutex);
    return reported_ < issued_;
  }

  void push(std::list<Step> steps, const char* call) {
    const backend::DriverGate::Pass pass(engine_.gate);
    pass.require();
    may_fail(call);
    const std::lock_guard lock(engine_.mutex);
    if (steps.back().operation != nullptr) issued_ = steps.back().ticket;
    steps_.splice(steps_.end(), steps);
    engine_.changed.notify_all();
  }

  void run(backend::Operation& operation) {
    if (operation.timing != nullptr) operation.timing->start = now_ns();
    if (operation.kind == backend::Operation::Kind::copy) ++controls.copies;
    try {
      if (controls.faults_next.exchange(false)) throw Error(Fault::device, "the test device faulted");
      scratch_.lend_to(operation);
      cpu::perform(operation, 0, cpu::unit_count(operation));
      if (const auto* batch = static_cast<const Batch*>(operation.batch)) {
        for (const backend::Operation* part : batch->operations) cpu::perform(*part, 0, cpu::unit_count(*part));
      }
    } catch (...) {
      observer_.failed(std::current_exception());
    }
    if (operation.timing != nullptr) operation.timing->end = now_ns();
  }

  // Returns whether something is still awaited.
  bool report() noexcept {
    std::unique_lock lock(engine_.mutex);
    const Ticket ended = reported_ = ended_;
    lock.unlock();
    observer_.reached(ended);
    lock.lock();
    return ended < issued_ && observer_.awaited() <= issued_;
  }

  bool look() noexcept override { return report(); }

  Engine& engine_;
  backend::LaneObserver& observer_;
  std::list<Step> steps_;
  Ticket issued_ = 0;
  Ticket ended_ = 0;
  Ticket reported_ = 0;
  cpu::Scratch scratch_;
};

class Module final : public backend::Module {
 public:
  explicit Module(const Engine& engine) : engine_(engine) { ++controls.loaded_modules; }
  Module(const Module&) = delete;
  ~Module() override { --controls.loaded_modules; }

  std::unique_ptr<backend::Function> function(const kernel_record& kernel, std::uint32_t /*traits*/) override {
    may_fail("to find a kernel");
    return std::make_unique<Function>(kernel, engine_);
  }

 private:
  const Engine& engine_;
};

class Device final : public backend::Device, private ThreadBody {
 public:
  Device() {
    capabilities_.name = "Test device";
    capabilities_.is_gpu = capabilities_.runs_spans = capabilities_.joins_lanes = true;
    capabilities_.local_memory_bytes = cpu::local_memory_bytes;
    capabilities_.has_shared_memory = true;
    capabilities_.has_fp16 = capabilities_.has_fp64 = capabilities_.has_atomic64 = true;
    capabilities_.sub_group_sizes = 8 | 16 | 32;
    capabilities_.memory_bytes = capabilities_.max_allocation_bytes = test_memory_bytes;
    thread_ = start_thread(*this, "test-device");
  }

  const backend::Capabilities& capabilities() const override { return capabilities_; }

  void* allocate(backend::MemoryKind /*kind*/, std::size_t bytes, std::size_t alignment) override {
    const std::lock_guard lock(engine_.mutex);
    if (should_fail() || bytes > test_memory_bytes - used_) return nullptr;
    void* raw = nullptr;
    if (posix_memalign(&raw, alignment, bytes) != 0) return nullptr;
    std::unique_ptr<void, void (*)(void*)> block(raw, std::free);
    std::memset(raw, 0xa5, bytes);  // So that a missing transfer shows.
    sizes_.emplace(raw, bytes);
    used_ += bytes;
    controls.allocated_bytes += bytes;
    return block.release();
  }

  void free(backend::MemoryKind /*kind*/, void* block, std::size_t /*bytes*/) noexcept override {
    if (controls.before_free) controls.before_free.load()();
    const std::lock_guard lock(engine_.mutex);
    const std::size_t bytes = sizes_.extract(block).mapped();
    used_ -= bytes;
    controls.allocated_bytes -= bytes;
    std::free(block);
  }

  void write(void* destination, const void* source, std::size_t bytes) override {
    may_fail("a write");
    std::memcpy(destination, source, bytes);
  }

  std::unique_ptr<backend::Module> load(const backend::ModuleSource& /*source*/) override {
    may_fail("to load a module");
    return std::make_unique<Module>(engine_);
  }

  backend::Lane& open_lane(backend::LaneObserver& observer, backend::LaneOptions /*options*/) override {
    may_fail("to open a lane");
    const std::lock_guard lock(engine_.mutex);
    return lanes_.emplace_back(engine_, observer);
  }

  // As a GPU's driver does, it takes a copy to memory that is not its own only when the lane has got there.
  bool issuing_blocks(const backend::Operation& operation) noexcept override {
    if (operation.kind != backend::Operation::Kind::copy) return false;
    const std::lock_guard lock(engine_.mutex);
    const auto next = sizes_.upper_bound(operation.destination);
    return next == sizes_.begin() ||
           static_cast<char*>(std::prev(next)->first) + std::prev(next)->second <= operation.destination;
  }

  backend::Batches* batches() override { return &batches_; }

  void close() noexcept override {
    if (!engine_.gate.close()) return;
    engine_.monitor.stop();
    std::unique_lock lock(engine_.mutex);
    is_closing_ = true;
    engine_.changed.notify_all();
    lock.unlock();
    if (thread_) pthread_join(*thread_, nullptr);
    for (Lane& lane : lanes_) lane.poll();
    // A real device's memory goes with its driver.
    lock.lock();
    for (const auto& [block, bytes] : sizes_) std::memset(block, 0xdd, bytes);
  }

 private:
  void run_thread() noexcept override {
    std::minstd_rand random;
    std::uint32_t seed = 0;
    for (std::unique_lock lock(engine_.mutex);;) {
      const auto ready = std::ranges::count_if(lanes_, &Lane::can_step);
      if (ready == 0 && is_closing_) return;
      if (ready == 0) {
        engine_.changed.wait(lock);
      } else if (controls.is_paused) {
        engine_.changed.wait_for(lock, 100us);
      } else {
        if (seed != controls.seed) random.seed(seed = controls.seed);
        auto skip = random() % ready;
        std::ranges::find_if(lanes_, [&](const Lane& lane) { return lane.can_step() && skip-- == 0; })->step(lock);
        engine_.changed.notify_all();
      }
    }
  }

  backend::Capabilities capabilities_;
  Engine engine_;
  Batches batches_;
  std::deque<Lane> lanes_;
  std::map<void*, std::size_t> sizes_;
  std::size_t used_ = 0;
  bool is_closing_ = false;
  std::optional<pthread_t> thread_;
};

std::vector<std::unique_ptr<backend::Device>> start() {
  std::vector<std::unique_ptr<backend::Device>> devices;
  devices.push_back(std::make_unique<Device>());
  devices.push_back(std::make_unique<Device>());
  return devices;
}

}  // namespace

backend::Backend test_backend() {
  return {.name = "test", .platform_name = "Sheaf Test", .remedy = "", .has_driver = true, .start = start};
}

}  // namespace sheaf::testing
