#include "backends/common/spirv/issue.hpp"

#include "backends/common/fill.hpp"
#include "backends/common/grid.hpp"
#include "backends/common/spirv/module.hpp"

namespace sheaf::detail::spirv {
namespace {

class Issue {
 public:
  Issue(const Driver& driver, const backend::Operation& operation, Stream& stream, void* closure_room)
      : driver_(driver), operation_(operation), stream_(stream), closure_room_(closure_room) {}

  EventPointer run() {
    stream_.begin(operation_.timing != nullptr);
    try {
      start();
      if (!done_) stream_.mark(&done_);
    } catch (...) {
      if (has_several_commands_) stream_.finish();
      throw;
    }
    return std::move(done_);
  }

 private:
  void start() {
    using Kind = backend::Operation::Kind;
    switch (operation_.kind) {
      case Kind::launch: return launch();
      case Kind::copy: return copy();
      case Kind::copy_pieces: return copy_pieces();
      case Kind::fill: return fill();
      case Kind::native: return call_native();
      case Kind::marker:
      case Kind::prefetch: return;
    }
  }

  void launch() {
    const auto& function = static_cast<const Function&>(*operation_.function);
    const void* closure = operation_.closure;
    if (closure_room_ != nullptr) {
      has_several_commands_ = true;
      stream_.copy(closure_room_, closure, function.record.closure_size, nullptr);
      closure = &closure_room_;
    }
    const auto launch_grid = [&](const launch_shape& shape) {
      function.builds.launch(stream_, Grid(shape, function.traits), closure, &done_);
      return true;
    };
    const bool ignores_groups =
        (function.record.flags & kernel_record::one_item) != 0 && (function.traits & uses_sub_groups) == 0;
    if (ignores_groups && !driver_.info.is_gpu) {
      launch_grid(choose_long_groups(operation_.shape, driver_.info.compute_units, function.native_group_size));
    } else {
      backend::for_each_grid(operation_, driver_.info, launch_grid);
    }
  }

  void copy() {
    if (operation_.bytes != 0) stream_.copy(operation_.destination, operation_.source, operation_.bytes, &done_);
  }

  void copy_pieces() {
    has_several_commands_ = true;
    for (const backend::CopyPiece& piece : operation_.pieces) {
      if (piece.bytes == 0 || (piece.rows > 1 && stream_.copy_rows(piece))) continue;
      for (std::size_t row = 0; row < piece.rows; ++row) {
        stream_.copy(piece.destination + row * piece.destination_pitch, piece.source + row * piece.source_pitch,
                     piece.bytes, nullptr);
      }
    }
  }

  void fill() {
    if (operation_.bytes == 0) return;
    auto* destination = static_cast<char*>(operation_.destination);
    if (const std::size_t period = backend::period_of(operation_, driver_.widest_pattern)) {
      const std::span pattern(static_cast<const std::byte*>(operation_.closure), period);
      return stream_.fill(destination, pattern, operation_.bytes, &done_);
    }
    has_several_commands_ = true;
    const auto copy_part = [&](char* to, const char* from, std::size_t size) {
      stream_.copy(to, from, size, nullptr);
      return true;
    };
    copy_part(destination, static_cast<const char*>(operation_.closure), operation_.closure_size);
    backend::repeat_by_doubling(destination, operation_.closure_size, operation_.bytes, SIZE_MAX, copy_part);
  }

  void call_native() {
    has_several_commands_ = true;
    operation_.native_call(operation_.closure, stream_.handle());
  }

  const Driver& driver_;
  const backend::Operation& operation_;
  Stream& stream_;
  void* closure_room_;
  EventPointer done_;
  bool has_several_commands_ = false;
};

}  // namespace

EventPointer issue(const Driver& driver, const backend::Operation& operation, Stream& stream, void* closure_room) {
  return Issue(driver, operation, stream, closure_room).run();
}

}  // namespace sheaf::detail::spirv
