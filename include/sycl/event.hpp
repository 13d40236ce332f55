// sycl::event: a submitted command. It keeps neither the command nor its queue alive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <sheaf/detail/boundary.hpp>
#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info.hpp>

namespace sycl {

class SHEAF_API event {
 public:
  // Complete from the start, and equal only to its copies.
  event() noexcept : serial_(detail::new_identity()) {}

  backend get_backend() const noexcept;
  // The commands that this one named or that its accessors wait for, unless they are complete. The event has kept only
  // their places, so the results have no profiling information, and deliver the errors of this event's queue.
  SHEAF_FLAG_DEPENDENT std::vector<event> get_wait_list() const { return detail::to_vector(list_dependencies()); }

  void wait() const;
  void wait_and_throw() const;
  static void wait(const std::vector<event>& events) { wait_for_all(events); }
  static void wait_and_throw(const std::vector<event>& events) { wait_for_all_and_throw(events); }

  template <class Param>
  SHEAF_API typename Param::return_type get_info() const;
  template <class Param>
  SHEAF_API typename Param::return_type get_profiling_info() const;

  friend bool operator==(const event& one, const event& other) { return one.identity() == other.identity(); }
  friend bool operator!=(const event& one, const event& other) { return !(one == other); }

 private:
  friend struct detail::internals;
  friend struct std::hash<event>;
  event(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}

  detail::fixed_array<event> list_dependencies() const;
  static void wait_for_all(detail::array_view<event> events);
  static void wait_for_all_and_throw(detail::array_view<event> events);
  // Where its command is among all commands.
  std::pair<const void*, std::uint64_t> identity() const noexcept;

  detail::handle impl_;
  std::uint64_t serial_ = 0;  // For one without a command.
};

namespace detail {

// A parameter that takes no event, one, or a list of them. It refers to its argument.
class event_list {
 public:
  event_list() = default;
  event_list(const event& only) : first_(&only), count_(1) {}
  event_list(const std::vector<event>& events) : first_(events.data()), count_(events.size()) {}
  event_list(const std::initializer_list<event>& events) : event_list(events.begin(), events.size()) {}

  const event* begin() const { return first_; }
  const event* end() const { return first_ + count_; }

 private:
  event_list(const event* first, std::size_t count) : first_(first), count_(count) {}

  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace detail
}  // namespace sycl

template <>
struct std::hash<sycl::event> {
  std::size_t operator()(const sycl::event& event) const noexcept {
    const auto [timeline, place] = event.identity();
    return sycl::detail::hash_of(timeline) * 31 + place;
  }
};
