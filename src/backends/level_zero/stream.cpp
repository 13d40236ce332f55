#include "backends/level_zero/stream.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "backends/level_zero/kernel.hpp"

namespace sheaf::detail::level_zero {
namespace {

using spirv::EventPointer;

ze_command_list_handle_t create_list(const Target& target) {
  auto description = tagged<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  description.ordinal = target.queue_group;
  description.flags = in_order_flag;
  description.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  ze_command_list_handle_t list = nullptr;
  check(driver.list_create(target.context, target.device, &description, &list), "create a command list");
  return list;
}

class Stream final : public spirv::Stream {
 public:
  Stream(const Target& target, DeviceClock& clock)
      : own_list_(create_list(target)), list_(own_list_.get()), events_(target, clock) {}

  ~Stream() override {
    list_ = own_list_.get();  // A user's may have gone by now.
    finish();
  }

  void begin(bool is_timed) override {
    timed_ = is_timed ? events_.take_timed() : nullptr;
    if (is_timed) append(nullptr, driver.write_time, &timed_->ticks().front());
  }

  void launch(spirv::Kernel& kernel, const spirv::Grid& grid, EventPointer* done) override {
    auto& native = static_cast<Kernel&>(kernel);
    native.set_group_size(grid.local);
    const auto count = [&](int axis) { return static_cast<std::uint32_t>(grid.groups[axis]); };
    const ze_group_count_t groups{count(0), count(1), count(2)};
    enqueue(done, driver.launch, native.handle(), &groups);
  }

  void copy(void* destination, const void* source, std::size_t bytes, EventPointer* done) override {
    enqueue(done, driver.copy, destination, source, bytes);
  }

  bool copy_rows(const backend::CopyPiece& piece) override {
    // The driver counts in 32 bits.
    if (std::max(piece.destination_pitch, piece.source_pitch) > UINT32_MAX / piece.rows) return false;
    const auto narrow = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
    const ze_copy_region_t region{0, 0, 0, narrow(piece.bytes), narrow(piece.rows), /*depth=*/0};
    enqueue(nullptr, driver.copy_region, piece.destination, &region, narrow(piece.destination_pitch), 0U, piece.source,
            &region, narrow(piece.source_pitch), 0U);
    return true;
  }

  void fill(void* destination, std::span<const std::byte> pattern, std::size_t bytes, EventPointer* done) override {
    enqueue(done, driver.fill, destination, pattern.data(), pattern.size(), bytes);
  }

  void mark(EventPointer* done) override {
    if (timed_) return end_timing(done);
    enqueue(done, driver.barrier);
  }

  void wait_for(spirv::Event& event) override {
    ze_event_handle_t awaited = static_cast<Event&>(event).handle();
    check(driver.wait_on_events(list_, 1, &awaited), "order two command lists");
  }

  void* handle() override { return list_; }

  void borrow(void* list) noexcept override {
    list_ = list != nullptr ? static_cast<ze_command_list_handle_t>(list) : own_list_.get();
  }

 private:
  template <class Command, class... Arguments>
  void append(ze_event_handle_t signalled, const Command& command, Arguments... arguments) {
    check(command(list_, arguments..., signalled, 0, nullptr), "start a command");
  }

  template <class Command, class... Arguments>
  void enqueue(EventPointer* done, const Command& command, Arguments... arguments) {
    if (done == nullptr) return append(nullptr, command, arguments...);
    std::shared_ptr<Event> event = timed_ ? timed_ : events_.take();
    append(event->handle(), command, arguments...);
    if (timed_) return end_timing(done);
    *done = std::move(event);
  }

  void end_timing(EventPointer* done) {
    std::shared_ptr<Event> event = std::move(timed_);
    try {
      append(event->handle(), driver.write_time, &event->ticks().back());
    } catch (...) {
      event->wait();  // It still stands for the operation's own command, if that was its only one.
      throw;
    }
    *done = std::move(event);
  }

  // They are destroyed in the order that drivers ask for: events, their pools, the list.
  const Owned<ze_command_list_handle_t, &Driver::list_destroy> own_list_;
  std::atomic<ze_command_list_handle_t> list_;  // Sequentially consistent: it is nothing beside a driver's call.
  EventPool events_;
  std::shared_ptr<Event> timed_;  // Of the operation that has begun, if that is timed.
};

}  // namespace

std::unique_ptr<spirv::Stream> open_stream(const Target& target, DeviceClock& clock) {
  return std::make_unique<Stream>(target, clock);
}

}  // namespace sheaf::detail::level_zero
