// Where a library's call puts its commands: a SYCL queue or a HIP stream.
//
// A call checks all its arguments first, and then submits commands, each of which comes after the one before. So it is
// ordered, recorded, traced and safe from frees as any kernel is. What it finds wrong it throws as an `Error`.
#pragma once

#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <sheaf/detail/libraries/commands.hpp>
#include <sycl/queue.hpp>

#include "libraries/common/elements.hpp"
#include "libraries/common/error.hpp"

namespace sheaf::detail::libraries {

class SHEAF_API Destination {
 public:
  const sycl::device& device() const { return device_; }
  bool is_cpu() const { return backend_ == sycl::backend::ext_sheaf_cpu; }
  bool is_nvidia() const { return backend_ == sycl::backend::ext_oneapi_cuda; }
  Index compute_units() const;

  template <class CommandGroup>
  void submit(CommandGroup commands) {
    runs_parts_here_ = false;
    submit_erased(&commands, [](void* erased, sycl::handler& group) { (*static_cast<CommandGroup*>(erased))(group); });
  }

  // On the CPU: runs `part(index)` for each index below `parts`, on the device's threads.
  template <class Part>
  void submit_parts(const char* name, Index parts, Part part) {
    if (runs_parts_here_) {
      for (Index index = 0; index < parts; ++index) std::as_const(part)(index);
      return;
    }
    const auto run = [](void* closure, std::uint64_t index) {
      (*static_cast<const Part*>(closure))(static_cast<Index>(index));
    };
    submit_native({.name = name, .part = run, .parts = static_cast<std::uint64_t>(parts)}, part);
  }

  // On a device with streams: runs `call(stream)` where that has the commands before it. See `native_work`.
  template <class Call>
  void submit_on_stream(const char* name, bool is_brief, Call call) {
    const auto run = [](void* closure, void* stream) { (*static_cast<const Call*>(closure))(stream); };
    submit_native({.name = name, .on_stream = run, .parts = 1, .is_brief = is_brief}, call);
  }

 protected:
  using Build = void (*)(void* commands, sycl::handler& group);

  explicit Destination(const sycl::device& device) : device_(device), backend_(device.get_backend()) {}
  ~Destination() = default;

  virtual void submit_erased(void* commands, Build build) = 0;

  // For an owner who knows that nothing is pending, and that the work is less than handing it over would be: until
  // something else is submitted, the caller runs parts itself.
  void run_parts_here() { runs_parts_here_ = true; }

 private:
  template <class Closure>
  void submit_native(native_work work, Closure& closure) {
    work.size = sizeof closure;
    work.alignment = alignof(Closure);
    work.move = [](void* room, void* from) noexcept { new (room) Closure(std::move(*static_cast<Closure*>(from))); };
    if constexpr (!std::is_trivially_destructible_v<Closure>) {
      work.destroy = [](void* stored) { static_cast<Closure*>(stored)->~Closure(); };
    }
    submit([&](sycl::handler& group) { set_native_work(group, work, &closure); });
  }

  sycl::device device_;
  sycl::backend backend_;
  bool runs_parts_here_ = false;
};

class SHEAF_API QueueDestination : public Destination {
 public:
  // It refers to the queue and the lists.
  explicit QueueDestination(const sycl::queue& queue, sycl::detail::event_list after = {},
                            sycl::detail::event_list also_after = {})
      : Destination(queue.get_device()), queue_(queue), after_(after), also_after_(also_after) {}
  virtual ~QueueDestination() = default;

  const sycl::queue& queue() const { return queue_; }
  // The end of the commands. If there were none, it submits an empty one.
  sycl::event finish();

 protected:
  // Adds what each command needs beside its dependencies.
  virtual void prepare(sycl::handler& /*group*/) {}

 private:
  void submit_erased(void* commands, Build build) final;

  const sycl::queue& queue_;
  sycl::detail::event_list after_, also_after_;
  std::optional<sycl::event> last_;
};

}  // namespace sheaf::detail::libraries
