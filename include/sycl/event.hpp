// sycl::event: a submitted command. It keeps neither the command nor its queue alive.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info.hpp>

namespace sycl {

class SHEAF_API event : public detail::shared_identity<event> {
 public:
  // Complete from the start.
  event() = default;

  backend get_backend() const noexcept;
  // An event does not keep what it depended on, so this is empty.
  std::vector<event> get_wait_list() const { return {}; }

  void wait() const;
  void wait_and_throw() const;
  static void wait(const std::vector<event>& events);
  static void wait_and_throw(const std::vector<event>& events);

  template <class Param>
  SHEAF_API typename Param::return_type get_info() const;
  template <class Param>
  SHEAF_API typename Param::return_type get_profiling_info() const;

 private:
  friend struct detail::internals;
  event(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}

  detail::handle impl_;
};

namespace detail {

// A parameter that takes no event, one, or a list of them. It refers to its argument.
class event_list {
 public:
  event_list() = default;
  event_list(const event& only) : first_(&only), count_(1) {}
  event_list(const std::vector<event>& events) : first_(events.data()), count_(events.size()) {}
  event_list(const std::initializer_list<event>& events) : first_(events.begin()), count_(events.size()) {}

  const event* begin() const { return first_; }
  const event* end() const { return first_ + count_; }

 private:
  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace detail
}  // namespace sycl

template <>
struct std::hash<sycl::event> : sycl::detail::identity_hash<sycl::event> {};
