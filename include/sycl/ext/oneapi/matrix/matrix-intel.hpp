// Intel's additions to `joint_matrix`: storing an operand, and the row and column of each element.
#pragma once

#include <sycl/ext/oneapi/matrix/matrix-unified.hpp>

namespace sycl::ext::intel::experimental::matrix {

template <class Group, class T, sycl::detail::matrix::use Use, std::size_t Rows, std::size_t Cols,
          sycl::detail::matrix::layout Layout, class Element, access::address_space Space, access::decorated Decorated>
void joint_matrix_store(Group group,
                        const sycl::detail::matrix::joint_matrix<Group, T, Use, Rows, Cols, Layout>& source,
                        multi_ptr<Element, Space, Decorated> target, std::size_t stride) {
  using fragment = decltype(source.fragment);
  static_assert(fragment::is_operand, "storing an accumulator takes the layout as the last argument");
  sycl::detail::require_whole(group);
  sycl::detail::store_fragment(group, source.fragment, sycl::detail::memory_for<fragment>(target, stride, Layout));
}

// `function` gets each element, its row and its column.
template <class Group, class T, sycl::detail::matrix::use Use, std::size_t Rows, std::size_t Cols,
          sycl::detail::matrix::layout Layout, class Function>
void joint_matrix_apply(Group group, sycl::detail::matrix::joint_matrix<Group, T, Use, Rows, Cols, Layout>& target,
                        Function&& function) {
  sycl::detail::apply_to_fragment(group, target.fragment, [&](auto& element, sycl::detail::matrix_place place) {
    function(element, std::size_t{place.row}, std::size_t{place.column});
  });
}

}  // namespace sycl::ext::intel::experimental::matrix
