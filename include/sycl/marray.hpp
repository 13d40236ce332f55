// `marray`: an array with elementwise arithmetic.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/elementwise_operators.hpp>

namespace sycl {

template <class DataT, std::size_t NumElements>
class marray : public detail::elementwise::operators<marray<DataT, NumElements>> {
 public:
  using value_type = DataT;
  using reference = DataT&;
  using const_reference = const DataT&;
  using iterator = DataT*;
  using const_iterator = const DataT*;

  constexpr marray() = default;

  template <std::size_t N = NumElements, std::enable_if_t<(N > 1), int> = 0>
  constexpr explicit marray(const DataT& value) {
    for (DataT& element : elements_) element = value;
  }

  template <class First, class... Rest,
            std::enable_if_t<detail::fills<DataT, NumElements, false, First, Rest...>, int> = 0>
  constexpr marray(const First& first, const Rest&... rest) {
    DataT* out = elements_;
    detail::append<false>(out, first);
    (detail::append<false>(out, rest), ...);
  }

  template <class T, std::enable_if_t<std::is_convertible_v<const T&, DataT>, int> = 0>
  constexpr marray& operator=(const T& value) {
    return *this = marray(static_cast<DataT>(value));
  }

  constexpr operator detail::lone_element_t<DataT, NumElements>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }

  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }

 private:
  DataT elements_[NumElements]{};
};

template <class T, class... Rest,
          std::enable_if_t<detail::operand<T>::count == 0 && (std::is_same_v<T, Rest> && ...), int> = 0>
marray(T, Rest...) -> marray<T, sizeof...(Rest) + 1>;

}  // namespace sycl
