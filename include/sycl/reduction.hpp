// sycl::reduction: describes a variable, or a span of them, that a kernel reduces into.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/reduction_forms.hpp>
#include <sycl/exception.hpp>
#include <sycl/functional.hpp>
#include <sycl/property.hpp>
#include <sycl/reducer.hpp>
#include <sycl/span.hpp>

namespace sycl {

class handler;

namespace detail {

// `Target` is a pointer or an accessor. `Extent` is 1 for a scalar.
template <class Target, class T, class Op, int Dimensions, std::size_t Extent, bool HasIdentity>
struct reduction_variable {
  using reducer_type = reducer<T, Op, Dimensions, HasIdentity>;
  static constexpr std::size_t extent = Extent;
  // The compiler may not reorder these operations, so a loop vectorises only if each work-item has its own result.
  static constexpr bool needs_lanes = HasIdentity && Dimensions == 0 && !std::is_integral_v<T> && sizeof(T) <= 16;

  struct totals {
    partial<T, HasIdentity> at[Extent == 0 ? 1 : Extent];
  };

  void clear(totals& own) const {
    for (auto& element : own.at) element = combine.start;
  }
  void merge(totals& into, const totals& from) const {
    for (std::size_t i = 0; i != Extent; ++i) into.at[i] = combine(into.at[i], from.at[i]);
  }
  reducer_type reducer_for(totals& own) const { return builder::make<reducer_type>(combine, own.at); }

  void publish(const totals& all) const {
    T* const results = first_result();
    for (std::size_t i = 0; i != Extent; ++i) {
      if (!all.at[i].present) continue;
      results[i] = overwrites ? all.at[i].value : static_cast<T>(combine.op(results[i], all.at[i].value));
    }
  }

  T* first_result() const {
    if constexpr (std::is_pointer_v<Target>) {
      return target;
    } else {
      return &*target.begin();
    }
  }

  Target target;
  combiner<T, Op, HasIdentity> combine;
  bool overwrites;
};

// `identity` is a `T`, or `no_identity` if the user gave none.
template <class T, int Dimensions, std::size_t Extent, class Target, class Identity, class Op>
auto make_reduction(Target target, [[maybe_unused]] const Identity& identity, Op op, const property_list& properties) {
  static_assert(Extent != dynamic_extent, "a reduction needs a span of a static extent");
  constexpr bool given = !std::is_same_v<Identity, no_identity>, known = has_known_identity_v<Op, T>;
  partial<T, given || known> start{};
  if constexpr (given) {
    start.value = identity;
  } else if constexpr (known) {
    start.value = known_identity_v<Op, T>;
  }
  const bool overwrites = properties.has_property<property::reduction::initialize_to_identity>();
  return reduction_variable<Target, T, Op, Dimensions, Extent, given || known>{target, {op, start}, overwrites};
}

template <class Buffer, class Identity, class Op>
auto make_buffer_reduction(Buffer& variable, handler& commands, const Identity& identity, Op op,
                           const property_list& properties) {
  if (variable.size() != 1) fail(errc::invalid, "the buffer of a reduction must have exactly one element");
  return make_reduction<typename Buffer::value_type, 0, 1>(
      variable.template get_access<access_mode::read_write>(commands), identity, op, properties);
}

// Tells the form with an identity from the one whose last argument is a property.
template <class Op>
using if_operation = std::enable_if_t<!is_property_v<Op> && !std::is_same_v<Op, property_list>, int>;

}  // namespace detail

template <class T, class Op>
auto reduction(T* variable, Op op, const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, detail::no_identity(), op, properties);
}

template <class T, class Op, detail::if_operation<Op> = 0>
auto reduction(T* variable, const std::common_type_t<T>& identity, Op op, const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, identity, op, properties);
}

template <class T, std::size_t Extent, class Op>
auto reduction(span<T, Extent> variables, Op op, const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), detail::no_identity(), op, properties);
}

template <class T, std::size_t Extent, class Op, detail::if_operation<Op> = 0>
auto reduction(span<T, Extent> variables, const std::common_type_t<T>& identity, Op op,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), identity, op, properties);
}

template <class Buffer, class Op>
auto reduction(Buffer variable, handler& commands, Op op, const property_list& properties = {}) {
  return detail::make_buffer_reduction(variable, commands, detail::no_identity(), op, properties);
}

template <class Buffer, class Op, detail::if_operation<Op> = 0>
auto reduction(Buffer variable, handler& commands, const typename Buffer::value_type& identity, Op op,
               const property_list& properties = {}) {
  return detail::make_buffer_reduction(variable, commands, identity, op, properties);
}

}  // namespace sycl
