// What every function of the C interface does at the boundary: handles to objects, and exceptions to statuses.
#pragma once

#include <sheaf/sheaf.h>

#include <string>

#include "core/memory/device.hpp"
#include "core/object/handles.hpp"
#include "core/schedule/event.hpp"
#include "core/schedule/queue.hpp"
#include "support/error.hpp"

namespace sheaf::detail::capi {

// An allocation, which is freed when its last handle goes.
class Memory final : public Object {
 public:
  static constexpr Rank rank = Rank::queue;

  Memory(Queue& queue, MemoryKind kind, std::size_t size);
  ~Memory() override;

  void describe(Description& description) const override { description.holds(context_.get()); }

  char* address() const { return address_; }
  std::size_t size() const { return size_; }
  // Throws unless the range lies in this memory, and the queue may use it.
  char* range(const Queue& queue, std::size_t offset, std::size_t size) const;

 private:
  Owned<Context, rank> context_;
  const Device& device_;
  const MemoryKind kind_;
  const std::size_t size_;
  char* address_ = nullptr;
};

template <class T>
using Held = Owned<T, Rank::graph>;

// The public type, what it stands for, and its number in the table of handles.
#define SHEAF_C_HANDLES(X)            \
  X(sheaf_device, Device*, 32)        \
  X(sheaf_context, Held<Context>, 33) \
  X(sheaf_queue, Held<Queue>, 34)     \
  X(sheaf_event, Held<Event>, 35)     \
  X(sheaf_memory, Held<Memory>, 36)

template <class Public>
struct Traits;
#define SHEAF_TRAITS(Public, Link, number)        \
  template <>                                     \
  struct Traits<Public> {                         \
    using Target = Link;                          \
    static constexpr const char* name = #Public;  \
    static constexpr handles::Type type = number; \
  };
SHEAF_C_HANDLES(SHEAF_TRAITS)
#undef SHEAF_TRAITS

// What one handle owns. Each give makes another, so a second release of one never takes a reference from the rest.
template <class Public>
class HandleEntry final : public Object, public blocks::Pooled {
 public:
  using Target = typename Traits<Public>::Target;
  static constexpr handles::Type handle_type = Traits<Public>::type;

  explicit HandleEntry(Target held) : Object(Kind::c_handle), target(std::move(held)) {}

  void describe(Description& description) const override {
    description.is_called(Traits<Public>::name);
    if constexpr (!std::is_pointer_v<Target>) description.holds(target.get());
  }

  const Target target;  // Null only for an event that was complete from the start.
  Handle<HandleEntry> handle{*this};
};

// A failure that has a status of its own.
class StatusError : public std::runtime_error {
 public:
  StatusError(sheaf_status code, const std::string& message) : std::runtime_error(message), status(code) {}
  const sheaf_status status;
};

[[noreturn]] void refuse_handle(const char* type, const void* handle);

template <class Public>
Ref<HandleEntry<Public>> entry_of(Public handle) {
  Ref<HandleEntry<Public>> entry = Handle<HandleEntry<Public>>::find(reinterpret_cast<std::uintptr_t>(handle));
  if (!entry) refuse_handle(Traits<Public>::name, handle);
  return entry;
}

template <class Public>
auto target_of(Public handle) {
  const Ref<HandleEntry<Public>> entry = entry_of(handle);
  entry->require_own();
  return entry->target;
}

template <class Public>
Public open_handle(typename Traits<Public>::Target target) {
  const std::uint64_t value = make<HandleEntry<Public>>(std::move(target)).detach()->handle.value();
  if (checker) checker->handle_made(Traits<Public>::name, value);
  return reinterpret_cast<Public>(value);
}

// Called in a handler: keeps the exception's message for the thread.
sheaf_status report_failure() noexcept;

template <class Action>
sheaf_status attempt(const Action& action) noexcept {
  try {
    action();
    return SHEAF_OK;
  } catch (...) {
    return report_failure();
  }
}

// Sets `*result` to what `produce` returns, or to zero if that fails.
template <class T, class Produce>
sheaf_status answer(T* result, const Produce& produce) noexcept {
  return attempt([&] {
    if (result == nullptr) throw Error(Fault::invalid, "the pointer for the result is null");
    *result = T{};
    *result = produce();
  });
}

// The same, for a new handle to what `produce` returns.
template <class Public, class Produce>
sheaf_status give(Public* result, const Produce& produce) noexcept {
  return answer(result, [&] { return open_handle<Public>(produce()); });
}

}  // namespace sheaf::detail::capi
