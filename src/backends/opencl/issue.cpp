#include "backends/opencl/issue.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <sheaf/detail/builtins.hpp>

#include "backends/common/grid.hpp"
#include "backends/opencl/module.hpp"

namespace sheaf::detail::opencl {
namespace {

class Issue {
 public:
  Issue(const Accelerator& device, const backend::Operation& operation, QueueHandle queue,
        std::span<const EventHandle> after)
      : device_(device),
        operation_(operation),
        queue_(queue),
        count_(after.size()),
        after_(after.empty() ? nullptr : after.data()) {}

  EventHandle run() {
    check(start(), "start a command");
    return event_;
  }

 private:
  Result start() {
    using Kind = backend::Operation::Kind;
    const Kind kind = operation_.kind;
    if (kind == Kind::launch) return launch();
    if (kind == Kind::copy_pieces) return copy_pieces();
    if (kind == Kind::copy && operation_.bytes != 0)
      return copy(operation_.destination, operation_.source, operation_.bytes, &event_);
    return kind == Kind::fill && operation_.bytes != 0 ? fill() : mark();
  }

  Result mark() { return driver.marker(queue_, count_, after_, &event_); }

  // What has started must not outlive an operation that has failed.
  Result finish_if_failed(Result result) {
    if (result != success) driver.finish(queue_);
    return result;
  }

  Result launch() {
    const auto& function = static_cast<const Function&>(*operation_.function);
    Result result = success;
    backend::for_each_grid(operation_, device_.info, function.native.traits(), [&](const launch_shape& shape) {
      result = launch_grid(function, shape);
      return result == success;
    });
    return result;
  }

  Result launch_grid(const Function& function, const launch_shape& shape) {
    NativeKernel& native = function.native;
    std::size_t local[3] = {shape.local[0], shape.local[1], shape.local[2]};
    RowFolding folding;
    if (native.uses_sub_groups() && local[0] % sub_group_size != 0 && local[1] * local[2] != 1) {
      folding = {shape.local[0], shape.local[1]};
      local[0] *= std::exchange(local[1], 1) * std::exchange(local[2], 1);
    }
    const std::size_t global[3] = {shape.groups[0] * local[0], shape.groups[1] * local[1], shape.groups[2] * local[2]};
    const unsigned axes = global[2] != 1 ? 3 : global[1] != 1 ? 2 : 1;

    const std::lock_guard lock(native.mutex);
    KernelHandle kernel = native.handle(folding);
    std::vector<std::uint64_t>& closure = native.padded_closure;
    std::memcpy(closure.data(), operation_.closure, function.record.closure_size);
    Result result = driver.kernel_set_argument(kernel, spirv::closure_parameter, closure.size() * 8, closure.data());
    // The driver takes no size of zero.
    if (result == success)
      result = driver.kernel_set_argument(kernel, spirv::local_parameter, std::max<std::size_t>(shape.local_bytes, 1),
                                          nullptr);
    return result != success ? result
                             : driver.launch(queue_, kernel, axes, nullptr, global, local, count_, after_, &event_);
  }

  Result copy(void* destination, const void* source, std::size_t bytes, EventHandle* event) {
    return device_.memory.copy(queue_, /*blocking=*/0, destination, source, bytes, count_, after_, event);
  }

  // Unified memory has no copy of rows.
  Result copy_pieces() {
    Result result = success;
    for (const backend::CopyPiece& piece : operation_.pieces) {
      for (std::size_t row = 0; row < piece.rows && piece.bytes != 0 && result == success; ++row) {
        result = copy(piece.destination + row * piece.destination_pitch, piece.source + row * piece.source_pitch,
                      piece.bytes, nullptr);
      }
    }
    return finish_if_failed(result == success ? mark() : result);
  }

  Result fill() {
    constexpr std::size_t widest_pattern = 128;
    auto* destination = static_cast<char*>(operation_.destination);
    const auto* pattern = static_cast<const char*>(operation_.closure);
    const std::size_t size = operation_.closure_size;
    const std::size_t bytes = operation_.bytes;
    for (std::size_t period = widest_pattern; period != 0; period /= 2) {
      if (size % period == 0 && reinterpret_cast<std::uintptr_t>(destination) % period == 0 &&
          std::equal(pattern + period, pattern + size, pattern)) {
        return device_.memory.fill(queue_, destination, pattern, period, bytes, count_, after_, &event_);
      }
    }
    // The driver has no such fill, so one copy of the pattern is doubled.
    Result result = copy(destination, pattern, size, size < bytes ? nullptr : &event_);
    for (std::size_t filled = size; result == success && filled < bytes; filled *= 2) {
      result = copy(destination + filled, destination, std::min(filled, bytes - filled),
                    2 * filled < bytes ? nullptr : &event_);
    }
    return finish_if_failed(result);
  }

  const Accelerator& device_;
  const backend::Operation& operation_;
  QueueHandle queue_;
  unsigned count_;
  const EventHandle* after_;
  EventHandle event_ = nullptr;
};

}  // namespace

EventHandle issue(const Accelerator& device, const backend::Operation& operation, QueueHandle queue,
                  std::span<const EventHandle> after) {
  return Issue(device, operation, queue, after).run();
}

}  // namespace sheaf::detail::opencl
