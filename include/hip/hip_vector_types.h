// HIP's short vectors, from `char1` to `double4`, with their operators. They need no HIP compiler.
#pragma once

#include <type_traits>

#include <hip/detail/qualifiers.h>

template <class T, unsigned N>
struct HIP_vector_type;

namespace sheaf::detail {

template <class T, unsigned N>
struct vector_members;
// clang-format off
template <class T> struct vector_members<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) vector_members<T, 2> { T x, y; };
template <class T> struct vector_members<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) vector_members<T, 4> { T x, y, z, w; };
// clang-format on

// The vector that an operator makes of `A` and `B`. It has no `type` unless one is a vector and the other fits it.
template <class A, class B, class = void>
struct vector_result {};
template <class T, unsigned N>
struct vector_result<HIP_vector_type<T, N>, HIP_vector_type<T, N>> {
  using type = HIP_vector_type<T, N>;
};
template <class T, unsigned N, class U>
struct vector_result<HIP_vector_type<T, N>, U, std::enable_if_t<std::is_convertible_v<U, T>>> {
  using type = HIP_vector_type<T, N>;
};
template <class U, class T, unsigned N>
struct vector_result<U, HIP_vector_type<T, N>, std::enable_if_t<std::is_convertible_v<U, T>>> {
  using type = HIP_vector_type<T, N>;
};

template <class T, unsigned N, class Operation>
SHEAF_ANY_FUNCTION constexpr HIP_vector_type<T, N> elementwise(const HIP_vector_type<T, N>& a,
                                                               const HIP_vector_type<T, N>& b, Operation operation) {
  HIP_vector_type<T, N> result{};
  result.x = static_cast<T>(operation(a.x, b.x));
  if constexpr (N > 1) result.y = static_cast<T>(operation(a.y, b.y));
  if constexpr (N > 2) result.z = static_cast<T>(operation(a.z, b.z));
  if constexpr (N > 3) result.w = static_cast<T>(operation(a.w, b.w));
  return result;
}

}  // namespace sheaf::detail

template <class T, unsigned N>
struct HIP_vector_type : sheaf::detail::vector_members<T, N> {
  using value_type = T;

  HIP_vector_type() = default;

  template <class X, class... U,
            std::enable_if_t<
                sizeof...(U) + 1 == N && (std::is_convertible_v<X, T> && ... && std::is_convertible_v<U, T>), int> = 0>
  SHEAF_ANY_FUNCTION constexpr HIP_vector_type(X first, U... rest)
      : sheaf::detail::vector_members<T, N>{static_cast<T>(first), static_cast<T>(rest)...} {}

  // Has `value` everywhere.
  template <class U, std::enable_if_t<(N > 1) && std::is_convertible_v<U, T>, int> = 0>
  SHEAF_ANY_FUNCTION constexpr explicit HIP_vector_type(U value) : sheaf::detail::vector_members<T, N>{} {
    *this = sheaf::detail::elementwise(*this, *this, [=](T, T) { return value; });
  }
};

// These are templates, so that the operators which many programs define for themselves are better matches.
#define SHEAF_VECTOR_OPERATOR(op)                                                            \
  template <class A, class B, class V = typename sheaf::detail::vector_result<A, B>::type>   \
  SHEAF_ANY_FUNCTION constexpr V operator op(const A& a, const B& b) {                       \
    return sheaf::detail::elementwise(V(a), V(b), [](auto x, auto y) { return x op y; });    \
  }                                                                                          \
  template <class T, unsigned N, class B,                                                    \
            class V = typename sheaf::detail::vector_result<HIP_vector_type<T, N>, B>::type> \
  SHEAF_ANY_FUNCTION constexpr V& operator op## = (HIP_vector_type<T, N> & a, const B& b) {  \
    return a = sheaf::detail::elementwise(a, V(b), [](auto x, auto y) { return x op y; });   \
  }
SHEAF_VECTOR_OPERATOR(+)
SHEAF_VECTOR_OPERATOR(-)
SHEAF_VECTOR_OPERATOR(*)
SHEAF_VECTOR_OPERATOR(/)
SHEAF_VECTOR_OPERATOR(%)
SHEAF_VECTOR_OPERATOR(&)
SHEAF_VECTOR_OPERATOR(|)
SHEAF_VECTOR_OPERATOR(^)
SHEAF_VECTOR_OPERATOR(<<)
SHEAF_VECTOR_OPERATOR(>>)
#undef SHEAF_VECTOR_OPERATOR

#define SHEAF_VECTOR_SIGN(op)                                                                      \
  template <class T, unsigned N>                                                                   \
  SHEAF_ANY_FUNCTION constexpr HIP_vector_type<T, N> operator op(const HIP_vector_type<T, N>& a) { \
    return sheaf::detail::elementwise(a, a, [](T x, T) { return op x; });                          \
  }
SHEAF_VECTOR_SIGN(+)
SHEAF_VECTOR_SIGN(-)
SHEAF_VECTOR_SIGN(~)
#undef SHEAF_VECTOR_SIGN

#define SHEAF_VECTOR_STEP(op, step)                                                               \
  template <class T, unsigned N>                                                                  \
  SHEAF_ANY_FUNCTION constexpr HIP_vector_type<T, N>& operator op(HIP_vector_type<T, N>& a) {     \
    return a step 1;                                                                              \
  }                                                                                               \
  template <class T, unsigned N>                                                                  \
  SHEAF_ANY_FUNCTION constexpr HIP_vector_type<T, N> operator op(HIP_vector_type<T, N>& a, int) { \
    const HIP_vector_type<T, N> old = a;                                                          \
    a step 1;                                                                                     \
    return old;                                                                                   \
  }
SHEAF_VECTOR_STEP(++, +=)
SHEAF_VECTOR_STEP(--, -=)
#undef SHEAF_VECTOR_STEP

template <class A, class B, class V = typename sheaf::detail::vector_result<A, B>::type>
SHEAF_ANY_FUNCTION constexpr bool operator==(const A& a, const B& b) {
  bool same = true;
  sheaf::detail::elementwise(V(a), V(b), [&](auto x, auto y) { return same = same && x == y; });
  return same;
}

template <class A, class B, class = typename sheaf::detail::vector_result<A, B>::type>
SHEAF_ANY_FUNCTION constexpr bool operator!=(const A& a, const B& b) {
  return !(a == b);
}

// The functions are templates only so that a file pays for the types that it uses.
#define SHEAF_VECTOR(name, T, N, parameters, ...)            \
  using name##N = HIP_vector_type<T, N>;                     \
  template <class V = name##N>                               \
  SHEAF_ANY_FUNCTION constexpr V make_##name##N parameters { \
    return V(__VA_ARGS__);                                   \
  }
#define SHEAF_VECTORS(name, T)                       \
  SHEAF_VECTOR(name, T, 1, (T x), x)                 \
  SHEAF_VECTOR(name, T, 2, (T x, T y), x, y)         \
  SHEAF_VECTOR(name, T, 3, (T x, T y, T z), x, y, z) \
  SHEAF_VECTOR(name, T, 4, (T x, T y, T z, T w), x, y, z, w)
SHEAF_VECTORS(char, char)
SHEAF_VECTORS(uchar, unsigned char)
SHEAF_VECTORS(short, short)
SHEAF_VECTORS(ushort, unsigned short)
SHEAF_VECTORS(int, int)
SHEAF_VECTORS(uint, unsigned)
SHEAF_VECTORS(long, long)
SHEAF_VECTORS(ulong, unsigned long)
SHEAF_VECTORS(longlong, long long)
SHEAF_VECTORS(ulonglong, unsigned long long)
SHEAF_VECTORS(float, float)
SHEAF_VECTORS(double, double)
#undef SHEAF_VECTORS
#undef SHEAF_VECTOR
