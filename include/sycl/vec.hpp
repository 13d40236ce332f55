// `vec`, and the swizzles that view one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/vec_interface.hpp>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

namespace detail {

constexpr std::size_t vec_alignment(std::size_t bytes) { return bytes < 64 ? bytes : 64; }

// Some elements of a `Vec`, which may be const. Like a reference, it writes through even when it is const itself.
template <class Vec, int... Indexes>
class swizzled : public vec_interface<swizzled<Vec, Indexes...>, typename Vec::value_type, sizeof...(Indexes)> {
  using T = typename Vec::value_type;
  static constexpr int count = sizeof...(Indexes);
  using value = vec<T, count>;
  // A sum of bits equals their union only if no bit repeats.
  static constexpr bool is_writable = !std::is_const_v<Vec> && ((1 << Indexes) + ...) == ((1 << Indexes) | ...);

 public:
  constexpr explicit swizzled(Vec& source) : source_(source) {}
  swizzled(const swizzled&) = default;

  constexpr auto& operator[](int index) const { return source_[source_index(index)]; }

  // The right side is read whole before anything is written, since it may view the same `vec`.
  template <class U, std::enable_if_t<is_writable && elementwise::combines_with<U, value>, int> = 0>
  constexpr const swizzled& operator=(const U& other) const {
    value copy{};
    for (int i = 0; i < count; ++i) copy[i] = elementwise::read<value>(other, i);
    for (int i = 0; i < count; ++i) (*this)[i] = copy[i];
    return *this;
  }
  constexpr const swizzled& operator=(const swizzled& other) const {
    static_assert(is_writable, "this swizzle views a const sycl::vec, or repeats an element");
    return *this = value(other);
  }

 private:
  friend vec_interface<swizzled, T, count>;

  static constexpr int source_index(int index) {
    constexpr int indexes[] = {Indexes...};
    return indexes[index];
  }

  // The upper half of three elements has an undefined fourth.
  template <int... Picked>
  constexpr auto pick() const {
    return swizzled<Vec, source_index(Picked < count ? Picked : 0)...>(source_);
  }

  Vec& source_;
};

}  // namespace detail

template <class DataT, int NumElements>
class alignas(detail::vec_alignment(sizeof(DataT) * detail::padded_count(NumElements))) vec
    : public detail::vec_interface<vec<DataT, NumElements>, DataT, NumElements> {
 public:
  vec() = default;

  template <int N = NumElements, std::enable_if_t<(N > 1), int> = 0>
  constexpr explicit vec(const DataT& value) : elements_{} {
    *this = value;
  }

  template <class First, class... Rest,
            std::enable_if_t<detail::fills<DataT, NumElements, true, First, Rest...>, int> = 0>
  constexpr vec(const First& first, const Rest&... rest) : elements_{} {
    DataT* out = elements_;
    detail::append<true>(out, first);
    (detail::append<true>(out, rest), ...);
  }

  template <class T, std::enable_if_t<std::is_convertible_v<const T&, DataT>, int> = 0>
  constexpr vec& operator=(const T& value) {
    const auto element = static_cast<DataT>(value);
    for (int i = 0; i < NumElements; ++i) elements_[i] = element;
    return *this;
  }

  constexpr DataT& operator[](int index) { return elements_[index]; }
  constexpr const DataT& operator[](int index) const { return elements_[index]; }

 private:
  friend detail::vec_interface<vec, DataT, NumElements>;

  template <int... Indexes>
  constexpr auto pick() {
    return detail::swizzled<vec, Indexes...>(*this);
  }
  template <int... Indexes>
  constexpr auto pick() const {
    return detail::swizzled<const vec, Indexes...>(*this);
  }

  DataT elements_[detail::padded_count(NumElements)];
};

template <class T, class... Rest,
          std::enable_if_t<detail::operand<T>::count == 0 && (std::is_same_v<T, Rest> && ...), int> = 0>
vec(T, Rest...) -> vec<T, sizeof...(Rest) + 1>;

template <class Vec, int... Indexes>
vec(detail::swizzled<Vec, Indexes...>) -> vec<typename Vec::value_type, sizeof...(Indexes)>;

}  // namespace sycl
