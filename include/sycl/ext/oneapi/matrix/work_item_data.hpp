// A work-item's elements of a `joint_matrix`, by index. It is not part of the extension, but SYCLomatic's headers use
// it.
#pragma once

#include <sycl/ext/oneapi/matrix/matrix-unified.hpp>

namespace sycl::ext::oneapi::detail {

template <class Fragment>
class wi_element {
  using stored = typename Fragment::stored;

 public:
  wi_element(Fragment& fragment, std::size_t index)
      : fragment_(fragment), turn_(index / Fragment::element_count), element_(index % Fragment::element_count) {}
  wi_element(const wi_element&) = default;

  operator stored() const { return fragment_.get(turn_, element_); }
  wi_element& operator=(stored value) {
    fragment_.generate(turn_, [&](unsigned each) { return each == element_ ? value : fragment_.get(turn_, each); });
    return *this;
  }
  wi_element& operator=(const wi_element& other) { return *this = static_cast<stored>(other); }

#define SHEAF_COMPOUND(op)                                                   \
  wi_element& operator op## = (stored value) {                               \
    return *this = static_cast<stored>(static_cast<stored>(*this) op value); \
  }
  SHEAF_COMPOUND(+)
  SHEAF_COMPOUND(-)
  SHEAF_COMPOUND(*)
  SHEAF_COMPOUND(/)
#undef SHEAF_COMPOUND

 private:
  Fragment& fragment_;
  unsigned turn_;
  unsigned element_;
};

template <class Fragment>
class wi_data {
 public:
  explicit wi_data(Fragment& fragment) : fragment_(fragment) {}

  std::size_t length() const {
    return Fragment::element_count * sheaf::detail::sub_group_size / __sheaf_sub_group_size();
  }
  wi_element<Fragment> operator[](std::size_t index) const { return {fragment_, index}; }

 private:
  Fragment& fragment_;
};

template <class Group, class Matrix>
auto get_wi_data(Group /*group*/, Matrix& matrix) {
  return wi_data<decltype(matrix.fragment)>(matrix.fragment);
}

}  // namespace sycl::ext::oneapi::detail
