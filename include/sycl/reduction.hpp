// sycl::reduction: describes a variable, or a span of them, that a kernel reduces into.
#pragma once

#include <cstddef>
#include <cstdint>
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

// A span whose partial results take more than this is large: they are in a table, and not in each work-item.
inline constexpr std::size_t most_private_span_bytes = 8192;

// `Target` is a pointer or an accessor. `Extent` is 1 for a scalar.
template <class Target, class T, class Op, int Dimensions, std::size_t Extent, bool HasIdentity>
struct reduction_variable {
  using partial_type = partial<T, HasIdentity>;
  static constexpr bool is_large = Dimensions == 1 && Extent > most_private_span_bytes / sizeof(partial_type);
  using reducer_type = reducer<T, Op, Dimensions, HasIdentity, is_large>;
  // The compiler may not reorder these operations, so a loop vectorises only if each work-item has its own result.
  static constexpr bool needs_lanes = HasIdentity && Dimensions == 0 && !std::is_integral_v<T> && sizeof(T) <= 16;

  // Each element is in one of the two. An array cannot be empty, so the other has one that is not used.
  static constexpr std::size_t private_extent = is_large ? 0 : Extent;
  static constexpr std::size_t table_extent = is_large ? Extent : 0;
  struct totals {
    partial_type at[private_extent == 0 ? 1 : private_extent];
  };
  struct table {
    partial_type at[is_large ? Extent : 1];
    std::uint64_t locks[is_large ? sharing::lock_count : 1];
  };

  void clear(totals& own) const {
    for (auto& element : own.at) element = combine.start;
  }
  void merge(totals& into, const totals& from) const {
    for (std::size_t i = 0; i != private_extent; ++i) into.at[i] = combine(into.at[i], from.at[i]);
  }
  void publish(const totals& all) const {
    for (std::size_t i = 0; i != private_extent; ++i) publish(i, all.at[i]);
  }

  // These take every `stride`th element from `first` on, so that work-items can share the job.
  void clear(table& own, std::size_t first, std::size_t stride) const {
    if constexpr (is_large) {
      for (std::size_t i = first; i < Extent; i += stride) own.at[i] = combine.start;
      for (std::size_t i = first; i < sharing::lock_count; i += stride) own.locks[i] = 0;
    }
  }
  void publish(const table& all, std::size_t first, std::size_t stride) const {
    for (std::size_t i = first; i < table_extent; i += stride) publish(i, all.at[i]);
  }
  void merge(table& into, const table& from) const {
    for (std::size_t i = 0; i != table_extent; ++i) into.at[i] = combine(into.at[i], from.at[i]);
  }

  reducer_type reducer_for(totals& own, const table_access<table>& large) const {
    if constexpr (is_large) {
      return builder::make<reducer_type>(combine, large.table->at, sharing{large.table->locks, large.owner});
    } else {
      return builder::make<reducer_type>(combine, own.at);
    }
  }

  void publish(std::size_t index, const partial_type& total) const {
    if (!total.present) return;
    T& result = first_result()[index];
    result = overwrites ? total.value : static_cast<T>(combine.op(result, total.value));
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
