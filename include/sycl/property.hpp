// Properties and `property_list`. A list of properties without data is a bit mask, and allocates nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include <sycl/exception.hpp>

namespace sycl {

class queue;

namespace detail {

enum class property_id : std::uint32_t {
  in_order,
  enable_profiling,
  no_init,
  initialize_to_identity,
  use_host_ptr,
  use_mutex,
  context_bound,
  graph_no_cycle_check,
  graph_assume_buffer_outlives_graph,
  graph_updatable,
  graph_enable_profiling,
  graph_depends_on,
  graph_depends_on_all_leaves,
  priority_low,
  priority_normal,
  priority_high,
  discard_events,
  immediate_command_list,
  no_immediate_command_list,
  device_read_only,
};

// What a property applies to. Each class names its family as `property_family`.
enum class property_family { queue, accessor, buffer, reduction, graph, image, allocation };

struct property_base {};

template <property_id Id, property_family Family>
struct basic_property : property_base {
  static constexpr property_id id = Id;
  static constexpr property_family family = Family;
};

template <class Property, class Object, class = void>
inline constexpr bool applies_to = false;
template <class Property, class Object>
inline constexpr bool applies_to<Property, Object, std::enable_if_t<Property::family == Object::property_family>> =
    true;

}  // namespace detail

template <class Property>
struct is_property : std::is_base_of<detail::property_base, Property> {};
template <class Property>
inline constexpr bool is_property_v = is_property<Property>::value;

template <class Property, class Object>
struct is_property_of : std::bool_constant<detail::applies_to<Property, Object>> {};
template <class Property, class Object>
inline constexpr bool is_property_of_v = is_property_of<Property, Object>::value;

namespace property {
namespace queue {
struct in_order : detail::basic_property<detail::property_id::in_order, detail::property_family::queue> {};
struct enable_profiling
    : detail::basic_property<detail::property_id::enable_profiling, detail::property_family::queue> {};
}  // namespace queue

namespace reduction {
struct initialize_to_identity
    : detail::basic_property<detail::property_id::initialize_to_identity, detail::property_family::reduction> {};
}  // namespace reduction

struct no_init : detail::basic_property<detail::property_id::no_init, detail::property_family::accessor> {};
}  // namespace property

inline constexpr property::no_init no_init;

// Hints. Only the priorities change what a device does.
#define SHEAF_HINT(name, family) \
  struct name : sycl::detail::basic_property<sycl::detail::property_id::name, sycl::detail::property_family::family> {};
namespace ext::oneapi::property::queue {
SHEAF_HINT(priority_low, queue)
SHEAF_HINT(priority_normal, queue)
SHEAF_HINT(priority_high, queue)
SHEAF_HINT(discard_events, queue)
}  // namespace ext::oneapi::property::queue
namespace ext::intel::property::queue {
SHEAF_HINT(immediate_command_list, queue)
SHEAF_HINT(no_immediate_command_list, queue)
}  // namespace ext::intel::property::queue
namespace ext::oneapi::property::usm {
SHEAF_HINT(device_read_only, allocation)
}
#undef SHEAF_HINT

class property_list {
 public:
  property_list() = default;

  template <class... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... properties) {
    (add(properties), ...);
  }

  template <class Property>
  bool has_property() const noexcept {
    return (present_ & bit(Property::id)) != 0;
  }

  template <class Property>
  Property get_property() const {
    if (!has_property<Property>()) detail::fail(errc::invalid, "the object was not constructed with this property");
    if constexpr (std::is_empty_v<Property>) {
      return Property{};
    } else {
      const entry* found = entries_.get();
      while (found->id != Property::id) found = found->next.get();
      return *static_cast<const Property*>(found->value.get());
    }
  }

 private:
  friend class queue;

  struct entry {
    detail::property_id id;
    std::shared_ptr<const void> value;
    std::shared_ptr<const entry> next;
  };

  static constexpr std::uint32_t bit(detail::property_id id) { return 1U << static_cast<std::uint32_t>(id); }

  template <class Property>
  void add([[maybe_unused]] const Property& property) {
    if constexpr (!std::is_empty_v<Property>) {
      entries_ = std::make_shared<const entry>(entry{Property::id, std::make_shared<Property>(property), entries_});
    }
    present_ |= bit(Property::id);
  }

  std::uint32_t present_ = 0;
  std::shared_ptr<const entry> entries_;
};

namespace detail {

// For a class that no property applies to.
struct without_properties {
  template <class Property>
  bool has_property() const noexcept {
    return false;
  }
  template <class Property>
  Property get_property() const {
    return property_list().get_property<Property>();
  }
};

}  // namespace detail
}  // namespace sycl
