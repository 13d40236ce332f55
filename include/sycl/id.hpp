// sycl::id: a point in an index space.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/index_array.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions>
class id : public detail::index_array<id<Dimensions>, Dimensions> {
  using base = detail::index_array<id, Dimensions>;

 public:
  constexpr id() = default;
  template <int Dims = Dimensions, std::enable_if_t<Dims == 1, int> = 0>
  constexpr id(std::size_t dim0) noexcept : base(dim0) {}
  template <int Dims = Dimensions, std::enable_if_t<Dims == 2, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int Dims = Dimensions, std::enable_if_t<Dims == 3, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept : base(dim0, dim1, dim2) {}
  constexpr id(const range<Dimensions>& extent) noexcept
      : id(detail::make_index<id>([&](int d) { return extent[d]; })) {}
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& work_item) noexcept : id(work_item.get_id()) {}

  constexpr operator detail::scalar_if_1d<Dimensions>() const noexcept { return this->get(0); }
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

// The inverse of `linearize`.
template <int Dimensions>
constexpr id<Dimensions> delinearize(std::size_t linear, const range<Dimensions>& extent) {
  id<Dimensions> index;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] = linear % extent[d];
    linear /= extent[d];
  }
  index[0] = linear;
  return index;
}

}  // namespace detail
}  // namespace sycl
