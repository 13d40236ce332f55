// What the 16-bit floating-point types share: their storage, conversions and operators.
//
// They compute in `float`, which is so much wider that rounding twice changes no sum, product, quotient or root.
#pragma once

#include <cstdint>
#include <type_traits>

#include <hip/detail/qualifiers.h>
#include <hip/hip_vector_types.h>
#include <hip/detail/rounding.hpp>
#include <sheaf/detail/device_math.hpp>

namespace sheaf::detail {

struct half_format {
  static SHEAF_CONSTANT_FUNCTION float to_float(std::uint16_t bits) { return __sheaf_half_to_float(bits); }
  static SHEAF_CONSTANT_FUNCTION std::uint16_t from_float(float value) { return __sheaf_float_to_half(value); }
  static SHEAF_ANY_FUNCTION std::uint16_t fma(std::uint16_t x, std::uint16_t y, std::uint16_t z) {
    return __sheaf_fma_half(x, y, z);
  }
};

struct bfloat16_format {
  static SHEAF_CONSTANT_FUNCTION float to_float(std::uint16_t bits) { return __sheaf_bfloat16_to_float(bits); }
  static SHEAF_CONSTANT_FUNCTION std::uint16_t from_float(float value) { return __sheaf_float_to_bfloat16(value); }
  static SHEAF_ANY_FUNCTION std::uint16_t fma(std::uint16_t x, std::uint16_t y, std::uint16_t z) {
    return __sheaf_fma_bfloat16(x, y, z);
  }
};

template <class T>
struct is_number : std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value> {};
#ifdef __FLT16_MAX__
template <>
struct is_number<_Float16> : std::true_type {};
#endif

template <class Format, class Number>
SHEAF_CONSTANT_FUNCTION std::uint16_t narrowed(Number value) {
  if constexpr (std::is_same<Number, float>::value || sizeof(Number) <= 2) {
    return Format::from_float(static_cast<float>(value));
  } else {
    return Format::from_float(round_to_odd(static_cast<double>(value)));
  }
}

// The base of the type `Self`, whose bits a `Raw` has in its member `x`.
template <class Self, class Format, class Raw>
struct narrow_float {
  using narrow_type = Self;
  using format = Format;

  narrow_float() = default;
  SHEAF_CONSTANT_FUNCTION narrow_float(Raw raw) : __x(raw.x) {}
  template <class Number, typename std::enable_if<is_number<Number>::value, int>::type = 0>
  SHEAF_CONSTANT_FUNCTION narrow_float(Number value) : __x(narrowed<Format>(value)) {}
  template <class Other,
            typename std::enable_if<!std::is_same<typename Other::narrow_type, Self>::value, bool>::type = true>
  SHEAF_CONSTANT_FUNCTION explicit narrow_float(Other value) : narrow_float(static_cast<float>(value)) {}

  SHEAF_CONSTANT_FUNCTION operator float() const { return Format::to_float(__x); }
  SHEAF_ANY_FUNCTION operator float() const volatile { return Format::to_float(__x); }
  SHEAF_CONSTANT_FUNCTION operator Raw() const { return {__x}; }

  std::uint16_t __x;
};

template <rounding Mode, class Narrow, class Number>
SHEAF_ANY_FUNCTION Narrow to_narrow(Number value) {
  Narrow nearest = value;
  nearest.__x += rounding_step<Mode>(nearest.__x >> 15, static_cast<double>(value) - static_cast<float>(nearest));
  return nearest;
}

// The base of `Self`, a pair of `Narrow`s.
template <class Self, class Narrow, class Raw>
struct alignas(4) narrow_pair {
  using pair_type = Self;
  using format = typename Narrow::format;

  narrow_pair() = default;
  SHEAF_CONSTANT_FUNCTION narrow_pair(Narrow low, Narrow high) : x(low), y(high) {}
  SHEAF_CONSTANT_FUNCTION narrow_pair(Raw raw) : narrow_pair(__builtin_bit_cast(narrow_pair, raw)) {}
  SHEAF_CONSTANT_FUNCTION operator Raw() const { return {x.__x, y.__x}; }

  Narrow x, y;
};

#ifdef __HIP_DEVICE_COMPILE__
// A vector of two bfloat16, whose arithmetic is all one instruction. The host may have no code for `__bf16` itself.
struct bfloat16_lanes {
  static constexpr std::uint32_t one = 0x3f803f80, sign = 0x80008000;
  std::uint32_t bits;
};
SHEAF_ANY_FUNCTION bfloat16_lanes packed_fma(bfloat16_lanes x, bfloat16_lanes y, bfloat16_lanes z) {
  return {__sheaf_fma_bfloat162(x.bits, y.bits, z.bits)};
}
SHEAF_ANY_FUNCTION bfloat16_lanes operator+(bfloat16_lanes x, bfloat16_lanes y) { return packed_fma(x, {x.one}, y); }
SHEAF_ANY_FUNCTION bfloat16_lanes operator-(bfloat16_lanes x, bfloat16_lanes y) {
  return packed_fma(y, {x.one | x.sign}, x);
}
SHEAF_ANY_FUNCTION bfloat16_lanes operator*(bfloat16_lanes x, bfloat16_lanes y) { return packed_fma(x, y, {x.sign}); }
#endif

template <class Vector>
SHEAF_ANY_FUNCTION Vector packed_fma(Vector x, Vector y, Vector z) {
  return __builtin_elementwise_fma(x, y, z);
}

// Operations on single values and on vectors alike.
#define SHEAF_OPERATION(name, op)                                                 \
  struct name {                                                                   \
    template <class T>                                                            \
    SHEAF_CONSTANT_FUNCTION auto operator()(T x, T y) const -> decltype(x op y) { \
      return x op y;                                                              \
    }                                                                             \
  };
SHEAF_OPERATION(sum_of, +)
SHEAF_OPERATION(difference_of, -)
SHEAF_OPERATION(product_of, *)
SHEAF_OPERATION(quotient_of, /)
#undef SHEAF_OPERATION

struct fma_of_vectors {
  template <class Vector>
  SHEAF_ANY_FUNCTION Vector operator()(Vector x, Vector y, Vector z) const {
    return packed_fma(x, y, z);
  }
};

// Applies `packed` to pairs as vectors where the device has instructions for that, and else `single` to each half.
template <class Packed, class Single, class T, class... More>
SHEAF_CONSTANT_FUNCTION T on_pairs([[maybe_unused]] Packed packed, Single single, T a, More... more) {
#ifdef __HIP_DEVICE_COMPILE__
  using halves = _Float16 __attribute__((ext_vector_type(2)));
  constexpr bool is_half = std::is_same<typename decltype(a.x)::format, half_format>::value;
  using lanes = typename std::conditional<is_half, halves, bfloat16_lanes>::type;
  if constexpr (is_half || !std::is_same<Packed, quotient_of>::value) {
    if (!__builtin_is_constant_evaluated() && __sheaf_target() == target::nvptx) {
      return __builtin_bit_cast(T, packed(__builtin_bit_cast(lanes, a), __builtin_bit_cast(lanes, more)...));
    }
  }
#endif
  return {single(a.x, more.x...), single(a.y, more.y...)};
}

template <class T>
using if_narrow = typename std::enable_if<std::is_same<typename T::narrow_type, T>::value, T>::type;
template <class T>
using if_pair = typename std::enable_if<std::is_same<typename T::pair_type, T>::value, T>::type;

}  // namespace sheaf::detail

// With an operand of another type, the built-in operators of `float` apply.
#define SHEAF_NARROW_OPERATOR(op, Operation)                                               \
  template <class T>                                                                       \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_narrow<T> operator op(T a, T b) {              \
    return T(static_cast<float>(a) op static_cast<float>(b));                              \
  }                                                                                        \
  template <class T, class Other, class = sheaf::detail::if_narrow<T>>                     \
  SHEAF_CONSTANT_FUNCTION T& operator op## = (T & a, const Other& b) {                     \
    return a = a op T(b);                                                                  \
  }                                                                                        \
  template <class T>                                                                       \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_pair<T> operator op(T a, T b) {                \
    return sheaf::detail::on_pairs(Operation(), Operation(), a, b);                        \
  }                                                                                        \
  template <class T>                                                                       \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_pair<T>& operator op## = (T & a, const T& b) { \
    return a = a op b;                                                                     \
  }
SHEAF_NARROW_OPERATOR(+, sheaf::detail::sum_of)
SHEAF_NARROW_OPERATOR(-, sheaf::detail::difference_of)
SHEAF_NARROW_OPERATOR(*, sheaf::detail::product_of)
SHEAF_NARROW_OPERATOR(/, sheaf::detail::quotient_of)
#undef SHEAF_NARROW_OPERATOR

#define SHEAF_NARROW_SIGN(op, step)                                              \
  template <class T>                                                             \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_narrow<T> operator op(T a) {         \
    return T(op static_cast<float>(a));                                          \
  }                                                                              \
  template <class T>                                                             \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_pair<T> operator op(T a) {           \
    return {op a.x, op a.y};                                                     \
  }                                                                              \
  template <class T>                                                             \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_narrow<T>& operator step(T& a) {     \
    return a = a op T(1.0F);                                                     \
  }                                                                              \
  template <class T>                                                             \
  SHEAF_CONSTANT_FUNCTION sheaf::detail::if_narrow<T> operator step(T& a, int) { \
    const T old = a;                                                             \
    step a;                                                                      \
    return old;                                                                  \
  }
SHEAF_NARROW_SIGN(+, ++)
SHEAF_NARROW_SIGN(-, --)
#undef SHEAF_NARROW_SIGN

// A comparison of pairs is true if it is for both halves.
#define SHEAF_PAIR_COMPARISON(op)                       \
  template <class T, class = sheaf::detail::if_pair<T>> \
  SHEAF_CONSTANT_FUNCTION bool operator op(T a, T b) {  \
    return a.x op b.x && a.y op b.y;                    \
  }
SHEAF_PAIR_COMPARISON(==)
SHEAF_PAIR_COMPARISON(<)
SHEAF_PAIR_COMPARISON(>)
SHEAF_PAIR_COMPARISON(<=)
SHEAF_PAIR_COMPARISON(>=)
#undef SHEAF_PAIR_COMPARISON

template <class T, class = sheaf::detail::if_pair<T>>
SHEAF_CONSTANT_FUNCTION bool operator!=(T a, T b) {
  return !(a == b);
}

#ifdef __HIP__
#include <hip/detail/atomics.hpp>

namespace sheaf::detail {

template <class T>
SHEAF_DEVICE_FUNCTION T atomic_add_narrow(T* address, T value) {
  constexpr bool is_pair = sizeof(T) == 4;
  using Bits = typename std::conditional<is_pair, std::uint32_t, std::uint16_t>::type;
  if (__sheaf_target() == target::nvptx) {
    constexpr bool is_bfloat16 = std::is_same<typename T::format, bfloat16_format>::value;
    const Bits old = __sheaf_atomic_add_narrow(address, __builtin_bit_cast(Bits, value), is_bfloat16, is_pair);
    return __builtin_bit_cast(T, old);
  }
  Bits* bits = scoped(reinterpret_cast<Bits*>(address), scope::device);
  for (Bits old = __atomic_load_n(bits, __ATOMIC_RELAXED);;) {
    const Bits sum = __builtin_bit_cast(Bits, __builtin_bit_cast(T, old) + value);
    if (__atomic_compare_exchange_n(bits, &old, sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return __builtin_bit_cast(T, old);
    }
  }
}

}  // namespace sheaf::detail

#define SHEAF_NARROW_ATOMIC(name, which)                                    \
  template <class T>                                                        \
  SHEAF_DEVICE_FUNCTION T name(T* address, sheaf::detail::which<T> value) { \
    return sheaf::detail::atomic_add_narrow(address, value);                \
  }
SHEAF_NARROW_ATOMIC(atomicAdd, if_narrow)
SHEAF_NARROW_ATOMIC(atomicAdd, if_pair)
SHEAF_NARROW_ATOMIC(unsafeAtomicAdd, if_narrow)
SHEAF_NARROW_ATOMIC(unsafeAtomicAdd, if_pair)
#undef SHEAF_NARROW_ATOMIC
#endif
