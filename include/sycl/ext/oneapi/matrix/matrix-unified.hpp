// oneAPI's `joint_matrix`: a small matrix that a sub-group holds between its work-items. All of them make each call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/assert_fail.hpp>
#include <sycl/detail/matrix_memory.hpp>
#include <sycl/detail/matrix_product.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::detail {

// The elements of the work-items that are missing would be lost without a word.
inline void require_whole(const sub_group& group) {
  if (group.get_local_linear_range() == __sheaf_sub_group_size()) return;
  __assert_fail("a joint_matrix needs a whole sub-group", __FILE__, __LINE__, "joint_matrix");
}

template <class Fragment, class Element, access::address_space Space, access::decorated Decorated>
matrix_memory<Element> memory_for(multi_ptr<Element, Space, Decorated> start, std::size_t stride,
                                  matrix::layout order) {
  static_assert(std::is_same_v<std::remove_const_t<Element>, typename Fragment::stored>,
                "the pointer must be to the joint_matrix's type of element, or to float for tf32");
  static_assert(Space != access::address_space::private_space, "a joint_matrix cannot be in private memory");
  return {start.get(), stride, order};
}

// Calls `function(element, place)` for each of the work-item's elements.
template <class Fragment, class Function>
void apply_to_fragment(const sub_group& group, Fragment& fragment, const Function& function) {
  require_whole(group);
  for_each_turn(group, [&](unsigned turn, unsigned lane) {
    fragment.generate(turn, [&](unsigned element) {
      typename Fragment::stored value = fragment.get(turn, element);
      function(value, Fragment::place_of(lane, element));
      return value;
    });
  });
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental::matrix {

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout = layout::dynamic>
struct joint_matrix {
  static_assert(std::is_same_v<Group, sub_group>, "only a sub_group can hold a joint_matrix");
  static_assert((Use == use::accumulator) == (Layout == layout::dynamic),
                "an accumulator's layout must be dynamic, and an operand's must not");
  static_assert(Layout != layout::ext_intel_packed || Use == use::b, "only use::b has the packed layout");

  sycl::detail::matrix_fragment<T, Use, Rows, Cols> fragment;
};

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Value>
void joint_matrix_fill(Group group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& target, const Value& value) {
  sycl::detail::for_each_turn(group, [&](unsigned turn, unsigned /*lane*/) {
    target.fragment.generate(turn, [&](unsigned /*element*/) { return value; });
  });
}

template <class Group, class T, std::size_t Rows, std::size_t Cols, class Element, access::address_space Space,
          access::decorated Decorated>
void joint_matrix_load(Group group, joint_matrix<Group, T, use::accumulator, Rows, Cols>& target,
                       multi_ptr<Element, Space, Decorated> source, std::size_t stride, layout order) {
  using fragment = decltype(target.fragment);
  sycl::detail::load_sums(group, target.fragment, sycl::detail::memory_for<fragment>(source, stride, order));
}

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Element,
          access::address_space Space, access::decorated Decorated>
void joint_matrix_load(Group group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& target,
                       multi_ptr<Element, Space, Decorated> source, std::size_t stride) {
  static_assert(Use != use::accumulator, "loading an accumulator takes the layout as the last argument");
  constexpr bool is_local = Space == access::address_space::local_space;
  const auto memory = sycl::detail::memory_for<decltype(target.fragment)>(source, stride, Layout);
  if (sycl::detail::has_tensor_cores() &&
      sycl::detail::load_operand_blocks<Layout, is_local>(target.fragment, group.get_local_linear_id(), memory)) {
    return;
  }
  sycl::detail::load_elements(group, target.fragment, memory);
}

template <class Group, class T, std::size_t Rows, std::size_t Cols, class Element, access::address_space Space,
          access::decorated Decorated>
void joint_matrix_store(Group group, const joint_matrix<Group, T, use::accumulator, Rows, Cols>& source,
                        multi_ptr<Element, Space, Decorated> target, std::size_t stride, layout order) {
  using fragment = decltype(source.fragment);
  sycl::detail::require_whole(group);
  sycl::detail::store_fragment(group, source.fragment, sycl::detail::memory_for<fragment>(target, stride, order));
}

// D = A * B + C. `d` may be `c`.
template <class Group, class Ta, class Tb, class Tc, class Td, std::size_t Rows, std::size_t Depth, std::size_t Cols,
          layout LayoutA, layout LayoutB>
void joint_matrix_mad(Group group, joint_matrix<Group, Td, use::accumulator, Rows, Cols>& d,
                      const joint_matrix<Group, Ta, use::a, Rows, Depth, LayoutA>& a,
                      const joint_matrix<Group, Tb, use::b, Depth, Cols, LayoutB>& b,
                      const joint_matrix<Group, Tc, use::accumulator, Rows, Cols>& c) {
  constexpr bool is_integer = std::is_integral_v<Ta>;
  static_assert(is_integer ? std::is_integral_v<Tb> : std::is_same_v<Ta, Tb>,
                "the operands of joint_matrix_mad must have one type, or both be integers");
  static_assert(is_integer == std::is_integral_v<Tc> && is_integer == std::is_integral_v<Td>,
                "joint_matrix_mad sums integers in int32_t, and other types in floating point");
  using wide = std::conditional_t<is_integer, std::int32_t, float>;
  if (sycl::detail::has_tensor_cores()) {
    constexpr bool all_half = std::is_same_v<Ta, half> && std::is_same_v<Tc, half> && std::is_same_v<Td, half>;
    sycl::detail::matrix_fragment<std::conditional_t<all_half, half, wide>, use::accumulator, Rows, Cols> sums;
    sycl::detail::copy_fragment(group, c.fragment, sums);
    sycl::detail::multiply_on_tensor_cores(sums, a.fragment, b.fragment);
    sycl::detail::copy_fragment(group, sums, d.fragment);
  } else {
    sycl::detail::matrix_fragment<wide, use::accumulator, Rows, Cols> sums;
    sycl::detail::copy_fragment(group, c.fragment, sums);
    sycl::detail::multiply_plainly(group, sums, a.fragment, b.fragment);
    sycl::detail::copy_fragment(group, sums, d.fragment);
  }
}

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Function>
void joint_matrix_apply(Group group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& target, Function&& function) {
  sycl::detail::apply_to_fragment(group, target.fragment,
                                  [&](auto& element, sycl::detail::matrix_place) { function(element); });
}

// `function` gets the two elements of each place.
template <class Group, class T0, class T1, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Function>
void joint_matrix_apply(Group group, joint_matrix<Group, T0, Use, Rows, Cols, Layout>& first,
                        joint_matrix<Group, T1, Use, Rows, Cols, Layout>& second, Function&& function) {
  using one = decltype(first.fragment);
  using other = decltype(second.fragment);
  static_assert(one::run == other::run, "two operands in joint_matrix_apply must have elements of one size");
  sycl::detail::require_whole(group);
  sycl::detail::for_each_turn(group, [&](unsigned turn, unsigned /*lane*/) {
    typename other::stored values[other::element_count];
    first.fragment.generate(turn, [&](unsigned element) {
      typename one::stored value = first.fragment.get(turn, element);
      values[element] = second.fragment.get(turn, element);
      function(value, values[element]);
      return value;
    });
    second.fragment.generate(turn, [&](unsigned element) { return values[element]; });
  });
}

template <class Group, class T0, class T1, use Use0, use Use1, std::size_t Rows, std::size_t Cols, layout Layout0,
          layout Layout1>
void joint_matrix_copy(Group group, const joint_matrix<Group, T0, Use0, Rows, Cols, Layout0>& source,
                       joint_matrix<Group, T1, Use1, Rows, Cols, Layout1>& target) {
  sycl::detail::copy_fragment(group, source.fragment, target.fragment);
}

// Only a hint, which Sheaf does not take.
template <std::size_t Rows, std::size_t Cols, class Group, class T, class Properties = empty_properties_t>
void joint_matrix_prefetch(Group /*group*/, T* /*start*/, std::size_t /*stride*/, layout /*order*/, Properties = {}) {}

// To the nearest, with ties away from zero.
inline float round_to_tf32(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return __builtin_bit_cast(float, (is_nan ? bits | 0x00400000U : bits + 0x1000U) & 0xffffe000U);
}

}  // namespace sycl::ext::oneapi::experimental::matrix
