#include "backends/opencl/issue.hpp"

#include <cstring>

#include "backends/common/fill.hpp"
#include "backends/common/grid.hpp"
#include "backends/opencl/module.hpp"

namespace sheaf::detail::opencl {
namespace {

class Issue {
 public:
  Issue(const Accelerator& device, const backend::Operation& operation, cl_command_queue queue,
        std::span<const cl_event> after)
      : device_(device),
        operation_(operation),
        queue_(queue),
        count_(after.size()),
        after_(after.empty() ? nullptr : after.data()) {}

  cl_event run() {
    check(start(), "start a command");
    return event_;
  }

 private:
  cl_int start() {
    using Kind = backend::Operation::Kind;
    const Kind kind = operation_.kind;
    if (kind == Kind::launch) return launch();
    if (kind == Kind::copy_pieces) return copy_pieces();
    if (kind == Kind::copy && operation_.bytes != 0)
      return copy(operation_.destination, operation_.source, operation_.bytes, &event_);
    return kind == Kind::fill && operation_.bytes != 0 ? fill() : mark();
  }

  cl_int mark() { return driver.marker(queue_, count_, after_, &event_); }

  // What has started must not outlive an operation that has failed.
  cl_int finish_if_failed(cl_int result) {
    if (result != CL_SUCCESS) driver.finish(queue_);
    return result;
  }

  cl_int launch() {
    const auto& function = static_cast<const Function&>(*operation_.function);
    cl_int result = CL_SUCCESS;
    backend::for_each_grid(operation_, device_.info, [&](const launch_shape& shape) {
      result = launch_grid(function, shape);
      return result == CL_SUCCESS;
    });
    return result;
  }

  cl_int launch_grid(const Function& function, const launch_shape& shape) {
    NativeKernel& native = function.native;
    const backend::SpirvGrid grid(shape, function.traits);
    const std::lock_guard lock(native.mutex);
    cl_kernel kernel = native.handle(grid.folding);
    std::vector<std::uint64_t>& closure = native.padded_closure;
    std::memcpy(closure.data(), operation_.closure, function.record.closure_size);
    cl_int result = driver.kernel_set_argument(kernel, spirv::closure_parameter, closure.size() * 8, closure.data());
    if (result == CL_SUCCESS)
      result = driver.kernel_set_argument(kernel, spirv::local_parameter, grid.local_bytes, nullptr);
    if (result != CL_SUCCESS) return result;
    return driver.launch(queue_, kernel, grid.axes, nullptr, grid.global.data(), grid.local.data(), count_, after_,
                         &event_);
  }

  cl_int copy(void* destination, const void* source, std::size_t bytes, cl_event* event) {
    return device_.memory.copy(queue_, /*blocking=*/0, destination, source, bytes, count_, after_, event);
  }

  // Unified memory has no copy of rows.
  cl_int copy_pieces() {
    cl_int result = CL_SUCCESS;
    for (const backend::CopyPiece& piece : operation_.pieces) {
      for (std::size_t row = 0; row < piece.rows && piece.bytes != 0 && result == CL_SUCCESS; ++row) {
        result = copy(piece.destination + row * piece.destination_pitch, piece.source + row * piece.source_pitch,
                      piece.bytes, nullptr);
      }
    }
    return finish_if_failed(result == CL_SUCCESS ? mark() : result);
  }

  cl_int fill() {
    constexpr std::size_t widest_pattern = 128;
    auto* destination = static_cast<char*>(operation_.destination);
    const std::size_t bytes = operation_.bytes;
    if (const std::size_t period = backend::period_of(operation_, widest_pattern)) {
      return device_.memory.fill(queue_, destination, operation_.closure, period, bytes, count_, after_, &event_);
    }
    cl_int result = copy(destination, operation_.closure, operation_.closure_size, nullptr);
    const auto copy_part = [&](char* to, const char* from, std::size_t size) {
      if (result == CL_SUCCESS) result = copy(to, from, size, nullptr);
      return result == CL_SUCCESS;
    };
    backend::repeat_by_doubling(destination, operation_.closure_size, bytes, SIZE_MAX, copy_part);
    if (result == CL_SUCCESS) result = mark();
    return finish_if_failed(result);
  }

  const Accelerator& device_;
  const backend::Operation& operation_;
  cl_command_queue queue_;
  unsigned count_;
  const cl_event* after_;
  cl_event event_ = nullptr;
};

}  // namespace

cl_event issue(const Accelerator& device, const backend::Operation& operation, cl_command_queue queue,
               std::span<const cl_event> after) {
  return Issue(device, operation, queue, after).run();
}

}  // namespace sheaf::detail::opencl
