// What the runtime offers the math libraries, which are in a shared library of their own.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/export.hpp>

namespace sycl {
class handler;
}

namespace sheaf::detail {

class Submission;

// A library's call, as a command. It has either `on_stream` or `part`, which may throw.
struct native_work {
  const char* name;
  // Puts the work on a driver's stream, which may be capturing, in the driver's context.
  void (*on_stream)(void* closure, void* stream) = nullptr;
  // For the CPU device, whose threads share the parts out. A part should take some microseconds at least.
  void (*part)(void* closure, std::uint64_t index) = nullptr;
  std::uint64_t parts;

  std::size_t size = 0;
  std::size_t alignment = 1;
  void (*move)(void* room, void* closure) noexcept = nullptr;
  void (*destroy)(void* closure) = nullptr;  // May stay null.

  bool is_brief = false;  // `on_stream` starts one piece of work or fails, and waits for nothing.
};

// Makes that the group's command, and moves the closure into it.
SHEAF_API void set_native_work(sycl::handler& group, const native_work& work, void* closure);

// Runs the command that `build` makes in a `hipStream_t`, or captures it. Returns a `hipError_t`.
SHEAF_API int submit_to_hip_stream(void* stream, void (*build)(void* context, Submission&), void* context) noexcept;

}  // namespace sheaf::detail
