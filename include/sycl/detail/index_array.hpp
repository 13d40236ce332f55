// What `range` and `id` share: one to three sizes, and the element-wise operators.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {

template <int Dimensions = 1>
class range;
template <int Dimensions = 1>
class id;
template <int Dimensions = 1, bool WithOffset = true>
class item;

namespace detail {

// Calls the private constructors of the classes that only an implementation may create.
struct builder {
  template <class T, class... Arguments>
  static constexpr T make(Arguments&&... arguments) {
    return T(static_cast<Arguments&&>(arguments)...);
  }
};

// A conversion operator to `size_t` cannot be a template, or `pointer[index]` would not find it. So it exists in
// every dimension, and beyond the first it leads nowhere.
struct not_a_scalar {};
template <int Dimensions>
using scalar_if_1d = std::conditional_t<Dimensions == 1, std::size_t, not_a_scalar>;

// Whether a `T` may stand beside an `Index` in an operator. `id<1> * 0.5` is left to the built-in operator.
template <class Index, class T>
inline constexpr bool is_index_operand = std::is_class_v<T>            ? std::is_convertible_v<const T&, Index>
                                         : std::is_floating_point_v<T> ? !std::is_same_v<Index, id<1>>
                                                                       : std::is_convertible_v<T, std::size_t>;

template <class Index, class Left, class Right>
inline constexpr bool are_index_operands = false;
template <class Index, class Right>
inline constexpr bool are_index_operands<Index, Index, Right> = is_index_operand<Index, Right>;
template <class Index, class Left>
inline constexpr bool are_index_operands<Index, Left, Index> = is_index_operand<Index, Left>;
template <class Index>
inline constexpr bool are_index_operands<Index, Index, Index> = true;

// The operators are templates that match their operands exactly, so they never tie with the built-in ones that
// `id<1>` reaches through its conversion.
template <class Index, int Dimensions>
class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "SYCL index spaces have 1, 2 or 3 dimensions");

  template <class Left, class Right, class Result = Index>
  using if_operands = std::enable_if_t<are_index_operands<Index, Left, Right>, Result>;

 public:
  static constexpr int dimensions = Dimensions;

  constexpr std::size_t get(int dimension) const noexcept { return values_[dimension]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[dimension]; }

  template <class Left, class Right>
  friend constexpr if_operands<Left, Right, bool> operator==(const Left& left, const Right& right) noexcept {
    for (int d = 0; d < Dimensions; ++d) {
      if (element(left, d) != element(right, d)) return false;
    }
    return true;
  }
  template <class Left, class Right>
  friend constexpr if_operands<Left, Right, bool> operator!=(const Left& left, const Right& right) noexcept {
    return !(left == right);
  }

// Written out for each dimension: g++ -O2 does not unroll a loop here before it decides what to vectorise.
#define SHEAF_INDEX_OPERATOR(op)                                                                         \
  template <class Left, class Right>                                                                     \
  friend constexpr if_operands<Left, Right> operator op(const Left& left, const Right& right) noexcept { \
    Index result;                                                                                        \
    result[0] = element(left, 0) op element(right, 0);                                                   \
    if constexpr (Dimensions > 1) result[1] = element(left, 1) op element(right, 1);                     \
    if constexpr (Dimensions > 2) result[2] = element(left, 2) op element(right, 2);                     \
    return result;                                                                                       \
  }
#define SHEAF_INDEX_ARITHMETIC(op, assign)                                                                       \
  SHEAF_INDEX_OPERATOR(op)                                                                                       \
  template <class Right>                                                                                         \
  friend constexpr if_operands<Index, Right, Index&> operator assign(Index& left, const Right& right) noexcept { \
    return left = left op right;                                                                                 \
  }

  SHEAF_INDEX_ARITHMETIC(+, +=)
  SHEAF_INDEX_ARITHMETIC(-, -=)
  SHEAF_INDEX_ARITHMETIC(*, *=)
  SHEAF_INDEX_ARITHMETIC(/, /=)
  SHEAF_INDEX_ARITHMETIC(%, %=)
  SHEAF_INDEX_ARITHMETIC(<<, <<=)
  SHEAF_INDEX_ARITHMETIC(>>, >>=)
  SHEAF_INDEX_ARITHMETIC(&, &=)
  SHEAF_INDEX_ARITHMETIC(|, |=)
  SHEAF_INDEX_ARITHMETIC(^, ^=)
  SHEAF_INDEX_OPERATOR(&&)
  SHEAF_INDEX_OPERATOR(||)
  SHEAF_INDEX_OPERATOR(<)
  SHEAF_INDEX_OPERATOR(>)
  SHEAF_INDEX_OPERATOR(<=)
  SHEAF_INDEX_OPERATOR(>=)

#undef SHEAF_INDEX_ARITHMETIC
#undef SHEAF_INDEX_OPERATOR

  friend constexpr Index operator+(const Index& index) noexcept { return index; }
  friend constexpr Index operator-(const Index& index) noexcept { return 0 - index; }
  friend constexpr Index& operator++(Index& index) noexcept { return index += 1; }
  friend constexpr Index& operator--(Index& index) noexcept { return index -= 1; }
  friend constexpr Index operator++(Index& index, int) noexcept { return ++index - 1; }
  friend constexpr Index operator--(Index& index, int) noexcept { return --index + 1; }

 protected:
  constexpr index_array() = default;
  template <class... Sizes>
  constexpr explicit index_array(std::size_t first, Sizes... others) : values_{first, others...} {}

 private:
  template <class T>
  static constexpr std::size_t element(const T& operand, [[maybe_unused]] int dimension) {
    if constexpr (std::is_class_v<T>) {
      return static_cast<Index>(operand).get(dimension);
    } else {
      return static_cast<std::size_t>(operand);
    }
  }

  std::size_t values_[Dimensions] = {};
};

// The position of `index` in a row-major array of the size `extent`.
template <int Dimensions>
constexpr std::size_t linearize(const id<Dimensions>& index, [[maybe_unused]] const range<Dimensions>& extent) {
  std::size_t linear = index[0];
  if constexpr (Dimensions > 1) linear = linear * extent[1] + index[1];
  if constexpr (Dimensions > 2) linear = linear * extent[2] + index[2];
  return linear;
}

// The `range` or `id` whose element in each dimension is `element(dimension)`.
template <class Index, class Element>
constexpr Index make_index(Element element) {
  Index result;
  result[0] = element(0);
  if constexpr (Index::dimensions > 1) result[1] = element(1);
  if constexpr (Index::dimensions > 2) result[2] = element(2);
  return result;
}

}  // namespace detail
}  // namespace sycl
