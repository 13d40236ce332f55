// sycl::queue: submits commands to a device. Dropping its last copy neither waits for them nor cancels them.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <sycl/context.hpp>
#include <sycl/event.hpp>
#include <sycl/handler.hpp>

namespace sycl {

namespace detail {

// Keeps the overloads without dependencies from taking an event for a reduction or a kernel.
template <class First>
using unless_events = std::enable_if_t<!std::is_convertible_v<First, event_list>, int>;

// Libraries count on a queue being as large as a `shared_ptr`. Programs that were built with earlier headers give the
// runtime only the first word to make one in, so the second is never read or written.
struct alignas(void*) untouched_word {
  untouched_word() noexcept {}
  untouched_word(const untouched_word& /*other*/) noexcept {}
  untouched_word& operator=(const untouched_word& /*other*/) noexcept { return *this; }
};

}  // namespace detail

class SHEAF_API queue : public detail::shared_identity<queue> {
  template <class T, class Properties>
  using global = ext::oneapi::experimental::device_global<T, Properties>;
  using events = detail::event_list;

 public:
  static constexpr detail::property_family property_family = detail::property_family::queue;

  explicit queue(const property_list& properties = {}) : queue(device(), properties) {}
  explicit queue(const async_handler& handler, const property_list& properties = {})
      : queue(device(), handler, properties) {}

  explicit queue(const device& target, const property_list& properties = {})
      : queue(target, async_handler(), properties) {}
  explicit queue(const device& target, const async_handler& handler, const property_list& properties = {});

  explicit queue(const context& owner, const device& target, const property_list& properties = {})
      : queue(owner, target, async_handler(), properties) {}
  explicit queue(const context& owner, const device& target, const async_handler& handler,
                 const property_list& properties = {});

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const property_list& properties = {})
      : queue(device(selector), properties) {}
  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const async_handler& handler, const property_list& properties = {})
      : queue(device(selector), handler, properties) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector, const property_list& properties = {})
      : queue(owner, selector, async_handler(), properties) {}
  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector, const async_handler& handler,
                 const property_list& properties = {})
      : queue(owner, select_in(owner, [&](const device& candidate) -> int { return selector(candidate); }), handler,
              properties) {}

  backend get_backend() const noexcept;
  context get_context() const;
  device get_device() const;
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }

  // Whether all that has been submitted is complete.
  bool khr_empty() const;
  bool ext_oneapi_empty() const { return khr_empty(); }

  template <class Param>
  SHEAF_API typename Param::return_type get_info() const;

  template <class Property>
  bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <class Property>
  Property get_property() const {
    return properties().get_property<Property>();
  }

  void wait() const;
  void wait_and_throw() const;
  void throw_asynchronous() const;

  template <class CommandGroup>
  event submit(CommandGroup&& commands) const {
    auto call = [&](handler& group) { commands(group); };
    return submit_erased(&call, [](void* erased, handler& group) { (*static_cast<decltype(call)*>(erased))(group); });
  }

  // A command that cannot be submitted here goes to the secondary queue.
  template <class CommandGroup>
  event submit(CommandGroup&& commands, const queue& secondary) const {
    try {
      return submit(commands);
    } catch (const exception&) {
      return secondary.submit(commands);
    }
  }

  // Each of the rest submits one of `handler`'s commands, after no event, one or a list of them.
#define SHEAF_SUBMIT(after, ...) return submit_after(after, [&](handler& group) { group.__VA_ARGS__; })

  template <class Name = detail::unnamed_kernel, class Kernel>
  SHEAF_LOCAL event single_task(const Kernel& kernel) const {
    return submit([&](handler& group) { group.single_task<Name>(kernel); });
  }
  template <class Name = detail::unnamed_kernel, class Kernel>
  SHEAF_LOCAL event single_task(events after, const Kernel& kernel) const {
    SHEAF_SUBMIT(after, template single_task<Name>(kernel));
  }
  template <class Name = detail::unnamed_kernel, class... Values, class Kernel>
  SHEAF_LOCAL event single_task(ext::oneapi::experimental::properties<Values...> list, const Kernel& kernel) const {
    return single_task<Name>(events(), list, kernel);
  }
  template <class Name = detail::unnamed_kernel, class... Values, class Kernel>
  SHEAF_LOCAL event single_task(events after, ext::oneapi::experimental::properties<Values...> list,
                                const Kernel& kernel) const {
    SHEAF_SUBMIT(after, template single_task<Name>(list, kernel));
  }

#define SHEAF_PARALLEL_FOR(Space, ...)                                                       \
  template <class Name = detail::unnamed_kernel, __VA_ARGS__ class First, class... Rest,     \
            detail::unless_events<First> = 0>                                                \
  SHEAF_LOCAL event parallel_for(Space space, First&& first, Rest&&... rest) const {         \
    return submit([&](handler& group) { group.parallel_for<Name>(space, first, rest...); }); \
  }                                                                                          \
  template <class Name = detail::unnamed_kernel, __VA_ARGS__ class... Rest>                  \
  SHEAF_LOCAL event parallel_for(Space space, events after, Rest&&... rest) const {          \
    SHEAF_SUBMIT(after, template parallel_for<Name>(space, rest...));                        \
  }
  SHEAF_PARALLEL_FOR(range<1>, )
  SHEAF_PARALLEL_FOR(range<2>, )
  SHEAF_PARALLEL_FOR(range<3>, )
  SHEAF_PARALLEL_FOR(nd_range<Dimensions>, int Dimensions, )
#undef SHEAF_PARALLEL_FOR

  event ext_oneapi_graph(const detail::executable_graph& graph, events after = {}) const;
  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  ext::oneapi::experimental::command_graph<> ext_oneapi_get_graph() const;

  event ext_oneapi_submit_barrier() const;
  event ext_oneapi_submit_barrier(events after) const;

  event memcpy(void* destination, const void* source, std::size_t bytes, events after = {}) const;
  event memset(void* destination, int value, std::size_t bytes, events after = {}) const;
  event prefetch(const void* address, std::size_t bytes, events after = {}) const;
  event mem_advise(const void* address, std::size_t bytes, int advice, events after = {}) const;

  template <class T>
  event copy(const T* source, T* destination, std::size_t count, events after = {}) const {
    return memcpy(destination, source, count * sizeof(T), after);
  }
  template <class T>
  event fill(void* destination, const T& pattern, std::size_t count, events after = {}) const {
    SHEAF_SUBMIT(after, fill(destination, pattern, count));
  }

  template <class = unsigned char>
  event ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                            std::size_t source_pitch, std::size_t width, std::size_t height, events after = {}) const {
    SHEAF_SUBMIT(after, ext_oneapi_memcpy2d(destination, destination_pitch, source, source_pitch, width, height));
  }
  template <class T>
  event ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination, std::size_t destination_pitch,
                          std::size_t width, std::size_t height, events after = {}) const {
    SHEAF_SUBMIT(after, ext_oneapi_copy2d(source, source_pitch, destination, destination_pitch, width, height));
  }
  template <class Byte = unsigned char>
  SHEAF_LOCAL event ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                                        std::size_t height, events after = {}) const {
    return ext_oneapi_fill2d(destination, pitch, static_cast<Byte>(value), width, height, after);
  }
  template <class T>
  SHEAF_LOCAL event ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& pattern, std::size_t width,
                                      std::size_t height, events after = {}) const {
    SHEAF_SUBMIT(after, ext_oneapi_fill2d(destination, pitch, pattern, width, height));
  }

  // With placeholder accessors.

  template <class Source, class Destination,
            std::enable_if_t<detail::is_accessor<Source> || detail::is_accessor<Destination>, int> = 0>
  event copy(Source source, Destination destination) const {
    SHEAF_SUBMIT({}, copy(source, destination));
  }
  template <class Accessor, detail::if_accessor<Accessor> = 0>
  event update_host(const Accessor& updated) const {
    SHEAF_SUBMIT({}, update_host(updated));
  }
  template <class Accessor, detail::if_accessor<Accessor> = 0>
  SHEAF_LOCAL event fill(const Accessor& destination, const typename Accessor::value_type& value) const {
    SHEAF_SUBMIT({}, fill(destination, value));
  }

  // With device globals.

  template <class T, class Properties>
  event memcpy(global<T, Properties>& destination, const void* source, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, events after = {}) const {
    SHEAF_SUBMIT(after, memcpy(destination, source, bytes, offset));
  }
  template <class T, class Properties>
  event memcpy(void* destination, const global<T, Properties>& source, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, events after = {}) const {
    SHEAF_SUBMIT(after, memcpy(destination, source, bytes, offset));
  }
  template <class T, class Properties, class Element = std::remove_all_extents_t<T>>
  event copy(const std::remove_all_extents_t<T>* source, global<T, Properties>& destination,
             std::size_t count = sizeof(T) / sizeof(Element), std::size_t start = 0, events after = {}) const {
    SHEAF_SUBMIT(after, copy(source, destination, count, start));
  }
  template <class T, class Properties, class Element = std::remove_all_extents_t<T>>
  event copy(const global<T, Properties>& source, std::remove_all_extents_t<T>* destination,
             std::size_t count = sizeof(T) / sizeof(Element), std::size_t start = 0, events after = {}) const {
    SHEAF_SUBMIT(after, copy(source, destination, count, start));
  }
#undef SHEAF_SUBMIT

 private:
  friend struct detail::internals;
  queue(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}

  template <class CommandGroup>
  event submit_after(events after, const CommandGroup& commands) const {
    return submit([&](handler& group) {
      group.depends_on(after);
      commands(group);
    });
  }

  static device select_in(const context& owner, const std::function<int(const device&)>& selector);
  property_list properties() const noexcept;
  event submit_erased(void* commands, void (*call)(void*, handler&)) const;

  detail::handle impl_;
  detail::untouched_word padding_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::identity_hash<sycl::queue> {};
