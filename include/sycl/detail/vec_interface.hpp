// The members that a `vec` and a swizzle have in common: named elements, swizzles, conversions, loads and stores.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/convert.hpp>
#include <sycl/detail/elementwise_operators.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::detail {

// Three elements take the room of four.
constexpr int padded_count(int count) { return count == 3 ? 4 : count; }

// `Derived` supplies `operator[]`, and `pick<Indexes...>()`, which makes a swizzle.
template <class Derived, class T, int N>
class vec_interface : public elementwise::operators<Derived> {
  static_assert(N == 1 || N == 2 || N == 3 || N == 4 || N == 8 || N == 16,
                "a sycl::vec has 1, 2, 3, 4, 8 or 16 elements");

 public:
  using element_type = T;
  using value_type = T;

  static constexpr std::size_t size() noexcept { return N; }
  static constexpr std::size_t byte_size() noexcept { return sizeof(T) * padded_count(N); }
  static constexpr std::size_t get_count() { return size(); }
  static constexpr std::size_t get_size() { return byte_size(); }

  constexpr operator lone_element_t<T, N>() const { return self()[0]; }
  template <class U, std::enable_if_t<N == 1 && std::is_scalar_v<U> && !std::is_same_v<U, T>, int> = 0,
            class = decltype(static_cast<U>(std::declval<T>()))>
  constexpr explicit operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <class To, rounding_mode Mode = rounding_mode::automatic>
  vec<To, N> convert() const {
    vec<To, N> result{};
    for (int i = 0; i < N; ++i) result[i] = convert_number<To, Mode, T>(self()[i]);
    return result;
  }

  template <class To>
  To as() const {
    static_assert(sizeof(To) == byte_size(), "sycl::vec::as needs a type of the same size");
    return sycl::bit_cast<To>(vec<T, N>(self()));
  }

  void load(std::size_t offset, const T* source) { assign_from(self(), source + offset * N); }
  void load(std::size_t offset, const T* source) const { assign_from(self(), source + offset * N); }
  template <access::address_space Space, access::decorated Decorated, class U>
  void load(std::size_t offset, multi_ptr<U, Space, Decorated> source) {
    load(offset, source.get());
  }
  template <access::address_space Space, access::decorated Decorated, class U>
  void load(std::size_t offset, multi_ptr<U, Space, Decorated> source) const {
    load(offset, source.get());
  }

  void store(std::size_t offset, T* destination) const {
    const vec<T, N> value(self());  // A copy cannot overlap the destination, so the stores can merge.
    for (int i = 0; i < N; ++i) destination[offset * N + i] = value[i];
  }
  template <access::address_space Space, access::decorated Decorated>
  void store(std::size_t offset, multi_ptr<T, Space, Decorated> destination) const {
    store(offset, destination.get());
  }

#define SHEAF_CONST_AND_NOT(prefix, name, ...)                   \
  prefix constexpr decltype(auto) name() { return __VA_ARGS__; } \
  prefix constexpr decltype(auto) name() const { return __VA_ARGS__; }

  SHEAF_CONST_AND_NOT(template <int... Indexes>, swizzle, checked<Indexes...>(self()))
  SHEAF_CONST_AND_NOT(, lo, half_of<0, 1>(self()))
  SHEAF_CONST_AND_NOT(, hi, half_of<padded_count(N) / 2, 1>(self()))
  SHEAF_CONST_AND_NOT(, even, half_of<0, 2>(self()))
  SHEAF_CONST_AND_NOT(, odd, half_of<1, 2>(self()))

#define SHEAF_ELEMENT(name, index) SHEAF_CONST_AND_NOT(, name, self()[existing<index>()])
#define SHEAF_FOUR_ELEMENTS(first, a, b, c, d) \
  SHEAF_ELEMENT(a, first) SHEAF_ELEMENT(b, first + 1) SHEAF_ELEMENT(c, first + 2) SHEAF_ELEMENT(d, first + 3)
  SHEAF_FOUR_ELEMENTS(0, x, y, z, w)
  SHEAF_FOUR_ELEMENTS(0, r, g, b, a)
  SHEAF_FOUR_ELEMENTS(0, s0, s1, s2, s3)
  SHEAF_FOUR_ELEMENTS(4, s4, s5, s6, s7)
  SHEAF_FOUR_ELEMENTS(8, s8, s9, sA, sB)
  SHEAF_FOUR_ELEMENTS(12, sC, sD, sE, sF)
#undef SHEAF_FOUR_ELEMENTS
#undef SHEAF_ELEMENT

#ifdef SYCL_SIMPLE_SWIZZLES
#include <sycl/detail/simple_swizzles.inc>
#endif
#undef SHEAF_CONST_AND_NOT

 private:
  constexpr Derived& self() { return static_cast<Derived&>(*this); }
  constexpr const Derived& self() const { return static_cast<const Derived&>(*this); }

  template <int Index>
  static constexpr int existing() {
    static_assert(Index >= 0 && Index < N, "this sycl::vec has no such element");
    return Index;
  }

  template <int... Indexes, class Self>
  static constexpr auto checked(Self& source) {
    return source.template pick<existing<Indexes>()...>();
  }

  template <int First, int Stride, class Self, int... Steps>
  static constexpr auto strided(Self& source, std::integer_sequence<int, Steps...>) {
    return source.template pick<(First + Stride * Steps)...>();
  }

  template <int First, int Stride, class Self>
  static constexpr auto half_of(Self& source) {
    static_assert(N > 1, "a sycl::vec of one element has no halves");
    return strided<First, Stride>(source, std::make_integer_sequence<int, padded_count(N) / 2>{});
  }

  template <class Self>
  static void assign_from(Self& target, const T* source) {
    vec<T, N> value{};
    for (int i = 0; i < N; ++i) value[i] = source[i];
    target = value;
  }
};

}  // namespace sycl::detail
