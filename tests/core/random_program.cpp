#include "core/random_program.hpp"

#include <array>
#include <atomic>
#include <future>
#include <optional>
#include <random>
#include <thread>

#include <sycl/buffer.hpp>
#include <sycl/usm.hpp>

#include "core/process/shutdown.hpp"

namespace sheaf::testing {
namespace {

constexpr std::size_t length = 8;
constexpr std::size_t slots = 4;
using Values = std::array<unsigned, length>;

thread_local bool is_calling = false;

constexpr unsigned mix(unsigned target, unsigned source, unsigned salt) { return target * 3 + source + salt; }

class Program {
 public:
  Program(const std::vector<sycl::device>& devices, std::uint32_t seed) : devices_(devices), random_(seed) {}

  ProgramOutcome run(int steps) {
    constexpr std::array actions{&Program::replace_queue, &Program::replace_buffer, &Program::mix_buffers,
                                 &Program::mix_buffers,   &Program::mix_buffers,    &Program::read_buffer,
                                 &Program::replace_cell,  &Program::mix_cell,       &Program::mix_cell,
                                 &Program::wait_somehow,  &Program::repeat_kernels};
    for (int step = 0; step < steps; ++step) (this->*actions[random_() % actions.size()])();
    for (std::size_t slot = 0; slot < slots; ++slot) {
      drop_buffer(buffers_[slot]);
      while (cells_[slot]) drop_cell(cells_[slot]);
      queues_[slot].reset();
    }
    droppers_.clear();
    detail::settle();
    for (const auto& [actual, expected] : final_values_) check(*actual == expected);
    outcome_.asynchronous_errors = errors_;
    return outcome_;
  }

 private:
  struct Buffer {
    sycl::buffer<unsigned> handle;
    std::shared_ptr<Values> host;
    Values model;
  };

  // Device memory, and the last command that uses it.
  struct Cell {
    sycl::queue owner;
    unsigned* data;
    Values model;
    sycl::event last;
  };

  template <class T>
  T& any_of(std::array<T, slots>& items) {
    return items[random_() % slots];
  }

  template <class Action>
  bool attempt(Action action) {
    is_calling = true;
    bool has_succeeded = true;
    try {
      action();
    } catch (const std::exception&) {
      has_succeeded = false;
    }
    is_calling = false;
    outcome_.refusals += has_succeeded ? 0 : 1;
    return has_succeeded;
  }

  void check(bool is_right) {
    ++outcome_.checks;
    outcome_.mismatches += is_right ? 0 : 1;
  }

  // Now, on another thread, or when a host task's closure goes.
  template <class Handle>
  void drop(Handle handle) {
    const unsigned way = random_() % 4;
    const auto& queue = any_of(queues_);
    if (way == 0) {
      droppers_.push_back(
          std::async(std::launch::async, [held = std::optional(std::move(handle))]() mutable { held.reset(); }));
    } else if (way == 1 && queue) {
      attempt([&] { queue->submit([&](sycl::handler& group) { group.host_task([held = std::move(handle)] {}); }); });
    }
  }

  void replace_queue() {
    std::optional<sycl::queue>& slot = any_of(queues_);
    if (slot) drop(*std::exchange(slot, std::nullopt));
    const sycl::device& device = devices_[random_() % devices_.size()];
    const auto properties = random_() % 2 == 0 ? sycl::property_list() : sycl::property::queue::in_order{};
    const auto count = [this](const sycl::exception_list& errors) { errors_ += static_cast<int>(errors.size()); };
    attempt([&] { slot.emplace(device, count, properties); });
  }

  void drop_buffer(std::optional<Buffer>& slot) {
    if (!slot) return;
    final_values_.emplace_back(slot->host, slot->model);
    drop(std::move(slot->handle));
    slot.reset();
  }

  void replace_buffer() {
    std::optional<Buffer>& slot = any_of(buffers_);
    drop_buffer(slot);
    const auto host = std::make_shared<Values>();
    for (unsigned& value : *host) value = random_();
    attempt([&] { slot = Buffer{sycl::buffer<unsigned>(*host), host, *host}; });
  }

  void mix_buffers() {
    const auto& queue = any_of(queues_);
    auto& target = any_of(buffers_);
    auto& source = any_of(buffers_);
    if (!queue || !target || !source) return;
    const unsigned salt = random_();
    const bool has_run = attempt([&] {
      any_of(events_) = queue->submit([&](sycl::handler& group) {
        const sycl::accessor to(target->handle, group);
        const sycl::accessor from(source->handle, group, sycl::read_only);
        const auto one = [=](sycl::id<1> index) { to[index] = mix(to[index], from[index], salt); };
        if (salt % 4 != 0) return group.parallel_for(length, one);
        group.host_task([one] {
          for (std::size_t index = 0; index < length; ++index) one(index);
        });
      });
    });
    for (std::size_t index = 0; has_run && index < length; ++index) {
      target->model[index] = mix(target->model[index], source->model[index], salt);
    }
  }

  void read_buffer() {
    auto& slot = any_of(buffers_);
    if (!slot) return;
    attempt([&] {
      const sycl::host_accessor values(slot->handle);
      check(std::equal(values.begin(), values.end(), slot->model.begin()));
      values[0] = ++slot->model[0];
    });
  }

  // Reads the cell back, and frees it while that is still pending.
  void drop_cell(std::optional<Cell>& slot) {
    const auto read = std::make_shared<Values>();
    if (!attempt([&] { slot->owner.copy(slot->data, read->data(), length, slot->last); })) return;
    final_values_.emplace_back(read, slot->model);
    while (!attempt([&] { sycl::free(slot->data, slot->owner); })) {
    }
    drop(std::exchange(slot, std::nullopt)->last);
  }

  void replace_cell() {
    std::optional<Cell>& slot = any_of(cells_);
    const auto& queue = any_of(queues_);
    if (slot) return drop_cell(slot);
    unsigned* data = nullptr;
    if (!queue || !attempt([&] { data = sycl::malloc_device<unsigned>(length, *queue); }) || data == nullptr) return;
    Values model{};
    model.fill(random_());
    sycl::event filled;
    while (!attempt([&] { filled = queue->fill(data, model[0], length); })) {
    }
    slot = Cell{*queue, data, model, filled};
  }

  void mix_cell() {
    std::optional<Cell>& slot = any_of(cells_);
    const auto& queue = any_of(queues_);
    if (!slot || !queue || queue->get_device() != slot->owner.get_device()) return;
    const unsigned salt = random_();
    const auto one = [data = slot->data, salt](sycl::id<1> index) { data[index] = mix(data[index], index, salt); };
    if (!attempt([&] { slot->last = queue->parallel_for(length, {slot->last, any_of(events_)}, one); })) return;
    for (std::size_t index = 0; index < length; ++index) slot->model[index] = mix(slot->model[index], index, salt);
  }

  template <unsigned Kernel>
  void mix_cell_again(Cell& cell) {
    const unsigned salt = random_();
    const auto one = [data = cell.data, salt](sycl::id<1> index) { data[index] = mix(data[index], Kernel, salt); };
    if (!attempt([&] { cell.last = cell.owner.parallel_for(length, cell.last, one); })) return;
    for (unsigned& value : cell.model) value = mix(value, Kernel, salt);
  }

  // Often enough to be sent in chains. It keeps a few of the events.
  void repeat_kernels() {
    std::optional<Cell>& slot = any_of(cells_);
    if (!slot) return;
    const unsigned period = 1 + random_() % 3;
    for (unsigned launch = 0, count = 40 + random_() % 40; launch < count; ++launch) {
      (this->*(launch % period == 0 ? &Program::mix_cell_again<0> : &Program::mix_cell_again<1>))(*slot);
      if (launch == 20) std::this_thread::sleep_for(std::chrono::microseconds(200));  // The timer starts meanwhile.
      if (random_() % 50 == 0) any_of(events_) = slot->last;
    }
  }

  void wait_somehow() {
    const auto& queue = any_of(queues_);
    attempt([&] { queue&& random_() % 2 == 0 ? queue -> wait_and_throw() : any_of(events_).wait_and_throw(); });
  }

  const std::vector<sycl::device>& devices_;
  std::minstd_rand random_;
  ProgramOutcome outcome_;
  std::atomic<int> errors_ = 0;
  std::vector<std::pair<std::shared_ptr<Values>, Values>> final_values_;
  std::vector<std::future<void>> droppers_;
  std::array<std::optional<sycl::queue>, slots> queues_;
  std::array<std::optional<Buffer>, slots> buffers_;
  std::array<std::optional<Cell>, slots> cells_;
  std::array<sycl::event, slots> events_;
};

}  // namespace

ProgramOutcome run_random_program(const std::vector<sycl::device>& devices, std::uint32_t seed, int steps) {
  return Program(devices, seed).run(steps);
}

bool is_in_runtime_call() { return is_calling; }

}  // namespace sheaf::testing
